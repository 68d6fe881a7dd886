// The directories that are too large for the sandbox to search at each command.
import type { Dirent } from 'node:fs';

/** Installed packages bring their authors' editor settings and hooks, which nothing runs. */
const DEPENDENCIES = /^(node_modules|\.?venv|site-packages|__pycache__)$/;

export function isPassedOver(name: string, siblings: Dirent[], inGitDirectory: boolean): boolean {
  if (name === 'target') return siblings.some((entry) => entry.name === 'Cargo.toml');
  return name === 'objects' ? inGitDirectory : DEPENDENCIES.test(name);
}

/** Whether a path is at or below such a directory, going by its names alone. */
export const mayBePassedOver = (path: string): boolean =>
  path.split('/').some((name) => name === 'target' || isPassedOver(name, [], true));
