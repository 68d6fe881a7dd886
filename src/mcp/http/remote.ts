import type { IncomingHttpHeaders, IncomingMessage } from 'node:http';
import { type Message, parseMessage } from '../message.js';
import type { OAuthSettings } from '../oauth/flows.js';
import { Login, loginFailure } from '../oauth/login.js';
import { type Sending, send } from './send.js';

/** Once for a token that has run out, and once more for a scope that the new one lacks. */
const MAX_RENEWALS = 2;

/** A shorter one could be an ordinary part of a message. */
const SHORTEST_MASKED_TOKEN = 16;

export interface Endpoint {
  url: URL;
  /** Sent with every request, in place of a client's of the same name. */
  headers: IncomingHttpHeaders;
  oauth: OAuthSettings;
}

/** Sends requests to a server over HTTP, and logs in for those that bring no credentials of their own. */
export class RemoteServer {
  readonly #endpoint: Endpoint;
  readonly #login: Login;

  constructor(endpoint: Endpoint) {
    this.#endpoint = endpoint;
    this.#login = new Login(endpoint.url, endpoint.oauth);
  }

  /** A request that was refused for its token has had no effect, so it is sent again with the new one. */
  async send(sending: Sending): Promise<IncomingMessage> {
    const { url } = this.#endpoint;
    const { method, signal } = sending;
    const headers = { ...sending.headers, ...this.#endpoint.headers };
    if (headers.authorization !== undefined || url.username !== '') return send(url, { ...sending, headers });
    for (let renewals = 0; ; renewals++) {
      const { token } = this.#login;
      const bearer = token === undefined ? {} : { authorization: `Bearer ${token}` };
      const response = await send(url, { ...sending, headers: { ...headers, ...bearer } });
      if (renewals === MAX_RENEWALS) return response;
      // Nobody waits on a GET or a DELETE, so neither opens a browser.
      const renewed = await this.#login.renewAfter(response, token, method === 'POST', signal).catch((cause) => {
        response.resume();
        throw loginFailure(url, cause);
      });
      if (!renewed) return response;
      response.resume();
    }
  }

  /** A server may quote the token, as in an error, and a client that had it could go around the gateway. */
  withoutToken(message: Message): Message {
    const { token = '' } = this.#login;
    if (token.length < SHORTEST_MASKED_TOKEN || !message.text.includes(token)) return message;
    return parseMessage(message.text.replaceAll(token, '[token]')) ?? message;
  }

  close(): void {
    this.#login.close();
  }
}
