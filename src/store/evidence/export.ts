import { createHash, type KeyObject } from 'node:crypto';
import { isJsonObject, type JsonObject } from '../../core/json.js';
import type { Store, StoredEntry } from '../../core/store.js';
import type { Keys } from '../keys.js';
import { type Body, hashOf, isErased } from '../ledger.js';
import { entryPages } from '../pages.js';
import { Audit, type LedgerProblem } from '../verify.js';
import { isSigned, type Signed, signatureHolds, signed } from './signed.js';

/** One entry. Written out again, `entry` and `data` give exactly the bytes that were hashed. */
export type ExportLine =
  { entry: Body; salt: string; data?: JsonObject } | { entry: Body; erased: true } | { seq: number; damaged: string };

/** The last line, which vouches for all before it. */
export interface ExportSummary {
  type: 'export';
  at: number;
  entries: number;
  head: { seq: number; hash: string } | undefined;
  /** The SHA-256 of the lines before, each written compactly and ended by a line feed. */
  lines: string;
  /** What was wrong with the ledger when it was exported. */
  problems: LedgerProblem[];
}

function lineOf(keys: Keys, stored: StoredEntry, damaged: string | undefined): ExportLine {
  if (damaged) return { seq: stored.seq, damaged };
  const entry = JSON.parse(stored.body);
  if (isErased(keys, stored)) return { entry, erased: true };
  const colon = stored.payload.indexOf(':');
  const data = stored.payload.slice(colon + 1);
  return { entry, salt: stored.payload.slice(0, colon), data: data ? JSON.parse(data) : undefined };
}

/** The whole ledger in pages, and then its signed summary. A damaged entry is named and stops nothing. */
export async function* exportLedger(store: Store, keys: Keys): AsyncGenerator<ExportLine[] | Signed<ExportSummary>> {
  const audit = new Audit(keys);
  const lines = createHash('sha256');
  // Bounded, or a busy ledger could keep it going for ever.
  for await (const page of entryPages(store, { before: (await store.lastSeq()) + 1 })) {
    const exported = page.map((stored) => lineOf(keys, stored, audit.read(stored)));
    for (const line of exported) lines.update(`${JSON.stringify(line)}\n`);
    yield exported;
  }
  yield signed(keys, { type: 'export', at: await store.now(), ...audit.result(), lines: lines.digest('hex') });
}

export interface ExportVerification {
  entries: number;
  problems: LedgerProblem[];
  /** What is wrong with the file as a whole. */
  faults: string[];
}

/** Checks an export with nothing but the public key. `undefined` stands for a line that is not JSON. */
export async function verifyExport(
  documents: AsyncIterable<unknown>,
  publicKey: KeyObject,
): Promise<ExportVerification> {
  const result: ExportVerification = { entries: 0, problems: [], faults: [] };
  const lines = createHash('sha256');
  const blame = (seq: number, problem: string) => void result.problems.push({ seq, problem });
  let previous: { seq: number; hash?: string } | undefined;
  let summary: Signed<ExportSummary> | undefined;

  for await (const document of documents) {
    if (summary) result.faults.push('It goes on after its signature.');
    if (summary) break;
    if (isSigned(document)) {
      summary = document as Signed<ExportSummary>;
      continue;
    }
    lines.update(`${JSON.stringify(document)}\n`);
    result.entries++;
    const line = isJsonObject(document) ? document : {};
    const entry = isJsonObject(line.entry) ? line.entry : undefined;
    const claimed = entry?.seq ?? line.seq;
    const seq = typeof claimed === 'number' ? claimed : (previous?.seq ?? 0) + 1;
    if (!entry && !line.damaged) blame(seq, 'cannot be read in this file');
    if (previous && seq > previous.seq + 1)
      blame(previous.seq + 1, `is missing from this file, which goes on at ${seq}`);
    else if (previous && seq <= previous.seq) blame(seq, 'is out of place in this file');
    else if (entry && previous?.hash && entry.prev !== previous.hash) blame(previous.seq, 'was edited in this file');
    const payload = `${line.salt}:${line.data === undefined ? '' : JSON.stringify(line.data)}`;
    if (entry && !line.erased && hashOf(payload) !== entry.payload) blame(seq, 'had its data edited in this file');
    previous = { seq, hash: entry && hashOf(JSON.stringify(entry)) };
  }

  if (summary?.statement.type !== 'export') {
    result.faults.push('It has no signature at its end: it was cut short, or is not an export.');
  } else if (!signatureHolds(summary, publicKey)) {
    result.faults.push('Its signature was not made with this key, or what it signed was edited.');
  } else {
    const { head, problems, lines: signedLines } = summary.statement;
    const isWhole = lines.digest('hex') === signedLines;
    if (!isWhole) result.faults.push('Its lines are not the ones that were signed.');
    if (head && (previous?.seq ?? 0) < head.seq) blame((previous?.seq ?? 0) + 1, 'is missing from this file');
    else if (previous?.hash && previous.hash !== head?.hash) blame(previous.seq, 'was edited in this file');
    // In a file that is as it was signed, every flaw is the store's, and the summary has named it.
    result.problems = [...(isWhole ? [] : result.problems), ...problems].sort((a, b) => a.seq - b.seq);
  }
  return result;
}
