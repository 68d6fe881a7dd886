import type { IncomingMessage } from 'node:http';
import { MINUTE, SECOND } from '../../core/duration.js';
import { messageOf, NotExecutedError } from '../../core/errors.js';
import { within } from '../../util/timeout.js';
import type { Challenge, LoginRequest, OAuthSettings } from './flows.js';
import { readLogin, type SavedLogin, withLoginLock } from './saved.js';

/** The official clients give up on a request at 60 seconds. */
const WAIT_MS = 50 * SECOND;
/** After a login that did not help, so that a client that retries does not open a page each time. */
const PAUSE_MS = MINUTE;

const TO_LOG_IN = 'A person can log in with: holdpoint mcp --login --url URL';

/** The gateway's own OAuth login at one server. All its clients share it, and none of them sees the token. */
export class Login {
  readonly #server: URL;
  readonly #settings: OAuthSettings;
  readonly #closing = new AbortController();
  #saved: SavedLogin | undefined;
  #refreshing: Promise<void> | undefined;
  #loggingIn: Promise<SavedLogin> | undefined;
  #pausedUntil = 0;

  constructor(server: URL, settings: OAuthSettings) {
    this.#server = server;
    this.#settings = settings;
    this.#saved = readLogin(server);
  }

  get token(): string | undefined {
    return this.#saved?.tokens.access_token;
  }

  /**
   * Whether the response refused the token `used`, and there is now a better one. A server that has no OAuth gives `false`.
   * With `mayAsk` it opens the browser if need be, and throws if that brings no token in time.
   */
  async renewAfter(response: IncomingMessage, used: string | undefined, mayAsk: boolean, signal: AbortSignal) {
    const { statusCode = 0, headers } = response;
    if (statusCode < 300) this.#pausedUntil = 0;
    if (statusCode !== 401 && statusCode !== 403) return false;
    const flows = await import('./flows.js');
    const challenge = flows.challengeIn(headers['www-authenticate']);
    if (statusCode === 403 && !this.#lacksScope(challenge)) return false;
    if (this.#hasOtherThan(used)) return true;
    const discovery = await flows.discover(this.#server, challenge);
    if (!discovery) return false;

    if (statusCode === 401 && this.#saved) {
      this.#refreshing ??= withLoginLock(this.#server, async () => {
        if (!this.#hasOtherThan(used) && this.#saved) await flows.refresh(this.#server, discovery, this.#saved);
      }).finally(() => {
        this.#refreshing = undefined;
      });
      await this.#refreshing;
    }
    if (this.#hasOtherThan(used)) return true;
    if (!mayAsk) return false;
    const scopes = [this.#saved?.scope, challenge.scope];
    const request = { ...this.#settings, server: this.#server, discovery, scopes, signal: this.#closing.signal };
    await this.#ask(flows.logIn, request, signal);
    return true;
  }

  close(): void {
    this.#closing.abort();
  }

  #lacksScope({ error, scope = '' }: Challenge): boolean {
    const asked = this.#saved?.scope?.split(' ') ?? [];
    return error === 'insufficient_scope' && scope.split(' ').some((each) => each && !asked.includes(each));
  }

  /** Reads the file again, since another request or process may have renewed the login. */
  #hasOtherThan(used: string | undefined): boolean {
    this.#saved = readLogin(this.#server);
    return this.token !== undefined && this.token !== used;
  }

  async #ask(logIn: (request: LoginRequest) => Promise<SavedLogin>, request: LoginRequest, signal: AbortSignal) {
    if (performance.now() < this.#pausedUntil) throw new Error('the last one, under a minute ago, did not work');
    this.#loggingIn ??= logIn(request)
      .then((login) => (this.#saved = login))
      .finally(() => {
        this.#loggingIn = undefined;
        this.#pausedUntil = performance.now() + PAUSE_MS;
      });
    const waited = await within(WAIT_MS, this.#loggingIn, { signal });
    if ('thrown' in waited) throw waited.thrown;
    if ('cut' in waited) throw new Error('it has not been finished in the browser yet');
  }
}

export function loginFailure(server: URL, cause: unknown): NotExecutedError {
  const why = messageOf(cause).replace(/\.$/, '');
  return new NotExecutedError(`The MCP server at ${server.host} needs a login, which failed: ${why}. ${TO_LOG_IN}`);
}
