import { readFile, readFileSync } from 'node:fs';
import { promisify } from 'node:util';
import { SECOND } from '../../core/duration.js';
import { ifPresent } from '../../util/system-errors.js';
import { listenersIn } from '../proc.js';

/** One socket may have closed just as another opened, so the tables are read again after this long in any case. */
const LONGEST_KEPT = 3 * SECOND;

/** How the kernel's tables write the addresses that a program on the same machine can reach as `localhost`. */
const REACHED_AT: Record<string, string> = {
  '00000000': '127.0.0.1',
  '0100007F': '127.0.0.1',
  '0000000000000000FFFF00000100007F': '127.0.0.1',
  '00000000000000000000000000000000': '::1',
  '00000000000000000000000001000000': '::1',
};

/** The listening ports of one network namespace. Its tables take milliseconds to read, so its count of sockets is looked at first. */
export class ListeningPorts {
  readonly #directory: string;
  #last = { counts: '', at: 0, ports: Promise.resolve(new Map<number, string>()) };

  constructor(directory: string) {
    this.#directory = directory;
  }

  /** Each port, and the address at which it answers. */
  async read(): Promise<Map<number, string>> {
    const [count4, count6] = ['sockstat', 'sockstat6'].map(
      (name) => ifPresent(() => readFileSync(this.#directory + name, 'utf8'))?.match(/^TCP6?: inuse (\d+)/m)?.[1],
    );
    const [counts, at] = [`${count4} ${count6}`, performance.now()];
    if (counts !== this.#last.counts || at - this.#last.at >= LONGEST_KEPT)
      this.#last = { counts, at, ports: this.#readTables(count4, count6) };
    return this.#last.ports;
  }

  async #readTables(count4?: string, count6?: string): Promise<Map<number, string>> {
    const table = (name: string, count?: string) =>
      count === '0' ? '' : promisify(readFile)(this.#directory + name, 'latin1').catch(() => '');
    const text = (await Promise.all([table('tcp6', count6), table('tcp', count4)])).join('');
    const ports = new Map<number, string>();
    for (const { address, port } of listenersIn(text)) if (REACHED_AT[address]) ports.set(port, REACHED_AT[address]);
    return ports;
  }
}
