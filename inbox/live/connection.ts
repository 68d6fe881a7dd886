import type { LedgerEvent } from '../../src/core/event.js';
import type { Role } from '../../src/core/token.js';
import { BUILD, Failure, get, post } from '../api.js';
import { Cell } from './cell.js';
import { setClock } from './clock.js';
import { forgetAll, refresh, refreshAll } from './waiting.js';

const RETRY_AFTER = 1500;
const GATHER_FOR = 400;

export interface Me {
  name: string;
  role: Role;
  groups?: string[];
  build: string;
  mode: 'enforce' | 'observe';
  now: number;
}

/** `undefined` until the server has said, and `null` if nobody is signed in. */
export const me = new Cell<Me | null | undefined>(undefined);
export const connection = new Cell<'connecting' | 'live' | 'lost'>('connecting');
export const linkFailure = new Cell<Failure | undefined>(undefined);
/** Changes soon after the ledger grows, so that a page can load again. */
export const revision = new Cell(0);

let stream: EventSource | undefined;
let retry: ReturnType<typeof setTimeout> | undefined;
let isGathering = false;

export const answers = ({ role }: Me) => role === 'reviewer' || role === 'admin';

function revise(): void {
  if (isGathering) return;
  isGathering = true;
  setTimeout(() => {
    isGathering = false;
    revision.set(revision.value + 1);
  }, GATHER_FOR);
}

function disconnect(): void {
  stream?.close();
  clearTimeout(retry);
}

function lose(): void {
  disconnect();
  if (me.value === null) return;
  connection.set('lost');
  retry = setTimeout(connect, RETRY_AFTER);
}

function follow(): void {
  disconnect();
  stream = new EventSource('v1/events');
  stream.onerror = lose;
  // The queue is read only once the stream is open, so nothing can fall between the two.
  stream.onopen = () => {
    connection.set('live');
    refreshAll();
    revise();
  };
  stream.onmessage = ({ data }) => {
    const { type, subject }: LedgerEvent = JSON.parse(data);
    if (subject && /^(call|answer)\./.test(type)) refresh(subject, type === 'call.pending' || type === 'call.unknown');
    revise();
  };
}

async function useUpLink(): Promise<void> {
  const code = new URLSearchParams(location.hash.slice(1)).get('sign-in');
  if (!code) return;
  history.replaceState(null, '', '#/');
  await post('sign-in', { code }).catch((failure) => linkFailure.set(failure));
}

export async function connect(): Promise<void> {
  await useUpLink();
  try {
    const found = await get<Me>('me');
    if (found.build !== BUILD) return location.reload();
    setClock(found.now);
    me.set(found);
    follow();
  } catch (error) {
    if (!(error instanceof Failure)) throw error;
    lose();
  }
}

export function leave(): void {
  disconnect();
  me.set(null);
  forgetAll();
}

addEventListener('unauthenticated', leave);
addEventListener('out-of-step', lose);
addEventListener('hashchange', () => location.hash.startsWith('#sign-in=') && connect());
// A phone that slept may hold a stream that is dead and does not know it.
document.addEventListener('visibilitychange', () => !document.hidden && me.value && connect());
