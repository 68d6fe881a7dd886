/** What a program outside gets as its standard input. */
import { closeSync, constants, fstatSync, openSync, readlinkSync } from 'node:fs';
import { hasCode, ifPresent } from '../../util/system-errors.js';
import { fileId } from '../file-identity.js';

/** The terminal or socket that the command was given as its input. Nothing inside can write into it. */
export class CallerInput {
  readonly #fd: number;
  readonly #id: string;

  constructor(fd: number) {
    this.#fd = fd;
    this.#id = fileId(fstatSync(fd));
  }

  is(id: string | undefined): boolean {
    return id === this.#id;
  }

  /** `undefined` once it has been let go of, when its number may be another file's. */
  get descriptor(): number | undefined {
    try {
      return this.is(fileId(fstatSync(this.#fd))) ? this.#fd : undefined;
    } catch (error) {
      if (hasCode(error, 'EBADF')) return undefined;
      throw error;
    }
  }
}

/** The pipe that the stand-in has as its input. Passing the pipe itself leaves in it whatever the program does not read. */
export function openPipe(pids: number[], inode: number | undefined): number | undefined {
  if (inode === undefined) return undefined;
  const path = pids
    .map((pid) => `/proc/${pid}/fd/0`)
    .find((each) => ifPresent(() => readlinkSync(each)) === `pipe:[${inode}]`);
  const fd = path && ifPresent(() => openSync(path, constants.O_RDONLY | constants.O_NONBLOCK));
  if (!fd) return undefined;
  const stats = fstatSync(fd);
  if (stats.isFIFO() && stats.ino === inode) return fd;
  closeSync(fd);
  return undefined;
}
