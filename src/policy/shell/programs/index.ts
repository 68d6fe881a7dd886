import { lookUp, type Program, type Programs } from '../program.js';
import { builtins } from './builtins.js';
import { files } from './files.js';
import { readers } from './readers.js';
import { wrappers } from './wrappers.js';

export const UNKNOWN: Program = { anyFlags: true };

let all: Programs | undefined;

export function findProgram(name: string): Program | undefined {
  all ??= { ...builtins, ...readers, ...files, ...wrappers };
  return (lookUp(all, name) ?? lookUp(all, unversioned(name)))?.program;
}

/** `python3.12` is `python`, and `mkfs.ext4` is `mkfs`. */
export function unversioned(name: string): string {
  return /^(python|pypy|pip|perl|ruby|php|lua)[\d.]+$/.exec(name)?.[1] ?? (name.startsWith('mkfs.') ? 'mkfs' : name);
}
