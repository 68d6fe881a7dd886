import { setMaxListeners } from 'node:events';
import type { IncomingMessage, ServerResponse } from 'node:http';
import { getRequestListener } from '@hono/node-server';
import { refuseMisspelt } from '../client/checks.js';
import { consultant, type ModelReviewer } from '../client/model-reviewer.js';
import { asBase, httpUrlIn } from '../config/url.js';
import { SYSTEM } from '../core/actor.js';
import { HOUR } from '../core/duration.js';
import { HoldpointError, messageOf } from '../core/errors.js';
import type { Store } from '../core/store.js';
import type { TokenDesk, TokenRequest } from '../core/token.js';
import type { DurableChannel } from '../delivery/channel.js';
import { ChannelWorkers } from '../delivery/channel-workers.js';
import { log } from '../display/warn.js';
import { openLocalQueue } from '../engine/open.js';
import { threads } from '../engine/threads/pool.js';
import { Tokens } from '../engine/tokens.js';
import type { PolicyDocument } from '../policy/document.js';
import { isLoopback, SERVER_PORT } from '../util/loopback.js';
import { createApp } from './app.js';
import { Callers } from './callers.js';
import type { JwtOptions, OidcOptions } from './identity/settings.js';
import { loadInbox } from './inbox.js';
import { parsed } from './input.js';
import { type Listening, listen } from './listen.js';
import { Metrics } from './metrics/metrics.js';
import type { RequestLogEntry } from './request-log.js';
import { reviews } from './reviews.js';
import { ROUTES } from './routes/index.js';
import { keepSweeping } from './sweeping.js';
import { tokenApi, tokenRequest } from './token-api.js';

const DEFAULT_RATE_LIMIT = 2000;
const LINK_LIFETIME = HOUR;

export interface ServerOptions {
  /** As for `createGate`, but not another server. */
  store?: string | Store;
  /** The rules for every agent that uses this server. */
  policy?: string | PolicyDocument;
  /** Where people reach it, with the prefix that it is mounted under. Needed for any name but `localhost`. */
  publicUrl?: string;
  jwt?: JwtOptions;
  oidc?: OidcOptions;
  /** Where the requests of every namespace are delivered. One that none can deliver waits in the inbox. */
  channels?: DurableChannel[];
  /** Advises on each request that an agent makes through this server. */
  modelReviewer?: ModelReviewer;
  /** Requests a second for each token, with bursts of ten seconds' worth. Default: 2,000. */
  rateLimit?: number;
  /** Told of the server's own failures. Default: standard error. */
  onError?(error: unknown): void;
  /** Told of each HTTP request, for a log. */
  onRequest?(entry: RequestLogEntry): void;
}

export interface Server {
  /** The API and the inbox, for a host that has taken its own prefix off the path. */
  fetch(request: Request): Promise<Response>;
  /** The same, for `node:http` and Express. */
  listener(request: IncomingMessage, response: ServerResponse): void;
  /** Listens by itself, by default on loopback, and returns its URL. */
  listen(options?: { port?: number; host?: string }): Promise<string>;
  readonly tokens: TokenDesk;
  /** A link that signs one browser in, within the hour. The role is `reviewer` unless another is given. */
  signInLink(
    person: Omit<TokenRequest, 'role' | 'replaces'> & { role?: 'reviewer' | 'auditor' | 'admin' },
  ): Promise<string>;
  close(): Promise<void>;
}

function publicUrlOf(text: string): URL {
  const url = httpUrlIn(text);
  if (url) return asBase(url);
  throw new HoldpointError('misuse', `The public URL must begin with https:// or http://, and "${text}" does not.`);
}

export async function createServer(options: ServerOptions = {}): Promise<Server> {
  refuseMisspelt(options, ['store', 'policy', 'channels']);
  const { rateLimit = DEFAULT_RATE_LIMIT, onError: report = (error) => log(messageOf(error)) } = options;
  if (!(rateLimit >= 1)) throw new HoldpointError('misuse', 'The rate limit must be at least 1 request a second.');
  const publicUrl = options.publicUrl === undefined ? undefined : publicUrlOf(options.publicUrl);
  const checkJwt = options.jwt && (await import('./identity/jwt.js')).jwtChecker(options.jwt);
  const provider = options.oidc && new (await import('./identity/provider.js')).Provider(options.oidc, report);
  const consult = options.modelReviewer && consultant(options.modelReviewer);
  const inbox = await loadInbox(provider ? 'oidc' : 'token');
  const queue = await openLocalQueue(options.store, { source: options.policy }, threads());
  const { channels = [] } = options;
  const delivery = { namespace: undefined, inbox: publicUrl?.href, alwaysListen: true };
  const opening =
    channels.length > 0
      ? ChannelWorkers.open(queue, channels, { ...delivery, report: (problem) => report(new Error(problem)) })
      : undefined;
  const workers = await opening?.catch((error) => queue.close().then(() => Promise.reject(error)));

  const tokens = new Tokens(queue);
  // Cookies ignore ports, so two servers on one host would otherwise sign each other's people out.
  const callers = new Callers(tokens, `holdpoint_${queue.hash('cookie', '').slice(0, 8)}`, checkJwt);
  const shutdown = new AbortController();
  setMaxListeners(0, shutdown.signal);
  const listenings: Listening[] = [];
  let exposed = publicUrl !== undefined;
  let closed: Promise<void> | undefined;

  const metrics = new Metrics(queue, await queue.ask('head', null), workers);
  const review = reviews(queue, consult, shutdown.signal);
  const services = {
    channels,
    queue,
    tokens,
    callers,
    provider,
    inbox,
    metrics,
    review,
    publicUrl,
    closing: shutdown.signal,
    report,
  };
  const app = createApp(ROUTES, services, { rateLimit, isExposed: () => exposed, onRequest: options.onRequest });
  const listener = getRequestListener(app.fetch, { overrideGlobalObjects: false });
  keepSweeping(queue, report, shutdown.signal);

  return {
    fetch: async (request) => app.fetch(request),
    listener,
    tokens: tokenApi(queue, SYSTEM),

    async listen({ port = SERVER_PORT, host = '127.0.0.1' } = {}) {
      const listening = await listen(listener, port, host);
      listenings.push(listening);
      exposed ||= !isLoopback(host);
      return listening.url;
    },

    async signInLink({ role = 'reviewer', ...person }) {
      const base = publicUrl?.href ?? listenings[0]?.url;
      if (base === undefined) throw new HoldpointError('misuse', 'A link needs `publicUrl`, or `listen()` first.');
      const { expires: lifetime = LINK_LIFETIME, ...identity } = parsed(tokenRequest, { ...person, role }, 'link');
      if (identity.role === 'agent') throw new HoldpointError('misuse', 'An agent cannot sign in.');
      const { secret } = await tokens.create({ ...identity, kind: 'link', lifetime }, SYSTEM);
      return new URL(`#sign-in=${secret}`, base).href;
    },

    close() {
      shutdown.abort();
      closed ??= Promise.all(listenings.map((listening) => listening.close()))
        .then(() => workers?.close())
        .then(() => queue.close());
      return closed;
    },
  };
}
