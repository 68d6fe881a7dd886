import { existsSync } from 'node:fs';
import { secretFromEnvironment } from '../../config/secrets.js';
import { HoldpointError } from '../../core/errors.js';
import { TLS_FILES } from './tls.js';

export interface Address {
  connectionString: string;
  /** Safe to put in SQL between double quotes. */
  schema: string;
  /** Names the store in messages, without its password. */
  name: string;
}

export function isPostgresUrl(location: string): boolean {
  return /^\s*postgres(ql)?:\/\//i.test(location);
}

/**
 * To libpq a `+` is itself, and to the driver a space. URLs that were written for the driver must still open, so a
 * file's name is taken as written only if that file exists.
 */
function queryOf(parameters: string): URLSearchParams {
  const query = new URLSearchParams(parameters);
  const asWritten = new Map(new URLSearchParams(parameters.replaceAll('+', '%2B')));
  for (const [name, value] of asWritten) {
    if (name === 'sslpassword' || (TLS_FILES.includes(name) && existsSync(value))) query.set(name, value);
  }
  return query;
}

/** Reads a `postgres://` URL. Its `schema` parameter is Holdpoint's, and the rest is the driver's. */
export function addressOf(location: string): Address {
  // The driver takes `user@/database`, for a socket, which is not a URL.
  if (!URL.canParse(location.replace('@/', '@socket/'))) {
    throw new HoldpointError(
      'invalid_config',
      "The store's postgres:// URL cannot be read. It takes one host, and / ? # in a password are written %2F %3F %23.",
    );
  }
  const [, base = '', parameters = ''] = /^([^?]*)\??(.*)$/s.exec(location.trim()) ?? [];
  const query = queryOf(parameters);
  const schema = query.get('schema') ?? 'holdpoint';
  if (!/^(?!pg_)[a-z_][a-z0-9_]{0,62}$/.test(schema)) {
    throw new HoldpointError(
      'invalid_config',
      `"${schema}" cannot be a store's schema. Use at most 63 lower-case letters, digits and underscores, and do not begin with pg_.`,
    );
  }
  query.delete('schema');
  // The driver reads PGPASSWORD by itself.
  if (process.env.PGPASSWORD_FILE) query.set('password', secretFromEnvironment('PGPASSWORD') ?? '');
  const place = base.replace(/^[^/]*\/\/(.*@)?/s, '');
  // With no bare `+` left, the string means the same if it is read again.
  const connectionString = `${base}?${String(query).replaceAll('+', '%20')}`;
  return { connectionString, schema, name: `postgres://${place} (schema ${schema})` };
}
