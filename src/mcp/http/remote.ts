import type { IncomingHttpHeaders, IncomingMessage } from 'node:http';
import { type Message, messageFrom, parseMessage } from '../message.js';
import type { OAuthSettings } from '../oauth/flows.js';
import { Login, loginFailure } from '../oauth/login.js';
import { pingStatus, type Sending, send } from './send.js';
import { secretsIn, TokenMask } from './token-mask.js';

/** Once for a token that has run out, and once more for a scope that the new one lacks. */
const MAX_RENEWALS = 2;

export interface Endpoint {
  url: URL;
  /** Sent with every request, in place of a client's of the same name. */
  headers: IncomingHttpHeaders;
  oauth: OAuthSettings;
}

/** Some servers pass on the 401 or 403 that a tool got while it ran. Their own names their metadata, or meets a ping too. */
async function mayHaveRun(url: URL, sent: Sending, { statusCode, headers }: IncomingMessage): Promise<boolean> {
  const challenge = headers['www-authenticate'] ?? '';
  const isAboutToken = statusCode === 401 || (statusCode === 403 && challenge.includes('insufficient_scope'));
  if (!isAboutToken || /\bresource_metadata=/.test(challenge)) return false;
  return (await pingStatus((ping) => send(url, ping), sent.headers, sent.signal)) !== statusCode;
}

/** Sends requests to a server over HTTP, and logs in for those that bring no credentials of their own. */
export class RemoteServer {
  readonly mask: TokenMask;
  readonly #endpoint: Endpoint;
  readonly #login: Login;

  constructor(endpoint: Endpoint) {
    this.#endpoint = endpoint;
    this.mask = new TokenMask(secretsIn(endpoint.url, endpoint.headers));
    this.#login = new Login(endpoint.url, endpoint.oauth);
  }

  /** A request that was refused for its token has had no effect, so it is sent again with the new one. */
  async send(sending: Sending, { runsTool = false } = {}): Promise<IncomingMessage> {
    const { url } = this.#endpoint;
    const { method, signal } = sending;
    const headers = { ...sending.headers, ...this.#endpoint.headers };
    if (headers.authorization !== undefined || url.username !== '') return send(url, { ...sending, headers });
    for (let renewals = 0; ; renewals++) {
      const { token } = this.#login;
      const bearer = token === undefined ? {} : { authorization: `Bearer ${token}` };
      if (token !== undefined) this.mask.add(token);
      const sent = { ...sending, headers: { ...headers, ...bearer } };
      const response = await send(url, sent);
      if (renewals === MAX_RENEWALS) return response;
      if (runsTool && (await mayHaveRun(url, sent, response))) {
        // A server that guards only its tools may have meant the token, so the next call gets a new one.
        const mayAsk = token === undefined || response.statusCode === 403;
        await this.#login.renewAfter(response, token, mayAsk, signal).catch(() => {});
        return response;
      }
      // Nobody waits on a GET or a DELETE, so neither opens a browser.
      const renewed = await this.#login.renewAfter(response, token, method === 'POST', signal).catch((cause) => {
        response.resume();
        throw loginFailure(url, cause);
      });
      if (!renewed) return response;
      response.resume();
    }
  }

  withoutToken(message: Message): Message {
    const text = this.mask.text(message.text);
    return text === message.text ? message : (parseMessage(text) ?? messageFrom(this.mask.json(message.body)));
  }

  close(): void {
    this.#login.close();
  }
}
