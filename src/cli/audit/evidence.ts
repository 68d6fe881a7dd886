import { once } from 'node:events';
import { nodeTransport } from '../../client/http/node-transport.js';
import { secretFromEnvironment } from '../../config/secrets.js';
import type { Period } from '../../core/period.js';
import { visible, visibleJson } from '../../display/visible.js';
import { existingLocation } from '../../engine/admin.js';
import type { Evidence } from '../../engine/evidence.js';
import { ledgerAsCsv, ledgerAsJsonLines } from '../../engine/export-formats.js';
import type { ExportPart } from '../../store/evidence/export.js';
import { serverUrlIn } from '../../store/location.js';
import { actorOf, fullId, withQueue, withStoreToRead } from '../open.js';
import type { SharedOptions } from '../options.js';
import { EXIT, print, printError } from '../output.js';
import { withProgress } from '../progress.js';
import { remoteEvidence } from './remote.js';

type Work = (evidence: Evidence, callId: (typed: string) => Promise<string>) => Promise<void>;

/** Through a server it takes only a token. On a store itself it takes the key. */
async function withEvidence(options: SharedOptions, work: Work): Promise<void> {
  const url = serverUrlIn(options.store);
  if (url === undefined) {
    return withStoreToRead(
      existingLocation(options.store),
      async (queue) => work(await queue.evidence(actorOf(options)), (typed) => fullId(queue, 'call', typed, options)),
      { mustExist: true },
    );
  }
  const { Connection } = await import('../../client/http/connection.js');
  const connection = await Connection.to(url, secretFromEnvironment('HOLDPOINT_TOKEN'), nodeTransport);
  const callId = (typed: string) => withQueue(options, (queue) => fullId(queue, 'call', typed, options));
  await work(remoteEvidence(connection), callId).finally(() => connection.close());
}

export function checkpoint(options: SharedOptions): Promise<void> {
  return withEvidence(options, async (evidence) => print(visibleJson(await evidence.checkpoint())));
}

export function publicKey(options: SharedOptions): Promise<void> {
  return withEvidence(options, async (evidence) => print((await evidence.publicKey()).trimEnd()));
}

export function receipt(typed: string, options: SharedOptions): Promise<void> {
  return withEvidence(options, async (evidence, callId) =>
    print(visibleJson(await evidence.receipt(await callId(typed)))),
  );
}

export function policy(hash: string, options: SharedOptions): Promise<void> {
  return withEvidence(options, async (evidence) => print(visibleJson(await evidence.policy(hash))));
}

async function* reported(parts: AsyncIterable<ExportPart>, count: (entries: number) => void) {
  for await (const part of parts) {
    yield part;
    if ('text' in part) count(part.lines.length);
    for (const { seq, problem } of 'text' in part ? [] : part.statement.problems) {
      printError(visible(`Entry ${seq} ${problem}.`));
      process.exitCode = EXIT.failed;
    }
  }
}

export function exportAll(options: SharedOptions & Period & { format: 'jsonl' | 'csv' | 'calls' }): Promise<void> {
  const { format, from, to } = options;
  return withEvidence(options, (evidence) =>
    withProgress('Entries exported', async (count) => {
      const write = format === 'csv' ? ledgerAsCsv : ledgerAsJsonLines;
      const pieces =
        format === 'calls' ? evidence.calls({ from, to }) : write(reported(evidence.ledger({ from, to }), count));
      for await (const piece of pieces) if (!process.stdout.write(piece)) await once(process.stdout, 'drain');
    }),
  );
}
