import { createPublicKey, type KeyObject } from 'node:crypto';
import { open, readFile } from 'node:fs/promises';
import { HoldpointError, messageOf } from '../../core/errors.js';
import { visible } from '../../display/visible.js';
import { counted } from '../../display/words.js';
import { problemSince, readCheckpoint } from '../../store/evidence/checkpoint.js';
import { verifyExport } from '../../store/evidence/export.js';
import { isSigned, signatureHolds } from '../../store/evidence/signed.js';
import type { OpenedStore } from '../../store/open.js';
import { type LedgerProblem, verifyLedger } from '../../store/verify.js';
import { withExistingStore } from '../existing-store.js';
import type { SharedOptions } from '../options.js';
import { EXIT, look, print, printJson } from '../output.js';
import { withProgress } from '../progress.js';

interface VerifyOptions extends SharedOptions {
  checkpoint?: string;
  publicKey?: string;
}

interface Finding {
  what: string;
  entries?: number;
  head?: { seq: number; hash: string };
  problems: LedgerProblem[];
  faults?: string[];
}

/** A file's JSON Lines, with `undefined` for a line that is not JSON. */
async function* documentsIn(path: string): AsyncGenerator<unknown> {
  for await (const line of (await open(path)).readLines()) {
    // This also drops a byte order mark.
    const text = line.trim();
    if (text === '') continue;
    try {
      yield JSON.parse(text);
    } catch {
      yield undefined;
    }
  }
}

async function problemsSince(path: string, { store, keys }: OpenedStore): Promise<LedgerProblem[]> {
  const problems = new Map<number, LedgerProblem>();
  let count = 0;
  for await (const document of documentsIn(path)) {
    const checkpoint = readCheckpoint(document, keys);
    count++;
    if (!checkpoint) {
      const message = `Checkpoint ${count} in ${path} was not signed by this store's key, or is not as "audit checkpoint" printed it, on one line.`;
      throw new HoldpointError('tampered', message);
    }
    const problem = await problemSince(store, keys, checkpoint);
    if (problem) problems.set(problem.seq, problem);
  }
  if (count === 0) throw new HoldpointError('not_found', `There is no checkpoint in ${path}.`);
  return [...problems.values()];
}

async function verifyStore(opened: OpenedStore, { checkpoint }: VerifyOptions): Promise<Finding> {
  const since = checkpoint === undefined ? [] : await problemsSince(checkpoint, opened);
  const found = await withProgress('Entries read', (onProgress) =>
    verifyLedger(opened.store, opened.keys, { onProgress }),
  );
  return { what: 'The ledger', ...found, problems: [...found.problems, ...since] };
}

async function readPublicKey(path: string): Promise<KeyObject> {
  try {
    return createPublicKey((await readFile(path, 'utf8')).trim());
  } catch (error) {
    throw new HoldpointError(
      'invalid_config',
      `${path} is not a public key as "audit key" prints it (${messageOf(error)}).`,
    );
  }
}

async function verifyFile(path: string, options: VerifyOptions): Promise<Finding> {
  if (options.publicKey === undefined || options.checkpoint !== undefined) {
    throw new HoldpointError(
      'misuse',
      'A file is verified with --public-key alone. "holdpoint audit key" prints that key.',
    );
  }
  const publicKey = await readPublicKey(options.publicKey);
  let unsigned = 0;
  let what: string | undefined;
  for await (const document of documentsIn(path)) {
    if (what === undefined && !(isSigned(document) && document.statement.type !== 'export')) break;
    what ??= isSigned(document) && document.statement.type === 'receipt' ? 'The receipt' : 'The checkpoint';
    if (!isSigned(document) || !signatureHolds(document, publicKey)) unsigned++;
  }
  if (what === undefined) return { what: 'The export', ...(await verifyExport(documentsIn(path), publicKey)) };
  return { what, problems: [], faults: unsigned > 0 ? ['It was edited, or was not signed with this key.'] : [] };
}

export async function verify(file: string | undefined, options: VerifyOptions): Promise<void> {
  if (file === undefined && options.publicKey !== undefined) {
    throw new HoldpointError('misuse', 'Name the file that --public-key should verify.');
  }
  const { what, ...finding } =
    file === undefined
      ? await withExistingStore(options, (opened) => verifyStore(opened, options))
      : await verifyFile(file, options);
  const { entries, head, problems, faults = [] } = finding;
  const ok = problems.length + faults.length === 0;
  if (!ok) process.exitCode = EXIT.failed;
  if (options.json) return printJson({ ok, ...finding });

  for (const { seq, problem } of problems) print(visible(`Entry ${seq} ${problem}.`));
  for (const fault of faults) print(fault);
  const read = entries === undefined ? '' : counted(entries, 'entry', 'entries');
  const count = counted(problems.length + faults.length, 'problem');
  if (!ok) return print(look().paint('bad', `${what} does not verify: ${count}${read && ` in ${read}`}.`));
  print(entries === 0 ? `${what} is empty.` : look().paint('good', `${what} verifies${read && `: ${read}`}.`));
  if (head) print(`Head: ${head.seq} ${head.hash}`);
}
