import { DeliveryError } from '../../delivery/attempt.js';

/** ntfy's codes for refusals that a short wait does not lift. */
const CAUSES: Record<string, string> = {
  40101: 'it does not accept the login; check `token`',
  40301: 'this login may not use the topic; check `token` and `topic`',
  42904: "the server's limit on topics is reached",
  42905: 'the daily bandwidth is used up',
  42908: 'the daily message quota is used up',
  42909: 'too many logins have failed; check `token`',
};

export function nameRefusal(error: Error & { reply?: string }): never {
  const code = /"code":\s*(\d+)/.exec(error.reply ?? '')?.[1] ?? '';
  throw CAUSES[code] ? new DeliveryError(`${CAUSES[code]} (code ${code})`, { permanent: true }) : error;
}
