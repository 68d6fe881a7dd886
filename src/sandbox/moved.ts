import { isAbsolute } from 'node:path';

/** The start of a path in the home directory, and the variable that puts something else in its place. */
const MOVED: [start: RegExp, variable: string][] = [
  [/^~\/\.config(?=\/)/, 'XDG_CONFIG_HOME'],
  [/^~\/\.local\/share(?=\/)/, 'XDG_DATA_HOME'],
  [/^~\/\.cache(?=\/)/, 'XDG_CACHE_HOME'],
  [/^~\/\.cache\/huggingface(?=\/)/, 'HF_HOME'],
  [/^~\/\.cargo(?=\/)/, 'CARGO_HOME'],
  [/^~\/\.gradle(?=\/)/, 'GRADLE_USER_HOME'],
  // People aim this one at a project or at their home, so only the files in it move.
  [/^~\/\.kaggle(?=\/)/, 'KAGGLE_CONFIG_DIR'],
  [/^~(?=\/\.curlrc$)/, 'CURL_HOME'],
  [/^~(?=\/\.z)/, 'ZDOTDIR'],
];

/** A path that begins with `~`, and where the user's variables move it. `spell` is applied to their values. */
export function whereverMoved(path: string, spell = (value: string) => value): string[] {
  const moved = MOVED.flatMap(([start, variable]) => {
    const value = process.env[variable] ?? '';
    return isAbsolute(value) && start.test(path) ? path.replace(start, () => spell(value)) : [];
  });
  return [path, ...moved];
}
