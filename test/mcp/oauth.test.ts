import { randomUUID } from 'node:crypto';
import { existsSync, readdirSync, readFileSync, statSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { setTimeout } from 'node:timers/promises';
import { DemoInMemoryAuthProvider } from '@modelcontextprotocol/sdk/examples/server/demoInMemoryOAuthProvider.js';
import { InvalidGrantError, InvalidTokenError } from '@modelcontextprotocol/sdk/server/auth/errors.js';
import { requireBearerAuth } from '@modelcontextprotocol/sdk/server/auth/middleware/bearerAuth.js';
import {
  createOAuthMetadata,
  getOAuthProtectedResourceMetadataUrl,
  mcpAuthMetadataRouter,
  mcpAuthRouter,
} from '@modelcontextprotocol/sdk/server/auth/router.js';
import { expect, onTestFinished, test, vi } from 'vitest';
import { holdpoint } from '../support/cli.js';
import { freePort } from '../support/postgres-server.js';
import { scratch } from '../support/scratch.js';
import { listeningApp, sessionServer } from './sdk-server.js';
import { connect, listening, setUp, textOf } from './support.js';

/** The SDK's example provider, with refresh tokens that work once. */
class Provider extends DemoInMemoryAuthProvider {
  refreshTokens = new Map();

  async exchangeAuthorizationCode(...args) {
    const tokens = await super.exchangeAuthorizationCode(...args);
    return { ...tokens, ...this.#issue(this.tokens.get(tokens.access_token)) };
  }

  async exchangeRefreshToken(_client, token, _scopes, resource) {
    const grant = this.refreshTokens.get(token);
    if (!this.refreshTokens.delete(token) || !this.validateResource(resource)) throw new InvalidGrantError('Spent');
    return this.#issue(grant);
  }

  verifyAccessToken(token) {
    return super.verifyAccessToken(token).catch(() => Promise.reject(new InvalidTokenError('Expired')));
  }

  #issue(grant) {
    const [access_token, refresh_token] = [randomUUID(), randomUUID()];
    this.tokens.set(access_token, grant);
    this.refreshTokens.set(refresh_token, grant);
    return { access_token, refresh_token, token_type: 'bearer' };
  }
}

/** A server behind the SDK's authorization server, which gives tokens only for that server's own URL. */
async function protectedServer() {
  const [server, { app, origin }, directory] = [await sessionServer(), await listeningApp(), scratch()];
  const resourceServerUrl = new URL(server.url);
  const provider = new Provider((resource) => resource?.href === server.url);
  const options = { provider, issuerUrl: new URL(origin) };
  const oauthMetadata = createOAuthMetadata(options);
  app.use(mcpAuthRouter(options));
  server.app.use(mcpAuthMetadataRouter({ oauthMetadata, resourceServerUrl, scopesSupported: ['read'] }));
  const demand = (...requiredScopes: string[]) => {
    const resourceMetadataUrl = getOAuthProtectedResourceMetadataUrl(resourceServerUrl);
    server.guard = requireBearerAuth({ verifier: provider, requiredScopes, resourceMetadataUrl });
  };
  demand();

  const [browser, opened] = ['browser', 'opened'].map((name) => join(directory, name));
  writeFileSync(browser, `#!/bin/sh\necho "$1" >> ${opened}\n`, { mode: 0o755 });
  vi.stubEnv('BROWSER', browser);
  vi.stubEnv('XDG_STATE_HOME', directory);
  onTestFinished(() => void vi.unstubAllEnvs());
  const pages = () => (existsSync(opened) ? readFileSync(opened, 'utf8').split('\n').slice(0, -1) : []);
  let seen = 0;
  async function nextPage() {
    await expect.poll(() => pages().length).toBeGreaterThan(seen);
    return new URL(pages()[seen++]);
  }
  const logins = join(directory, 'holdpoint/mcp-logins');
  return { server, provider, demand, pages, nextPage, logins, consent: async () => fetch(await nextPage()) };
}

test('for a client on stdio the gateway logs in, refreshes, asks for more scope, and remembers', async () => {
  const { gateway, gate, held } = await setUp();
  const { server, provider, demand, pages, consent, logins } = await protectedServer();
  const command = gateway(['--url', server.url]);
  const [{ client, call }] = await Promise.all([connect('v1', command), consent()]);
  async function pay(meanwhile: () => unknown) {
    const paying = call('pay');
    const [{ id }] = await held();
    const done = meanwhile();
    await gate.approve(id, { by: 'ada' });
    await done;
    return textOf(await paying);
  }
  expect(await pay(() => provider.tokens.clear())).toBe('paid 1');
  provider.tokens.clear();
  await Promise.all([client.ping(), client.ping(), client.ping()]);
  expect(pages()).toHaveLength(1);

  expect(await pay(() => Promise.all([demand('write'), consent()]))).toBe('paid 2');
  expect(new URL(pages()[1]).searchParams.get('scope')).toBe('read write');
  const revoke = () => [provider.tokens.clear(), provider.refreshTokens.clear()];
  expect(await pay(() => Promise.all([revoke(), consent()]))).toBe('paid 3');

  // Two gateways find the token expired at once, and the first's refresh is slow.
  const other = await connect('v2 negotiating', command);
  provider.tokens.clear();
  await other.client.listTools();
  await client.ping();
  const exchange = provider.exchangeRefreshToken.bind(provider);
  const refreshes = vi
    .spyOn(provider, 'exchangeRefreshToken')
    .mockImplementation((...args) => setTimeout(300, exchange(...args)));
  provider.tokens.clear();
  await Promise.all([client.ping(), other.client.listTools()]);
  expect(refreshes).toHaveBeenCalledTimes(1);
  expect([pages().length, server.runs]).toEqual([3, 3]);
  expect(readdirSync(logins).map((file) => statSync(join(logins, file)).mode & 0o777)).toEqual([0o600]);
});

test('through --listen the official clients share one login, and one with a token of its own keeps that', async () => {
  const { gateway, gate } = await setUp({ default: 'allow' });
  const { server, pages, consent } = await protectedServer();
  const url = await listening(gateway(['--url', server.url], '--listen', '0'));
  const [first, second] = await Promise.all([connect('v1', url), connect('v2 negotiating', url), consent()]);
  expect([textOf(await first.call('pay')), textOf(await second.call('pay'))]).toEqual(['paid 1', 'paid 2']);
  server.during = ({ requestInfo }) => Promise.reject(new Error(`Bad: ${requestInfo.headers.authorization.slice(7)}`));
  expect(textOf(await first.call('pay'))).toBe('Bad: [token]');
  expect(JSON.stringify(await gate.calls())).toContain('Bad: [token]');
  await first.transport.terminateSession();
  await expect(connect('v1', url, { headers: { authorization: 'Bearer mine' } })).rejects.toMatchObject({ code: 401 });
  expect(pages()).toHaveLength(1);
});

test("a tool's own 401 or 403 is not sent again, no form of a token shows, and an outage opens no browser", async () => {
  const { gateway } = await setUp({ default: 'allow' });
  const { server, provider, pages, consent } = await protectedServer();
  const url = await listening(gateway(['--url', server.url], '--listen', '0'));
  const [{ call, transport }] = await Promise.all([connect('v1', url), consent()]);
  const bearer = server.guard;
  const tokens: string[] = [];
  let refuse = (response) => response.status(401).end();
  server.guard = (request, response, next) =>
    bearer(request, response, () => {
      if (request.body?.method !== 'tools/call') return next();
      tokens.push(request.auth.token);
      refuse(response);
    });
  await expect(call('pay')).rejects.toThrow('401');
  expect(tokens).toHaveLength(1);
  refuse = (response) =>
    response.status(403).set('www-authenticate', 'Bearer error="insufficient_scope", scope="x"').end();
  await Promise.all([expect(call('pay')).rejects.toMatchObject({ code: 403 }), consent()]);
  expect(tokens).toHaveLength(2);

  // A challenge with no pointer to the metadata is still the server's own, if it meets every request.
  server.guard = requireBearerAuth({ verifier: provider });
  provider.tokens.clear();
  expect(textOf(await call('pay'))).toBe('paid 1');

  const [old] = tokens;
  const quoted = ['-', '\\u002D', '\\\\u002d', '%2d'].map((dash) => old.replaceAll('-', dash)).join(' ');
  server.guard = async (_, response) => {
    response.status(403).set('www-authenticate', `Bearer error_description="${old}"`);
    response.write(`{"error":{"code":1,"message":"${quoted.slice(0, 9)}`);
    response.end(await setTimeout(10, `${quoted.slice(9)}"}}`));
  };
  const headers = { 'mcp-session-id': transport.sessionId, 'content-type': 'application/json' };
  for (const init of [{ method: 'GET' }, { method: 'POST', body: '{"jsonrpc":"2.0","id":0,"method":"ping"}' }]) {
    const response = await fetch(url, { ...init, headers });
    expect([response.headers.get('www-authenticate'), (await response.json()).error.message]).toEqual([
      'Bearer error_description="[token]"',
      '[token] [token] [token] [token]',
    ]);
  }

  server.guard = bearer;
  provider.tokens.clear();
  const outage = vi.spyOn(provider, 'exchangeRefreshToken').mockRejectedValue(new Error('Its database is away.'));
  expect(textOf(await call('pay'))).toContain('authorization server is not answering');
  outage.mockRestore();
  expect([textOf(await call('pay')), pages().length]).toEqual(['paid 2', 2]);
});

test('a login that is refused sends nothing, says what to do, and is not asked for again at once', async () => {
  const { gateway } = await setUp();
  const { server, pages, nextPage } = await protectedServer();
  const url = await listening(gateway(['--url', server.url], '--listen', '0'));
  const refused = expect(connect('v1', url)).rejects.toThrow(/access_denied.*holdpoint mcp --login/);
  const { redirect_uri, state } = Object.fromEntries((await nextPage()).searchParams);
  expect((await fetch(`${redirect_uri}?code=forged&state=other`)).status).toBe(400);
  await fetch(`${redirect_uri}?error=access_denied&state=${state}`);
  await refused;
  await expect(connect('v1', url)).rejects.toThrow('under a minute ago');
  expect([pages().length, server.methods]).toEqual([1, []]);
});

test('--login works ahead of any client, also as a registered client, and --logout forgets it', async () => {
  const { gateway } = await setUp();
  const { server, provider, pages, consent, logins } = await protectedServer();
  const port = String(await freePort());
  const redirect_uris = [`http://127.0.0.1:${port}/callback`];
  await provider.clientsStore.registerClient({ client_id: 'ours', client_secret: 'hush', redirect_uris });
  const flags = ['mcp', '--url', server.url, '--oauth-client', 'ours', '--oauth-port', port];
  const [login] = await Promise.all([
    holdpoint([...flags, '--login'], { env: { HOLDPOINT_OAUTH_SECRET: 'hush' } }),
    consent(),
  ]);
  expect(login).toMatchObject({ code: 0, stdout: expect.stringContaining('Logged in') });
  provider.tokens.clear();
  await connect('v1', gateway(['--url', server.url]));
  expect([pages().length, provider.clientsStore.clients.size]).toEqual([1, 1]);
  expect((await holdpoint([...flags, '--logout'])).stdout).toContain('Forgot');
  expect(readdirSync(logins)).toEqual([]);
});
