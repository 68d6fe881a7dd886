import { rmSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { isAlive } from '../lock.js';
import { isWithinAny } from '../programs.js';
import { entriesOf } from '../safe-files.js';
import { recordSettings, resetPointers } from './made-inside.js';
import { findRepository, type Repository } from './repository.js';
import type { Git } from './run.js';

const UNWATCHED = 'no-repository-';

/**
 * A command whose workspace is not the top of a repository can make one there, and set its remotes. A marker stands until what such a
 * command did has been reviewed, and no setting that is there by then ever counts as the user's.
 */
export class RepositoryTrust {
  readonly #git: Git;
  readonly #state: string;
  readonly #workspace: string;
  readonly #writable: string[];
  readonly #canMakeRepository: boolean;
  /** Whether the workspace lies below the top of a repository. */
  readonly #isBelowTop: boolean;
  readonly #marker: string;
  /** The markers of commands that were killed. */
  #abandoned: string[] = [];
  #isTrusted = true;

  constructor(
    git: Git,
    place: { workspace: string; workspaceState: string },
    repository: Repository | undefined,
    writable: string[],
  ) {
    this.#git = git;
    this.#state = place.workspaceState;
    this.#workspace = place.workspace;
    this.#writable = writable;
    this.#canMakeRepository = repository?.root !== place.workspace;
    this.#isBelowTop = repository !== undefined && this.#canMakeRepository;
    this.#marker = join(this.#state, `${UNWATCHED}${process.pid}-${Math.random().toString(36).slice(2)}`);
  }

  begin(): void {
    const markers = entriesOf(this.#state).filter(({ name }) => name.startsWith(UNWATCHED));
    this.#isTrusted = markers.length === 0 || this.#isBelowTop;
    if (!this.#isTrusted) this.#adoptRepository();
    this.#abandoned = markers
      .filter(({ name }) => !isAlive(Number.parseInt(name.slice(UNWATCHED.length), 10)))
      .map(({ name }) => join(this.#state, name));
    if (this.#canMakeRepository) writeFileSync(this.#marker, '');
  }

  end({ hasRun, isReviewed }: { hasRun: boolean; isReviewed: boolean }): void {
    // A review can put back an earlier version of the settings.
    if (this.#canMakeRepository || !this.#isTrusted) this.#adoptRepository();
    if (isReviewed) for (const marker of this.#abandoned) rmSync(marker, { force: true });
    if (this.#canMakeRepository && (isReviewed || !hasRun)) rmSync(this.#marker, { force: true });
  }

  /** False if another command may have made the repository, and has not been reviewed to its end. */
  get isTrusted(): boolean {
    return this.#isTrusted;
  }

  #adoptRepository(): void {
    const found = findRepository({ git: this.#git, workspaceState: this.#state }, this.#workspace);
    if (found?.root !== this.#workspace || !isWithinAny(found.common, this.#writable)) return;
    resetPointers(found, this.#workspace);
    recordSettings(this.#git, found);
  }
}
