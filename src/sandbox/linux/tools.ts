import { execFileSync } from 'node:child_process';
import { readFileSync, statSync } from 'node:fs';
import { join } from 'node:path';
import { ifPresent } from '../../util/system-errors.js';
import { cached } from '../cached.js';
import { SandboxUnavailable } from '../confinement.js';
import { sandboxState, shortHash } from '../directories.js';
import type { TrustedPrograms } from '../programs.js';
import { statOf } from '../safe-files.js';

export interface Tools {
  bwrap: string;
  nsenter: string;
  mkfifo: string;
  bash: string;
  /** Only for root. */
  mount?: string;
  /** bubblewrap can mount overlays from version 0.11. */
  hasOverlays: boolean;
}

/** Kept for as long as the program's file is unchanged, which spares each command a process. */
function helpOf(bwrap: string): string {
  const { dev, ino, ctimeMs } = statSync(bwrap);
  const ask = () => execFileSync(bwrap, ['--help'], { cwd: '/', env: {}, encoding: 'utf8' });
  return cached(join(sandboxState('bubblewrap'), shortHash(bwrap)), [`${dev} ${ino} ${ctimeMs}`], ask);
}

export function findTool(programs: TrustedPrograms, name: string, pack: string): string {
  const path = programs.find(name);
  if (path) return path;
  throw new SandboxUnavailable(
    `${name} is not installed. Install the package "${pack}", as with: sudo apt install ${pack}`,
  );
}

export function findTools(programs: TrustedPrograms): Tools {
  const find = (name: string, pack: string) => findTool(programs, name, pack);
  const bwrap = find('bwrap', 'bubblewrap');
  const help = helpOf(bwrap);
  if (!help.includes('--bind-fd'))
    throw new SandboxUnavailable(`${bwrap} is too old: it lacks --bind-fd. Upgrade bubblewrap.`);
  return {
    bwrap,
    nsenter: find('nsenter', 'util-linux'),
    mkfifo: find('mkfifo', 'coreutils'),
    bash: find('bash', 'bash'),
    mount: process.getuid?.() === 0 ? programs.find('mount') : undefined,
    hasOverlays: help.includes('--ro-overlay'),
  };
}

export const kernelSetting = (path: string) => ifPresent(() => readFileSync(path, 'utf8').trim());

function remedyFor(message: string): string | undefined {
  if (!/namespace|uid.map|RTM_NEWADDR|mount proc|make \/ slave|Operation not permitted/.test(message)) return undefined;
  if (kernelSetting('/proc/sys/kernel/apparmor_restrict_unprivileged_userns') === '1') {
    return (
      'AppArmor forbids user namespaces to programs with no profile. Put "profile bwrap /usr/bin/bwrap flags=(unconfined) ' +
      '{ userns, }" in /etc/apparmor.d/bwrap, under the line "abi <abi/4.0>,", and run: sudo systemctl reload apparmor'
    );
  }
  if (kernelSetting('/proc/sys/kernel/unprivileged_userns_clone') === '0')
    return 'User namespaces are off. Run: sudo sysctl kernel.unprivileged_userns_clone=1';
  if (statOf('/.dockerenv') || statOf('/run/.containerenv')) {
    return 'This is a container. Start it with: --security-opt seccomp=unconfined --security-opt apparmor=unconfined --security-opt systempaths=unconfined';
  }
  return 'This process may not make namespaces. Check the sysctl user.max_user_namespaces, and whether it is inside another sandbox.';
}

/** bubblewrap's own error, with the likely cause and its fix. */
export function explain(stderr: string): SandboxUnavailable {
  const message = stderr.trim().replace(/\.$/, '') || 'bubblewrap ended without a word';
  return new SandboxUnavailable([`${message}.`, remedyFor(message)].filter(Boolean).join(' '));
}
