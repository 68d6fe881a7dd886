import type { FileState } from '../safe-files.js';

/**
 * A command can aim a ref at any name in a git directory, as with `ref: commondir`, and the user's git then writes an
 * object's id there. That can be a `HEAD` or a `commondir`, so settings and hooks count even where no repository has them yet.
 */
const ID = '([0-9a-f]{40}|[0-9a-f]{64})';
const OBJECT_ID = new RegExp(`^${ID}\n?$`);
/** No section of settings can begin on such a line. */
const OF_REF_OR_LOG = new RegExp(`^(${ID}( |$)|ref: |$)`);

export const isObjectId = (text: string): boolean => OBJECT_ID.test(text);

/** Whether a repository would obey a file of this name, in a directory of that name. A branch can have the same. */
export const hasObeyedName = (directory: string, name: string): boolean =>
  directory === 'hooks' || name === 'config' || name === 'commondir';

/** Whether such a file is more than a ref or its log. One that cannot be read is. */
export function isObeyed(name: string, file: FileState | undefined): boolean {
  if (!file || 'link' in file) return true;
  const text = file.bytes.toString('latin1');
  if (isObjectId(text)) return false;
  if (name === 'config') return !text.split('\n').every((line) => OF_REF_OR_LOG.test(line));
  return name === 'commondir' || (file.mode & 0o111) !== 0;
}
