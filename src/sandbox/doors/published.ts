import { readFileSync, rmSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { ifPresent } from '../../util/system-errors.js';
import { privateDirectory } from '../directories.js';

const fileOf = (workspaceState: string, port: number) => join(privateDirectory(workspaceState, 'ports'), String(port));

/** A process's id and start time. A killed supervisor leaves its marks, and its id alone may come to mean another. */
function identityOf(pid: number): string | undefined {
  const fields = ifPresent(() => readFileSync(`/proc/${pid}/stat`, 'latin1'))
    ?.replace(/^.*\) /s, '')
    .split(' ');
  return fields && fields[0] !== 'Z' ? `${pid} ${fields[19]}` : undefined;
}

/** Records that this process listens on a port for a sandboxed command. Returns how to take that back. */
export function markOpenedInside(workspaceState: string, port: number): () => void {
  const file = fileOf(workspaceState, port);
  writeFileSync(file, identityOf(process.pid) ?? '');
  return () => rmSync(file, { force: true });
}

export function isOpenedInside(workspaceState: string, port: number): boolean {
  const mark = ifPresent(() => readFileSync(fileOf(workspaceState, port), 'utf8'));
  return mark !== undefined && mark === identityOf(Number.parseInt(mark, 10));
}
