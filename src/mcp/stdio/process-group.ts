import { type ChildProcess, spawn } from 'node:child_process';
import { sleep } from '../../util/timeout.js';

const POLL_MS = 25;

/** Windows has no process groups. */
export const HAS_GROUPS = process.platform !== 'win32';

/** Its input closes with no line only if the gateway was killed. A launcher such as `timeout` leaves the group, but not the session. */
const WATCHDOG = `
  read -r _ || { kill -TERM "-$0" && sleep 1 && kill -KILL "-$0"; }
  pkill -TERM -s "$0" && sleep 1 && pkill -KILL -s "$0"`;

/** A server with all that it starts. A launcher such as `npx` does not pass a signal on to the server itself. */
export class ProcessGroup {
  readonly #leader: ChildProcess;
  readonly #watchdog: ChildProcess | undefined;

  /** `leader` was spawned with `detached: HAS_GROUPS`. */
  constructor(leader: ChildProcess) {
    this.#leader = leader;
    if (!HAS_GROUPS) return;
    this.#watchdog = spawn('/bin/sh', ['-c', WATCHDOG, String(leader.pid)], {
      detached: true,
      stdio: ['pipe', 'ignore', 'ignore'],
    }).on('error', () => {});
    this.#watchdog.stdin?.on('error', () => {});
  }

  /** Whether any process got it. */
  signal(signal: NodeJS.Signals | 0): boolean {
    try {
      return HAS_GROUPS ? process.kill(-(this.#leader.pid as number), signal) : this.#leader.kill(signal);
    } catch {
      return false;
    }
  }

  /** Asks every process to end, and kills those that are left after `graceMs`. */
  async end(graceMs: number): Promise<void> {
    const killAt = performance.now() + graceMs;
    let alive = this.signal('SIGTERM');
    for (; alive && performance.now() < killAt; alive = this.signal(0)) await sleep(POLL_MS);
    if (alive) this.signal('SIGKILL');
    this.#watchdog?.stdin?.end('\n');
  }
}
