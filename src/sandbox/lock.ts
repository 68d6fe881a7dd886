import { readlinkSync, rmSync, symlinkSync } from 'node:fs';
import { SECOND } from '../core/duration.js';
import { hasCode, ifPresent } from '../util/system-errors.js';
import { sleep } from '../util/timeout.js';

const LONGEST_WAIT = 60 * SECOND;

export function isAlive(pid: number): boolean {
  return pid > 0 && (ifPresent(() => process.kill(pid, 0)) ?? false);
}

function tryLock(path: string): boolean {
  try {
    // A link is made together with its content, which is the holder's id.
    symlinkSync(String(process.pid), path);
    return true;
  } catch (error) {
    if (!hasCode(error, 'EEXIST')) throw error;
    const holder = ifPresent(() => readlinkSync(path));
    if (holder && !isAlive(Number(holder))) rmSync(path, { force: true });
    return false;
  }
}

/** Runs `work` while no other process or call holds the same path. */
export async function withLock<T>(path: string, work: () => T | Promise<T>): Promise<T> {
  for (const deadline = performance.now() + LONGEST_WAIT; !tryLock(path); await sleep(10)) {
    if (performance.now() > deadline) throw new Error(`Another process has held ${path} for a minute.`);
  }
  try {
    return await work();
  } finally {
    rmSync(path, { force: true });
  }
}
