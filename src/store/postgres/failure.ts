import { type ErrorCode, HoldpointError, messageOf } from '../../core/errors.js';
import { lacksTls } from './tls.js';

/** By SQLSTATE, or by Node's code for a certificate's fault. The first that matches applies. */
const FAILURES: [state: RegExp, code: ErrorCode, condition: string, remedy: string][] = [
  [/^(55P03|57014|40P01)/, 'store_locked', 'is locked by another writer', 'Try again.'],
  [/^(25006|42501)/, 'store_read_only', 'cannot be written', 'Use the primary, as a role that owns the schema.'],
  [/^53100/, 'store_full', 'has no room to grow', "Free some of the database's disk and try again."],
  [/^NO_TLS/, 'invalid_config', 'offers no TLS', 'Turn ssl on in the server, or use sslmode=prefer.'],
  [
    /^ERR_TLS_CERT_ALTNAME/,
    'invalid_config',
    'has a certificate for another name',
    'Use that name in its URL, or sslmode=verify-ca with sslrootcert=FILE.',
  ],
  [
    /^CERT_(HAS_EXPIRED|NOT_YET)/,
    'invalid_config',
    'has a certificate that is out of date',
    'Renew it, or check the clock.',
  ],
  [/^CERT_REVOKED/, 'invalid_config', 'has a certificate that has been revoked', 'Give the server a new one.'],
  [/^ERR_OSSL_/, 'invalid_config', 'has TLS files that cannot be used', 'Check sslcert, sslkey and sslpassword.'],
  [
    /SELF_SIGNED|^UNABLE_TO_(GET_ISSUER|VERIFY)|^CERT_/,
    'invalid_config',
    'has a certificate that no trusted authority signed',
    "Add sslrootcert=FILE to its URL, with the provider's CA certificate in that file. If it names a file already, that file lacks the root of this server's chain.",
  ],
  [/^28000/, 'invalid_config', 'refused the connection', 'Check the user, database and sslmode in its URL.'],
  [/^(28|3D000)/, 'invalid_config', 'refused the connection', 'Check the user, password and database in its URL.'],
  [/^42P07/, 'invalid_config', "holds another program's tables", 'Name another schema, with ?schema=NAME.'],
  [/^(XX00[12]|42P01|42703|3F000)/, 'store_corrupt', 'is damaged', 'Restore it from a backup.'],
  [/^(2[23]|54|P0)/, 'misuse', 'refused a change', 'Nothing was written.'],
];

/** Whatever the driver threw, as an error that names the store, the cause and the remedy. */
export function storeFailure(name: string, cause: unknown): HoldpointError {
  if (cause instanceof HoldpointError) return cause;
  const state = lacksTls(cause) ? 'NO_TLS' : String((cause as { code?: unknown } | undefined)?.code);
  const unreachable = [undefined, 'store_unreachable', 'cannot be reached', 'Check that it is up.'] as const;
  const [, code, condition, remedy] = FAILURES.find(([pattern]) => pattern.test(state)) ?? unreachable;
  return new HoldpointError(code, `The store ${name} ${condition} (${messageOf(cause) || state}). ${remedy}`, {
    cause,
  });
}
