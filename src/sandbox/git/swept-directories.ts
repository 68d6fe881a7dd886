import { lstatSync, readFileSync, rmSync, type Stats, unlinkSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { ifPresent } from '../../util/system-errors.js';
import { atPath, statOf } from '../safe-files.js';

const stampOf = ({ ino, ctimeMs }: Stats) => `${ino} ${ctimeMs}`;

/** The time by a file system's own clock, which can be coarse, or another machine's. */
function markIn(gitDirectory: string): Stats | undefined {
  try {
    // Named as a lock is, so that a snapshot passes over it.
    return atPath(join(gitDirectory, 'holdpoint-clock.lock'), (file) => {
      rmSync(file, { force: true });
      writeFileSync(file, '', { flag: 'wx' });
      const mark = lstatSync(file);
      unlinkSync(file);
      return mark;
    });
  } catch {
    // As on a full disk. The directories are swept again next time.
    return undefined;
  }
}

/** Remembers the directories of loose objects that were found clear, so that the next sweep can pass over them. */
export class SweptDirectories {
  readonly #file: string;
  readonly #gitDirectory: string;
  readonly #stored: string;
  readonly #before: Set<string>;
  readonly #clear: string[] = [];
  #clock: { mark: Stats | undefined } | undefined;

  constructor(file: string, gitDirectory: string) {
    this.#file = file;
    this.#gitDirectory = gitDirectory;
    this.#stored = ifPresent(() => readFileSync(file, 'utf8')) ?? '';
    this.#before = new Set(this.#stored.split('\n'));
  }

  /** `sweep` gives the directory's status from before it was listed, if any new link in it would change that. */
  sweepIfChanged(path: string, sweep: () => Stats | undefined): void {
    const stats = statOf(path);
    if (stats && this.#before.has(stampOf(stats))) return void this.#clear.push(stampOf(stats));
    this.#clock ??= { mark: markIn(this.#gitDirectory) };
    const { mark } = this.#clock;
    const swept = sweep();
    // A second change in one tick of the clock would leave the time as it is, so that tick must be over.
    if (swept && swept.dev === mark?.dev && swept.ctimeMs < mark.ctimeMs) this.#clear.push(stampOf(swept));
  }

  save(): void {
    const text = this.#clear.join('\n');
    if (text !== this.#stored) writeFileSync(this.#file, text);
  }
}
