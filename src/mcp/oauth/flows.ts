import {
  auth,
  computeScopeUnion,
  discoverOAuthServerInfo,
  extractWWWAuthenticateParams,
  type OAuthClientProvider,
  type OAuthDiscoveryState,
} from '@modelcontextprotocol/client';
import { MINUTE, SECOND } from '../../core/duration.js';
import { log } from '../../display/warn.js';
import { within } from '../../util/timeout.js';
import { isTransient } from '../http/send.js';
import { listenForCallback, openInBrowser } from './browser.js';
import { type SavedLogin, saveLogin } from './saved.js';

const LOGIN_MS = 5 * MINUTE;
const REQUEST_MS = 15 * SECOND;

export interface OAuthSettings {
  /** For an authorization server that does not register clients by itself. */
  clientId?: string;
  clientSecret?: string;
  /** The port of the redirect URI. Default: a free one. */
  callbackPort?: number;
}

export type Challenge = ReturnType<typeof extractWWWAuthenticateParams>;

export function challengeIn(header = ''): Challenge {
  return extractWWWAuthenticateParams(new Response(null, { headers: { 'www-authenticate': header } }));
}

const fetchFn = (url: string | URL, init?: RequestInit) =>
  fetch(url, { ...init, signal: AbortSignal.timeout(REQUEST_MS) });

/** Where the server's users log in, or `undefined` if it names no such place. */
export async function discover(
  server: URL,
  { resourceMetadataUrl }: Challenge,
): Promise<OAuthDiscoveryState | undefined> {
  const found = await discoverOAuthServerInfo(server, { resourceMetadataUrl, fetchFn }).catch((error) => {
    // With no pointer from the server the well-known paths were a guess, and may hold anything.
    if (resourceMetadataUrl) throw error;
  });
  return found?.authorizationServerMetadata ? found : undefined;
}

/** What the SDK keeps between the steps of one attempt. It is saved only if the attempt succeeds. */
function attempt(discovery: OAuthDiscoveryState, redirectUrl: string, held: Partial<SavedLogin>, state?: string) {
  const result: Partial<SavedLogin> & { page?: URL; verifier?: string } = { ...held };
  const provider: OAuthClientProvider = {
    redirectUrl,
    clientMetadata: {
      client_name: 'Holdpoint',
      redirect_uris: [redirectUrl],
      grant_types: ['authorization_code', 'refresh_token'],
      response_types: ['code'],
      token_endpoint_auth_method: 'none',
    },
    state: () => state ?? '',
    discoveryState: () => discovery,
    saveDiscoveryState() {},
    clientInformation: () => result.client,
    saveClientInformation: (client) => void Object.assign(result, { client }),
    tokens: () => result.tokens,
    saveTokens: (tokens) => void Object.assign(result, { tokens }),
    codeVerifier: () => result.verifier as string,
    saveCodeVerifier: (verifier) => void Object.assign(result, { verifier }),
    redirectToAuthorization: (page) => void Object.assign(result, { page }),
  };
  return { provider, result };
}

function keep(server: URL, { client, tokens }: Partial<SavedLogin>, scope: string | undefined): SavedLogin {
  const login = { client, tokens, scope } as SavedLogin;
  saveLogin(server, login);
  return login;
}

/** A login with new tokens, unless its refresh token is absent or refused. Throws in an outage, which no browser would mend. */
export async function refresh(server: URL, discovery: OAuthDiscoveryState, saved: SavedLogin) {
  if (!saved.tokens.refresh_token) return undefined;
  const { provider, result } = attempt(discovery, 'http://127.0.0.1/callback', saved);
  let isAway = false;
  // The SDK answers any failure with a new login.
  async function watchedFetch(url: string | URL, init?: RequestInit) {
    isAway = true;
    const response = await fetchFn(url, init);
    isAway = isTransient(response.status);
    return response;
  }
  const outcome = await auth(provider, { serverUrl: server, fetchFn: watchedFetch }).catch(() => undefined);
  if (outcome === 'AUTHORIZED') return keep(server, result, saved.scope);
  if (isAway) throw new Error('its authorization server is not answering, so try again later');
  return undefined;
}

export interface LoginRequest extends OAuthSettings {
  server: URL;
  discovery: OAuthDiscoveryState;
  scopes: (string | undefined)[];
  signal: AbortSignal;
}

/** The authorization code flow, with PKCE. The client is registered anew each time, since its redirect URI's port differs. */
export async function logIn(request: LoginRequest): Promise<SavedLogin> {
  const { server, discovery, clientId, clientSecret, signal } = request;
  if (!clientId && !discovery.authorizationServerMetadata?.registration_endpoint) {
    throw new Error('it does not register clients by itself, so register one there and give --oauth-client ID');
  }
  const callback = await listenForCallback(request.callbackPort);
  try {
    const client = clientId ? { client_id: clientId, client_secret: clientSecret } : undefined;
    const { provider, result } = attempt(discovery, callback.url, { client }, callback.state);
    const options = { serverUrl: server, scope: computeScopeUnion(...request.scopes), fetchFn };
    await auth(provider, options);
    const page = result.page as URL;
    openInBrowser(page);
    log(`${server.host} needs a login. If no browser opens, go to ${page.href}`);

    const waited = await within(LOGIN_MS, callback.returned, { signal });
    if (!('value' in waited)) throw new Error('nobody finished it in the browser');
    const { code, iss, error = 'no code' } = Object.fromEntries(waited.value);
    if (!code) throw new Error(`it was refused with ${JSON.stringify(error.slice(0, 80))}`);
    await auth(provider, { ...options, authorizationCode: code, iss });
    return keep(server, result, page.searchParams.get('scope') ?? undefined);
  } finally {
    callback.close();
  }
}
