import { accessSync, constants, readFileSync, readlinkSync } from 'node:fs';
import { join } from 'node:path';
import { isWithin } from '../../files/paths.js';
import { ifPresent } from '../../util/system-errors.js';
import { entriesOf, realPath, statOf } from '../safe-files.js';
import { mountAt, mountsOf } from './mount-table.js';

/** The file systems that an overlay can surely lie on. */
const UNDER_OVERLAY = /^(ext[234]|xfs|btrfs|zfs|f2fs|bcachefs|tmpfs)$/;

/** Installed software, which is bound as it is. Not `/var/snap`, where services such as LXD keep their sockets. */
const SYSTEM = /^\/(usr|etc|s?bin|lib(32|64|x32)?|sys|boot|snap|nix\/store|var\/lib\/(snapd|docker))$/;

/** Shows the machine's files read-only. */
export class HostView {
  readonly #mounts = mountsOf('self');
  readonly #empty: string | undefined;
  readonly #covered: Set<string>;
  readonly #overlaid: string[] = [];
  readonly #bound: string[] = [];

  /** `empty` is a directory for an overlay's second layer, if overlays can be used. `covered` get mounts of their own later. */
  constructor(empty: string | undefined, covered: string[]) {
    this.#empty = empty;
    this.#covered = new Set(covered);
  }

  /** Whether an overlay can take in all that is under a directory. */
  canOverlay(path: string): boolean {
    return this.#empty !== undefined && UNDER_OVERLAY.test(this.#typeOf(path)) && !this.#hasMountsBelow(path);
  }

  /**
   * bubblewrap's arguments for one path. A read-only bind would still let a program connect to a Unix socket. An overlay
   * does not, even if the socket is made later, but it cannot span a mount, so such a directory is shown in parts.
   */
  show(path: string): string[] {
    const stats = statOf(path);
    if (stats?.isSymbolicLink()) return ifPresent(() => ['--symlink', readlinkSync(path), path]) ?? [];
    // A mount on a real file is dropped when that is replaced outside, which would uncover this one.
    if (stats?.isFile()) return this.#covered.has(path) ? [] : ['--ro-bind-try', path, path];
    if (!stats?.isDirectory() || !ifPresent(() => accessSync(path, constants.X_OK) ?? true)) return [];
    if (!this.#empty || SYSTEM.test(path) || !UNDER_OVERLAY.test(this.#typeOf(path))) {
      this.#bound.push(path);
      return ['--ro-bind-try', path, path];
    }
    if (this.#hasMountsBelow(path)) return ['--dir', path, ...this.showEntries(path)];
    this.#overlaid.push(path);
    return ['--overlay-src', path, '--overlay-src', this.#empty, '--ro-overlay', path];
  }

  showEntries(directory: string): string[] {
    return entriesOf(directory).flatMap(({ name }) => this.show(join(directory, name)));
  }

  /** Whether the real directory is shown, so that a mount on one of its files lasts only until that is replaced. */
  isBound(path: string): boolean {
    return this.#bound.some((directory) => isWithin(path, directory));
  }

  /** The Unix sockets that are listening now, by the paths that they were bound to. */
  sockets(): string[] {
    // The kernel does not escape a line break in a path.
    const rows = readFileSync('/proc/net/unix', 'utf8').split(/\n(?=\S+: [0-9A-F]{8} |$)/);
    const paths = new Set(rows.flatMap((row) => /^(?:\S+ +){7}(\/.*)$/s.exec(row)?.[1] ?? []));
    return [...paths].flatMap((path) => realPath(path) ?? []).filter((path) => statOf(path)?.isSocket());
  }

  isOverlaid(path: string): boolean {
    return this.#overlaid.some((directory) => isWithin(path, directory));
  }

  #hasMountsBelow(path: string): boolean {
    return [...this.#mounts.keys()].some((point) => point !== path && isWithin(point, path));
  }

  #typeOf(path: string): string {
    return mountAt(this.#mounts, path)?.type ?? '';
  }
}
