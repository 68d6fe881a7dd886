import { existsSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import type { ConnectionOptions, SecureVersion } from 'node:tls';
import { HoldpointError, messageOf } from '../../core/errors.js';
import { emitWarning } from '../../display/warn.js';
import { homeDirectory } from '../../util/home.js';

/** Weakest first. `no-verify` is the driver's own word for `require` with no root certificate. */
const MODES = ['disable', 'allow', 'prefer', 'no-verify', 'require', 'verify-ca', 'verify-full'];
export const TLS_FILES = ['sslrootcert', 'sslcert', 'sslkey', 'sslcrl'];
const SETTINGS = [
  ...TLS_FILES,
  'ssl',
  'sslmode',
  'sslpassword',
  'requiressl',
  'ssl_min_protocol_version',
  'ssl_max_protocol_version',
  'uselibpqcompat',
];
/** These are left to the driver. It does nothing with `channel_binding`, and none of the others makes a connection safer. */
const PASSED_ON = ['channel_binding', 'sslnegotiation', 'sslsni', 'sslcompression'];

export interface ConnectionPlan {
  connectionString: string;
  ssl: ConnectionOptions | false;
}

function invalid(message: string): never {
  throw new HoldpointError('invalid_config', message);
}

/** Of two with one name, the last counts. */
function settingIn(query: URLSearchParams, name: string): string | undefined {
  return query.getAll(name).at(-1) ?? (process.env[`PG${name.replaceAll('_', '').toUpperCase()}`] || undefined);
}

/** The driver ignores what it does not know, and would connect in the clear, or to a server that was ruled out. */
function refuseUnknown(query: URLSearchParams): void {
  if (settingIn(query, 'gssencmode') === 'require')
    invalid('gssencmode=require is not supported. Use sslmode=verify-full.');
  for (const name of ['require_auth', 'requirepeer']) {
    if (settingIn(query, name))
      invalid(`${name} is not supported. Take it out, and check the server with sslmode=verify-full.`);
  }
  if (!/^(disable|prefer|require)$/.test(settingIn(query, 'channel_binding') || 'prefer'))
    invalid('channel_binding must be disable, prefer or require.');
  for (const [name, value] of query) {
    const isKnown = SETTINGS.includes(name) || PASSED_ON.includes(name);
    const stray = /ssl|tls|binding|require.?auth/i.test(name) && !isKnown ? name : /[?;]ssl\w*(?==)/i.exec(value)?.[0];
    if (stray)
      invalid(
        `"${stray}" in the store's URL is not a TLS setting that Holdpoint knows. Write it as in ?sslmode=verify-full&sslrootcert=FILE.`,
      );
  }
}

/** These are not refused, since a store that was made while the driver ignored them must still open. */
function warnOfIgnored(query: URLSearchParams): void {
  for (const name of ['dbname', 'hostaddr', 'service'].filter((each) => query.get(each)))
    emitWarning(`${name} in the store's URL is ignored. Write it as postgres://USER@HOST:PORT/DATABASE?sslmode=MODE.`);
  if (process.env.PGSERVICE && !settingIn(query, 'sslmode'))
    emitWarning("The file for PGSERVICE is not read. If it asks for TLS, put sslmode in the store's URL.");
}

/** `sslmode`, or else what the driver's own `ssl` and `sslnegotiation` mean to it. */
function namedMode(query: URLSearchParams): string {
  const mode = settingIn(query, 'sslmode');
  if (TLS_FILES.some((name) => query.has(name)) || settingIn(query, 'sslrootcert') === 'system')
    return mode ?? 'verify-full';
  const ssl = query.has('sslmode') ? undefined : query.getAll('ssl').at(-1);
  if (ssl) return ssl === '0' ? 'disable' : ssl === 'no-verify' ? ssl : 'verify-full';
  return mode ?? (query.get('sslnegotiation') === 'direct' ? 'verify-full' : 'allow');
}

/** The weakest mode that the settings beside `sslmode` allow. */
function leastMode(query: URLSearchParams): string {
  // The driver cannot insist on channel binding. A checked certificate keeps out the same attacker.
  if (settingIn(query, 'channel_binding') === 'require') return 'verify-ca';
  return settingIn(query, 'requiressl') === '1' || !/^(0|false|)$/.test(query.getAll('ssl').at(-1) ?? '')
    ? 'no-verify'
    : 'disable';
}

/** The file that a setting names, or else libpq's usual one if that exists. */
function fileIn(query: URLSearchParams, name: string, usual: string): string | undefined {
  const named = settingIn(query, name);
  const path = named || join(homeDirectory(), '.postgresql', usual);
  try {
    const text = named || existsSync(path) ? readFileSync(path, 'utf8') : undefined;
    if (text === '') throw new Error(`${path} is empty`);
    return text;
  } catch (error) {
    invalid(`The store's ${name} cannot be read (${messageOf(error)}).`);
  }
}

function tlsOptions(query: URLSearchParams, mode: string): ConnectionOptions {
  const usesSystemRoots = settingIn(query, 'sslrootcert') === 'system';
  if (usesSystemRoots && mode !== 'verify-full') {
    invalid(
      `sslrootcert=system cannot go with sslmode=${mode}, since anyone can get a public certificate. Use sslmode=verify-full.`,
    );
  }
  const ca = usesSystemRoots || mode === 'no-verify' ? undefined : fileIn(query, 'sslrootcert', 'root.crt');
  if (ca && settingIn(query, 'sslrootcert') && !ca.includes('-----BEGIN'))
    invalid("The store's sslrootcert is not in PEM form. Convert a DER file with: openssl x509 -inform der -in FILE");
  if (ca && process.env.PGSSLCRLDIR) invalid('PGSSLCRLDIR is not supported. Unset it, and name one file with sslcrl.');
  const cert = fileIn(query, 'sslcert', 'postgresql.crt');
  const options = {
    ca,
    cert,
    key: cert && fileIn(query, 'sslkey', 'postgresql.key'),
    passphrase: settingIn(query, 'sslpassword'),
    crl: ca || query.has('sslcrl') ? fileIn(query, 'sslcrl', 'root.crl') : undefined,
    minVersion: (settingIn(query, 'ssl_min_protocol_version') || undefined) as SecureVersion | undefined,
    maxVersion: (settingIn(query, 'ssl_max_protocol_version') || undefined) as SecureVersion | undefined,
  };
  if (mode === 'verify-full') return options;
  if (ca) return { ...options, checkServerIdentity: () => undefined };
  // A public authority's signature proves nothing without the name, so that is checked as well.
  return { ...options, rejectUnauthorized: mode === 'verify-ca' };
}

/** The ways to connect, in the order to try them. The driver reads `sslmode` otherwise than libpq, so it is not shown it. */
export function connectionPlans(connectionString: string): ConnectionPlan[] {
  const [, base = '', parameters = ''] = /^([^?]*)\??(.*)$/s.exec(connectionString) ?? [];
  const query = new URLSearchParams(parameters);
  refuseUnknown(query);
  warnOfIgnored(query);
  const named = namedMode(query);
  if (!MODES.includes(named))
    invalid(`"${named}" is not an sslmode. Use one of ${MODES.filter((mode) => mode !== 'no-verify').join(', ')}.`);
  const least = leastMode(query);
  const mode = MODES.indexOf(named) < MODES.indexOf(least) ? least : named;

  const tls = mode !== 'disable' && tlsOptions(query, mode);
  for (const name of SETTINGS) query.delete(name);
  const plan = (ssl: ConnectionOptions | false) => ({ connectionString: `${base}?${query}`, ssl });
  if (mode === 'allow') return [plan(false), plan(tls)];
  return mode === 'prefer' ? [plan(tls), plan(false)] : [plan(tls)];
}

const causeOf = (error: unknown) => (error as Error).cause as { code?: string } | undefined;

export function lacksTls(cause: unknown): boolean {
  return messageOf(cause).includes('does not support SSL');
}

/** Opens with the first plan, or with the next if the server refused to talk that way. */
export async function openWithAny<T>(plans: ConnectionPlan[], open: (plan: ConnectionPlan) => Promise<T>): Promise<T> {
  const [first, second] = plans as [ConnectionPlan, ConnectionPlan?];
  try {
    return await open(first);
  } catch (error) {
    // Postgres refuses by pg_hba.conf with 28000, and PgBouncer with 08P01.
    const refused = lacksTls(causeOf(error)) || /^(28000|08P01)$/.test(causeOf(error)?.code ?? '');
    if (!second || !refused) throw error;
    return open(second).catch((next) => Promise.reject(lacksTls(causeOf(next)) ? error : next));
  }
}
