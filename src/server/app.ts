import { type Context, Hono } from 'hono';
import { COMMAND_ID_HEADER } from '../protocol/http.js';
import { assertCurrentPage, assertSameOrigin, protectiveHeaders } from './browser.js';
import type { Caller } from './callers.js';
import { name } from './fields.js';
import { mayBeRebound } from './hosts.js';
import { giveWay, jsonBody, parsed } from './input.js';
import { Problem, problemOf } from './problem.js';
import { RateLimit } from './rate-limit.js';
import { addressOf, type RequestLogEntry, requestLog } from './request-log.js';
import type { Exchange, GuardedRoute, Route, Services } from './route.js';

const USUAL_MAX_BYTES = 1024 * 1024;
const NO_BODY = { json: undefined, bytes: 0 };
const BURST_SECONDS = 10;
const FAILURES = { perSecond: 1, burst: 100 };

export interface AppOptions {
  /** Requests a second for each credential. */
  rateLimit: number;
  /** Whether other machines are meant to reach the server, by names that it cannot know. */
  isExposed(): boolean;
  onRequest: ((entry: RequestLogEntry) => unknown) | undefined;
}

function assertAllowed({ roles, bearerOnly, answers }: GuardedRoute, { identity, via }: Caller): void {
  if (!roles.includes(identity.role)) {
    const detail = `This needs the role ${roles.join(' or ')}, and "${identity.name}" has the role ${identity.role}.`;
    throw new Problem('forbidden', detail, { reason: answers ? 'not_authorized' : undefined });
  }
  if (bearerOnly && via === 'browser') throw new Problem('forbidden', 'This needs a bearer token, not a cookie.');
}

type Input = Pick<Exchange<unknown, unknown>, 'context' | 'id' | 'query' | 'body'>;

async function withInput(route: Route, context: Context, handle: (input: Input) => unknown): Promise<unknown> {
  const query = route.query && parsed(route.query, context.req.query(), 'query');
  const { json, bytes } = route.body ? await jsonBody(context.req.raw, route.maxBytes ?? USUAL_MAX_BYTES) : NO_BODY;
  await giveWay(bytes);
  const body = route.body && parsed(route.body, json, 'body');
  await giveWay(bytes);
  const reply = await handle({ context, id: context.req.param('id') ?? '', query, body });
  await giveWay(bytes);
  return reply;
}

/** The routes behind their checks. No route can be reached but through `handle`. */
export function createApp(routes: Route[], services: Services, { rateLimit, isExposed, onRequest }: AppOptions): Hono {
  const { callers, inbox, publicUrl, report } = services;
  const requests = new RateLimit({ perSecond: rateLimit, burst: rateLimit * BURST_SECONDS });
  const failures = new RateLimit(FAILURES);

  function assertKnownHost({ req }: Context): void {
    const { hostname } = new URL(req.url);
    // A page on a rebound name has no token to send.
    const isProgram = req.path === '/healthz' || (isExposed() && req.header('authorization') !== undefined);
    if (isProgram || !mayBeRebound(hostname, publicUrl)) return;
    throw new Problem('unknown_host', `This server does not answer to "${hostname}". Name it with --public-url.`);
  }

  async function handle(route: Route, context: Context): Promise<unknown> {
    context.set('route', { path: route.path, id: context.req.param('id') });
    const changes = route.method === 'POST';
    if (changes && !route.anyOrigin) assertSameOrigin(context, publicUrl);
    if (route.roles === 'anyone') return withInput(route, context, (input) => route.handle({ ...services, ...input }));

    const caller = await callers.of(context);
    context.set('caller', caller);
    requests.spend(caller.credential, 'requests with this token');
    if (changes) assertCurrentPage(context, inbox.build, { required: caller.via === 'browser' });
    assertAllowed(route, caller);
    const key = parsed(name.optional(), context.req.header(COMMAND_ID_HEADER), 'Idempotency-Key');
    // A key that is used again for another request must not get the first one's reply.
    const id = context.req.param('id');
    const commandId = key && id ? `${id} ${key}` : key;
    return withInput(route, context, (input) => route.handle({ ...services, ...caller, commandId, ...input }));
  }

  /** Only failures are counted by address, so that a stranger behind the same proxy locks nobody out. */
  function countFailure(error: unknown, context: Context): never {
    const presented = context.req.method === 'POST' || context.req.header('authorization') !== undefined;
    if (presented && error instanceof Problem && error.code === 'unauthenticated') {
      failures.spend(addressOf(context), 'failed attempts to authenticate');
    }
    throw error;
  }

  const app = new Hono();
  if (onRequest) app.use(requestLog(onRequest, report));
  app.use(protectiveHeaders, async (context, next) => {
    assertKnownHost(context);
    await next();
    if (!context.res.headers.has('cache-control')) context.res.headers.set('cache-control', 'no-store');
  });
  const patternOf = ({ path }: Route) => path.replace('{id}', ':id');
  for (const route of routes) {
    app.on(route.method, patternOf(route), async (context) => {
      const reply = await handle(route, context).catch((error) => countFailure(error, context));
      return reply instanceof Response ? reply : context.json(reply as object);
    });
  }
  for (const route of routes) {
    const allow = routes.flatMap(({ path, method }) => (path === route.path ? method : [])).join(', ');
    app.all(patternOf(route), () => new Problem('wrong_method', `Use ${allow}.`, { headers: { allow } }).response());
  }
  app.get('*', ({ req }, next) => inbox.respond(req.path, req.raw) ?? next());
  app.notFound(() => new Problem('not_found', 'There is no such route. /v1/openapi.json lists them.').response());
  app.onError((error, context) => {
    const problem = problemOf(error, report);
    context.set('problem', problem.code);
    return problem.response();
  });
  return app;
}
