import { existsSync, mkdirSync } from 'node:fs';
import { dirname } from 'node:path';

/** Makes a directory and those above it. Node's `recursive` never returns where a parent refuses children, as /proc does. */
export function makeDirectory(path: string, mode?: number): void {
  if (existsSync(path)) return;
  if (dirname(path) !== path) makeDirectory(dirname(path), mode);
  try {
    mkdirSync(path, { mode });
  } catch (error) {
    // Another process may have come first.
    if (!existsSync(path)) throw error;
  }
}
