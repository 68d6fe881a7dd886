import { homedir, userInfo } from 'node:os';
import { isAbsolute } from 'node:path';

/**
 * The user's home. A `HOME` that is empty or relative counts as unset. Otherwise the policy would be read from the working
 * directory, and the sandbox would hide no credentials.
 */
export function homeDirectory(): string {
  const named = homedir();
  return isAbsolute(named) ? named : userInfo().homedir;
}
