// Which of the files that were set aside share a request. A person who is asked thirty times stops reading.
import { relative } from 'node:path';
import type { Change } from './change.js';
import { contentOf } from './states.js';

export type Batch = [Change, ...Change[]];

/** Fewer are easy to answer one by one. More would make a request too long to read, or for a server to take. */
const FILES = { least: 6, most: 100 };
const LARGEST_SHARING = 32 << 10;

/** The entry at the workspace's top that holds it. */
export const topOf = (workspace: string, { path }: Change): string => relative(workspace, path).replace(/\/.*/s, '');

const mayShare = ({ before, after }: Change) =>
  [before, after].every((state) => !state || (!('link' in state) && contentOf(state).length <= LARGEST_SHARING));

/** Only the files of one directory go together, so that an `.envrc` at the top is not lost among a clone's files. */
export function inBatches(workspace: string, changes: Change[]): Batch[] {
  const groups = new Map<string, Batch>();
  const batches: Batch[] = [];
  for (const change of changes) {
    const top = topOf(workspace, change);
    const canShare = top !== '..' && mayShare(change);
    const group = canShare ? groups.get(top) : undefined;
    if (group && group.length < FILES.most) group.push(change);
    else {
      const batch: Batch = [change];
      batches.push(batch);
      if (canShare) groups.set(top, batch);
    }
  }
  return batches.flatMap((batch) => (batch.length < FILES.least ? batch.map((change): Batch => [change]) : [batch]));
}
