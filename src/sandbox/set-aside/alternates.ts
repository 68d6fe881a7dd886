/**
 * A repository borrows objects from the directories that its `alternates` file names. `git gc` deletes stray files
 * there, and `git fetch` starts git in the repository around each, which then obeys its settings.
 */
import { basename, dirname, join, resolve } from 'node:path';
import { isWithin } from '../../files/paths.js';
import { gitDirectoriesIn, isPlainPath, type Repository } from '../git/repository.js';
import { mayBeWritten } from '../programs.js';
import { realPath, statOf } from '../safe-files.js';

const NAME = 'objects/info/alternates';

export const alternatesOf = (gitDirectory: string): string => join(gitDirectory, NAME);

export const isAlternates = (path: string): boolean => path.endsWith(`/${NAME}`);

const linesOf = (text: string) => text.split('\n').filter((line) => line !== '' && !line.startsWith('#'));

const directoryAt = (file: string, line: string) => (line.startsWith('/') ? line : `${dirname(dirname(file))}/${line}`);

/** The directories that it names, under both readings of a `..` that follows a link. */
export const borrowedBy = (file: string, text: string): string[] =>
  linesOf(text).flatMap((line) => [directoryAt(file, line), resolve(directoryAt(file, line))]);

interface Setting {
  workspace: string;
  repository: Repository | undefined;
  now: { gitDirectories: Set<string> };
  isProtected(path: string): boolean;
}

/** Whether it names only the objects of repositories that are watched or out of reach, as after `git clone --shared`. */
export function borrowsOnlyVetted(setting: Setting, file: string, text: string): boolean {
  const { workspace, repository, now, isProtected } = setting;
  const common = repository?.common;
  function isVetted(owner: string): boolean {
    if (now.gitDirectories.has(owner)) return true;
    if (common && isWithin(owner, common))
      return gitDirectoriesIn(common).some(({ name, linked }) => !linked && join(common, name) === owner);
    const objects = join(owner, 'objects');
    return !mayBeWritten(objects, [workspace]) && !isProtected(objects) && !!statOf(join(owner, 'HEAD'));
  }
  return linesOf(text).every((line) => {
    const spelt = directoryAt(file, line);
    const objects = resolve(spelt);
    // git unquotes a line, and its versions differ on a `..` that follows a link.
    if (line.startsWith('"') || !isPlainPath(line) || realPath(spelt) !== objects) return false;
    return basename(objects) === 'objects' && isVetted(dirname(objects));
  });
}
