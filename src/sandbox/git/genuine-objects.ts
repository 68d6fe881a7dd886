import { hash } from 'node:crypto';
import type { Git } from './run.js';

/** An object's id, in a repository whose ids have so many digits. */
export const objectId = (type: string, body: Buffer, digits: number): string =>
  hash(digits === 64 ? 'sha256' : 'sha1', Buffer.concat([Buffer.from(`${type} ${body.length}\0`), body]));

/** The objects that those names lead to, each under its own hash. git trusts its object files, which a command can forge. */
export function genuineObjects(git: Git, gitDirectory: string, names: string[]): Map<string, Buffer> {
  const input = names.map((name) => `${name}\n`).join('');
  const batch = git.bytes(['cat-file', '--batch'], { gitDirectory, input }) ?? Buffer.alloc(0);
  const objects = new Map<string, Buffer>();
  for (let at = 0, end = batch.indexOf('\n'); end >= 0; end = batch.indexOf('\n', at)) {
    const [, id = '', type = '', size] = /^(\w+) (\w+) (\d+)$/.exec(batch.toString('latin1', at, end)) ?? [];
    at = end + 1;
    if (!size) continue;
    const body = batch.subarray(at, at + Number(size));
    objects.set(objectId(type, body, id.length), body);
    at += body.length + 1;
  }
  return objects;
}

/** Whether these commits and tags lead from one of the tips to that commit. */
export function leadsTo(objects: Map<string, Buffer>, tips: string[], commit: string): boolean {
  const reached = new Set(tips);
  for (const id of reached) {
    const header = /^(?:tree \w+\n((?:parent \w+\n)*)|object (\w+))/.exec(objects.get(id)?.toString('latin1') ?? '');
    for (const next of (header?.[1] ?? header?.[2])?.match(/[0-9a-f]{40,64}/g) ?? []) reached.add(next);
  }
  return reached.has(commit);
}
