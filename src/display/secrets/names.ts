import { either } from './patterns.js';

/**
 * How sure a name is to hold a secret. `likely` spares numbers, which are counts there (`max_tokens`).
 * `possible` spares all but what looks like a credential (`auth: os-user`).
 */
export type Secrecy = 'certain' | 'likely' | 'possible';

const anyOf = (words: string) => new Set(words.split(/\s+/));

/** Every secret name holds one of these, which is a quick way past the rest. */
export const SECRET_HINT =
  /pass|pw|psk|secret|token|key|auth|cred|cookie|jwt|bearer|sig|sess|otp|pin|cv[vc]|pat|mnemonic/i;

/** A word may also end in one of these. The group captures a plural. */
const SECRET_ENDING =
  /(?:password|passwd|passphrase|passcode|secret|token|(?:api|access|secret|private)key|authorization|cookie|credential)(s?)$/;
const SECRET_WORD = either(
  SECRET_ENDING,
  /^(?:jwt|bearer|otp|totp|cvv|cvc|mnemonic|psk|sshpass|masterauth|authkey)$/,
  /^(?:sessionid|phpsessid|jsessionid)$/,
  /^(?:require|root|bind|store|key|admin|db|user|new|old)(?:pass|pwd?)$/,
);
const KINDS_OF_KEY = anyOf(
  'api access secret private signing encryption master license auth client app account subscription service admin',
);
const HARMLESS_KEYS = anyOf('public idempotency effect primary foreign sort partition cache object s3 issue project');
const DOUBTFUL = anyOf('auth creds sig signature pat pw pwd pass pin');
/** A name that ends so says something about a secret, and does not hold it. */
const DESCRIPTIONS = anyOf(
  `file files filename path paths dir directory url uri endpoint host hostname domain port address account recipient to
  id ids name names arn ref type kind label symbol scope scopes role user username email owner region version format
  count amount limit budget usage used length size max min total price cost balance ttl timeout expiry expires at in
  command cmd helper script program stdin prompt env var field policy method mode provider source jar store
  required enabled add rm`,
);
const SWITCHES = anyOf('no ask with without use show has is require skip max min num total');
/** A literal, which a bundler can leave out of `holdpoint/client`. */
const ACTION = /^(?:action|operation|op|from|target|destination|cwd|args|query|sql|currency)$/;

function wordsOf(name: string): string[] {
  const spaced = name.slice(-100).replace(/([a-z\d])([A-Z])/g, '$1 $2');
  return spaced.toLowerCase().match(/s3|[a-z]+/g) ?? [];
}

/** A flag that acts on stored secrets, as `--delete-secret-keys` does, is followed by their names. */
export const namesTarget = (flag: string) =>
  /^--(?:(?:delete|remove|revoke|edit|list|export)-(?!.*(?:pass|token))|(?:set|update)-secrets$)/.test(flag);

export function secrecyOf(name: string): Secrecy | undefined {
  if (!SECRET_HINT.test(name) || namesTarget(name)) return undefined;
  const words = wordsOf(name);
  const last = words.at(-1) ?? '';
  const before = words.at(-2) ?? '';
  if (DESCRIPTIONS.has(last) || SWITCHES.has(words[0] ?? '') || last === 'nopasswd') return undefined;
  const ending = SECRET_WORD.exec(last);
  if (ending) return ending[1] ? 'likely' : 'certain';
  if (words.some((word, index) => /^keys?$/.test(word) && KINDS_OF_KEY.has(words[index - 1] ?? ''))) return 'certain';
  if (words.some((word) => SECRET_WORD.test(word))) return 'likely';
  if (last === 'key' && /_KEY$/.test(name) && !HARMLESS_KEYS.has(before)) return 'likely';
  if (/^(?:pass|pwd?)$/.test(last) && name !== 'PWD') return before ? 'certain' : 'likely';
  return DOUBTFUL.has(last) ? 'possible' : undefined;
}

/** Whether a field says where, who, what or how much, so that it is shown even inside `credentials`. */
export function describes(name: string): boolean {
  const last = wordsOf(name).at(-1) ?? '';
  return DESCRIPTIONS.has(last) || ACTION.test(last);
}
