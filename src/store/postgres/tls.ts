import { existsSync, readFileSync } from 'node:fs';
import { homedir } from 'node:os';
import { join } from 'node:path';
import type { ConnectionOptions } from 'node:tls';
import { HoldpointError, messageOf } from '../../core/errors.js';

/** `no-verify` is the driver's own word for `require` with no root certificate. */
const MODES = ['disable', 'allow', 'prefer', 'require', 'verify-ca', 'verify-full', 'no-verify'];
const FILES = ['sslrootcert', 'sslcert', 'sslkey'];

export interface ConnectionPlan {
  connectionString: string;
  ssl?: ConnectionOptions | false;
}

function invalid(message: string): never {
  throw new HoldpointError('invalid_config', message);
}

function settingIn(query: URLSearchParams, name: string): string | undefined {
  return query.get(name) || process.env[`PG${name.toUpperCase()}`] || undefined;
}

/** The file that a setting names, or else libpq's usual one if that exists. */
function fileIn(query: URLSearchParams, name: string, usual: string): string | undefined {
  const named = settingIn(query, name);
  const path = named ?? join(homedir(), '.postgresql', usual);
  try {
    return named || existsSync(path) ? readFileSync(path, 'utf8') : undefined;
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
  const cert = fileIn(query, 'sslcert', 'postgresql.crt');
  const options = { ca, cert, key: cert && fileIn(query, 'sslkey', 'postgresql.key') };
  if (mode === 'verify-full') return options;
  if (ca) return { ...options, checkServerIdentity: () => undefined };
  // A public authority's signature proves nothing without the name, so that is checked as well.
  return { ...options, rejectUnauthorized: mode === 'verify-ca' };
}

/** The ways to connect, in the order to try them. The driver reads `sslmode` otherwise than libpq, so it is not shown it. */
export function connectionPlans(connectionString: string): ConnectionPlan[] {
  const [, base = '', parameters = ''] = /^([^?]*)\??(.*)$/s.exec(connectionString) ?? [];
  const query = new URLSearchParams(parameters);
  const namesFile = FILES.some((name) => query.has(name)) || settingIn(query, 'sslrootcert') === 'system';
  if (!query.has('sslmode') && !namesFile && (query.has('ssl') || query.has('sslnegotiation'))) {
    return [{ connectionString }];
  }
  const mode = settingIn(query, 'sslmode') ?? (namesFile ? 'verify-full' : 'allow');
  if (!MODES.includes(mode)) invalid(`"${mode}" is not an sslmode. Use one of ${MODES.slice(0, -1).join(', ')}.`);

  const tls = mode !== 'disable' && tlsOptions(query, mode);
  for (const name of [...FILES, 'ssl', 'sslmode', 'uselibpqcompat']) query.delete(name);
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
