import { secretFromEnvironment } from '../../config/secrets.js';
import { HoldpointError } from '../../core/errors.js';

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
  const query = new URLSearchParams(parameters);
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
  return { connectionString: `${base}?${query}`, schema, name: `postgres://${place} (schema ${schema})` };
}
