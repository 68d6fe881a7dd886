import type { Program, Programs } from '../program.js';
import { lookUp, namesOf } from '../signature.js';
import { archives } from './archives.js';
import { builtins } from './builtins.js';
import { editors } from './editors.js';
import { files } from './files.js';
import { finders } from './find.js';
import { git } from './git.js';
import { interpreters } from './interpreters.js';
import { nodePackages } from './node-packages.js';
import { packages } from './packages.js';
import { projects } from './projects.js';
import { readers } from './readers.js';
import { remote } from './remote.js';
import { rtk } from './rtk.js';
import { services } from './services.js';
import { wrappers } from './wrappers.js';

export const UNKNOWN: Program = { anyFlags: true };

let all: Programs | undefined;

function everyProgram(): Programs {
  all ??= {
    ...builtins,
    ...readers,
    ...files,
    ...wrappers,
    ...editors,
    ...finders,
    ...archives,
    ...git,
    ...interpreters,
    ...projects,
    ...nodePackages,
    ...packages,
    ...remote,
    ...services,
    ...rtk,
  };
  return all;
}

export function findProgram(name: string): Program | undefined {
  return (lookUp(everyProgram(), name) ?? lookUp(everyProgram(), unversioned(name)))?.program;
}

export const programNames = (): string[] => namesOf(everyProgram());

/** `python3.12` is `python`, and `mkfs.ext4` is `mkfs`. */
export function unversioned(name: string): string {
  if (!/[\d.]/.test(name)) return name;
  return /^(python|pypy|pip|perl|ruby|php|lua)[\d.]+$/.exec(name)?.[1] ?? (name.startsWith('mkfs.') ? 'mkfs' : name);
}
