import { DeliveryError } from '../../delivery/attempt.js';

/** ntfy's codes for limits that a short wait does not lift. */
const QUOTAS: Record<string, string> = {
  42904: "the server's limit on topics is reached",
  42905: 'the daily bandwidth is used up',
  42908: 'the daily message quota is used up',
  42909: 'too many logins have failed; check `token`',
};

export function nameQuota(error: Error & { reply?: string }): never {
  const code = /"code":\s*(\d+)/.exec(error.reply ?? '')?.[1] ?? '';
  throw QUOTAS[code] ? new DeliveryError(`${QUOTAS[code]} (code ${code})`, { permanent: true }) : error;
}
