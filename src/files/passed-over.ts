// The directories that are too large for the sandbox to search at each command.
import type { Dirent } from 'node:fs';

/** Installed packages bring their authors' editor settings and hooks, which nothing runs. */
const DEPENDENCIES = /^(node_modules|\.?venv|site-packages|__pycache__)$/;

export function isPassedOver(name: string, siblings: Dirent[], inGitDirectory: boolean): boolean {
  if (name === 'target') return siblings.some((entry) => entry.name === 'Cargo.toml');
  return name === 'objects' ? inGitDirectory : DEPENDENCIES.test(name);
}

/** Whether an install or a build writes this path from the workspace's top. Other directories may be named `target` too. */
export const isInstalledOrBuilt = (path: string): boolean =>
  /^target\/|\/target\/([^/]+\/)?(debug|release)\//.test(path) ||
  path.split('/').some((name) => DEPENDENCIES.test(name));

/** Whether a path is at or below a directory that is passed over, going by its names alone. */
export const mayBePassedOver = (path: string): boolean =>
  path.split('/').some((name) => name === 'target' || isPassedOver(name, [], true));
