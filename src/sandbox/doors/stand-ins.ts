import { readdirSync, writeFileSync } from 'node:fs';
import { basename, join } from 'node:path';
import { DOOR_PROGRAMS, INSIDE_UNLESS } from '../../policy/doors/programs.js';
import { ifPresent } from '../../util/system-errors.js';
import type { Substitute } from '../confinement.js';
import { privateDirectory } from '../directories.js';
import { installDirectory } from '../installation.js';
import { commandLine, isWithinAny, quote, type TrustedPrograms } from '../programs.js';
import { realPath } from '../safe-files.js';

interface Setting {
  support: string;
  /** The same directory, as the command sees it. */
  inside: string;
  programs: TrustedPrograms;
  canMount: boolean;
  pnpmStore: string;
  /** The paths that the policy hides. */
  hidden: string[];
}

/** Sets `$real` to the program that the name would have found on the caller's own `PATH`. */
const findReal = (name: string, bin: string) =>
  `real=$(IFS=:; set -f; for d in $PATH; do [ "$d" != ${quote(bin)} ] && [ -f "$d/${name}" ] && [ -x "$d/${name}" ] && printf %s "$d/${name}" && break; done)`;

/**
 * Writes a script for each program that leaves the sandbox, to go first on its `PATH`. Returns the mounts that also put
 * them over the real programs, which catches a call by an absolute path.
 */
export function writeStandIns({ support, inside, programs, canMount, pnpmStore, hidden }: Setting): Substitute[] {
  const bin = privateDirectory(support, 'bin');
  // Without the `--`, Node would take a program's `--env-file` for its own.
  const door = `exec ${commandLine([process.execPath, '--', join(installDirectory(), 'sandbox-door.cjs'), join(inside, 'door')])}`;
  const write = (name: string, ...lines: string[]) =>
    writeFileSync(join(bin, name), ['#!/bin/sh', ...lines, ''].join('\n'), { mode: 0o755 });
  write('holdpoint', `${door} holdpoint "$@"`);
  for (const name of ['git-remote-http', 'git-remote-https']) write(name, `${door} remote-helper "$@"`);

  const originals = privateDirectory(support, 'real');
  // `/bin` is often a link to `/usr/bin`, which is large.
  const directories = [...new Set(programs.directories.flatMap((directory) => realPath(directory) ?? []))];
  const listings = directories.map((directory) => new Set(ifPresent(() => readdirSync(directory))));
  return DOOR_PROGRAMS.flatMap((name) => {
    const holders = directories.filter((_, index) => listings[index]?.has(name));
    if (holders.length === 0 && name !== 'ssh') return [];
    const words = INSIDE_UNLESS[name];
    const leave = `${door} program "$real" ${name} "$@"`;
    if (words) {
      // pnpm would otherwise put a store in the project, since it cannot link across mounts.
      const prepare =
        name === 'pnpm'
          ? [`export npm_config_store_dir=${quote(pnpmStore)} pnpm_config_store_dir=${quote(pnpmStore)}`]
          : [];
      write(
        name,
        findReal(name, join(inside, 'bin')),
        ...prepare,
        `for word; do case $word in ${words.join('|')}) ${leave};; esac; done`,
        `exec "\${real:?${name} was not found}" "$@"`,
      );
      return [];
    }
    const real = realPath(programs.find(name, holders) ?? '/nonexistent');
    // One file may be many programs, each known by the name of a link to it. A hidden one may be a script with a token.
    if (!canMount || !real || basename(real) !== name || isWithinAny(real, hidden)) {
      write(name, findReal(name, join(inside, 'bin')), leave);
      return [];
    }
    const moved = join('real', name);
    writeFileSync(join(originals, name), '');
    write(name, `real=${quote(join(inside, moved))}`, leave);
    return [
      { path: real, source: join(bin, name) },
      { path: join(inside, moved), source: real },
    ];
  });
}
