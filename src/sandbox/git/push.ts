import { writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { text } from 'node:stream/consumers';
import type { RefUpdate } from '../../core/sandbox.js';
import { FLUSH, packet, packets } from './pkt-line.js';
import { ONLY_REMOTE } from './run.js';
import type { Transfer } from './transfer.js';
import { PushedHistory } from './updates.js';

const NONE = '0'.repeat(40);
const CAPABILITIES = 'report-status delete-refs ofs-delta no-thin atomic object-format=sha1';
const UPDATE = /^[0-9a-f]{40} ([0-9a-f]{40}) (refs\/[^\s:*?[\\^~\p{Cc}]+)(?:\0(.*))?$/u;
const MOST_REFS = 1000;

type Wanted = Omit<RefUpdate, 'commits'>;

async function run(transfer: Transfer, gitDirectory: string, args: string[], feed = false) {
  const { git, settings, exchange, cleanError } = transfer;
  const { child, status } = exchange.start(git.program, args, {
    cwd: gitDirectory,
    env: { ...settings.transferEnv(gitDirectory), ...ONLY_REMOTE },
    cleanError,
  });
  if (feed) exchange.stdin.pipe(child.stdin);
  else child.stdin.end();
  return { output: await text(child.stdout), status: await status };
}

/** What the git inside asks for. The old value of each ref is the remote's own word, never the client's. */
async function readRequest({ exchange }: Transfer, refs: Map<string, string>) {
  const request = { wanted: [] as Wanted[], shallow: [] as string[], isAtomic: false };
  for await (const whole of packets(exchange.stdin)) {
    const line = whole.toString('utf8', 4).trimEnd();
    if (line === '') break;
    const [, to, ref, capabilities = ''] = UPDATE.exec(line) ?? [];
    if (/^shallow [0-9a-f]{40}$/.test(line)) request.shallow.push(line.slice('shallow '.length));
    else if (ref) request.wanted.push({ ref, from: refs.get(ref), to: to === NONE ? undefined : to });
    else throw new Error('The push names a ref that cannot be passed on.');
    request.isAtomic ||= capabilities.includes('atomic');
    if (request.wanted.length > MOST_REFS) throw new Error(`One push can change at most ${MOST_REFS} refs.`);
  }
  return request;
}

/** The command that would do the same, which is what rules match and people read. */
function commandFor(remote: string, updates: RefUpdate[]): string[] {
  const forces = updates.some(({ from, to, dropped }) => from && to && dropped !== 0);
  const flags = [...(forces ? ['--force'] : []), ...(updates.some(({ to }) => !to) ? ['--delete'] : [])];
  return ['git', 'push', ...flags, remote, ...updates.map(({ ref }) => ref.replace(/^refs\/heads\/(?![-+])/, ''))];
}

function reportOn(updates: RefUpdate[], porcelain: string, otherwise: string): string {
  const results = porcelain.split('\n').map((line) => line.split('\t'));
  const lines = updates.map(({ ref }) => {
    const [flag = '!', , summary = otherwise] = results.find(([, refs]) => refs?.endsWith(`:${ref}`)) ?? [];
    return flag === '!' ? `ng ${ref} ${summary}` : `ok ${ref}`;
  });
  return ['unpack ok', ...lines].map((line) => packet(`${line}\n`)).join('') + FLUSH;
}

/** Plays the remote to the git inside, reads what it really sends, and pushes exactly that once the gate allows it. */
export async function pushTo(transfer: Transfer): Promise<number> {
  const { git, url, remote, objects, exchange, ask, scratchRepository } = transfer;
  // Until the push is allowed, no git that the command hears from has its objects, which may be links to hidden files.
  const receiver = scratchRepository();

  let listing = '';
  const listed = await ask(['git', 'ls-remote', remote], {}, async () => {
    const { output, status } = await run(transfer, receiver, ['ls-remote', '--refs', '--', url]);
    listing = output;
    return status;
  });
  if (listed !== 0) return listed;
  const refs = new Map(
    [...listing.matchAll(/^([0-9a-f]{40})\t(.+)$/gm)].map(([, id, ref]) => [ref, id] as [string, string]),
  );
  const [first = `${NONE} capabilities^{}`, ...others] = [...refs].map(([ref, id]) => `${id} ${ref}`);
  exchange.stdout.write([`${first}\0${CAPABILITIES}`, ...others].map((line) => packet(`${line}\n`)).join('') + FLUSH);

  const { wanted, shallow, isAtomic } = await readRequest(transfer, refs);
  if (wanted.length === 0) return 0;
  if (wanted.some(({ to }) => to)) {
    const { status } = await run(transfer, receiver, ['index-pack', '--stdin'], true);
    if (status !== 0) return status;
  }
  const gitDirectory = scratchRepository([join(receiver, 'objects'), ...objects]);
  if (shallow.length > 0) writeFileSync(join(gitDirectory, 'shallow'), `${shallow.join('\n')}\n`);
  const history = new PushedHistory(git, gitDirectory, [...refs.values()]);
  const updates = wanted.map((each) => history.describe(each));

  let porcelain: string | undefined;
  await ask(commandFor(remote, updates), { updates, workflows: history.workflows(updates) }, async () => {
    // The leases make it fail if the remote has moved since the person looked.
    const leases = updates.map(({ ref, from = '' }) => `--force-with-lease=${ref}:${from}`);
    const options = ['--porcelain', ...(isAtomic ? ['--atomic'] : [])];
    const refspecs = updates.map(({ ref, to = '' }) => `${to}:${ref}`);
    const { output, status } = await run(transfer, gitDirectory, [
      'push',
      ...options,
      ...leases,
      '--',
      url,
      ...refspecs,
    ]);
    porcelain = output;
    return status;
  });
  exchange.stdout.write(
    reportOn(updates, porcelain ?? '', porcelain === undefined ? 'held by Holdpoint' : 'the push failed'),
  );
  return 0;
}
