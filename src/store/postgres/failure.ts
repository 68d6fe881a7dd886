import { type ErrorCode, HoldpointError, messageOf } from '../../core/errors.js';

/** By SQLSTATE. The first that matches applies. */
const FAILURES: [state: RegExp, code: ErrorCode, condition: string, remedy: string][] = [
  [/^(55P03|57014|40P01)/, 'store_locked', 'is locked by another writer', 'Try again.'],
  [/^(25006|42501)/, 'store_read_only', 'cannot be written', 'Use the primary, as a role that owns the schema.'],
  [/^53100/, 'store_full', 'has no room to grow', "Free some of the database's disk and try again."],
  [/^(28|3D000)/, 'invalid_config', 'refused the connection', 'Check the user, password and database in its URL.'],
  [/^42P07/, 'invalid_config', "holds another program's tables", 'Name another schema, with ?schema=NAME.'],
  [/^(XX00[12]|42P01|42703|3F000)/, 'store_corrupt', 'is damaged', 'Restore it from a backup.'],
  [/^(2[23]|54|P0)/, 'misuse', 'refused a change', 'Nothing was written.'],
];

/** Whatever the driver threw, as an error that names the store, the cause and the remedy. */
export function storeFailure(name: string, cause: unknown): HoldpointError {
  if (cause instanceof HoldpointError) return cause;
  const state = String((cause as { code?: unknown } | undefined)?.code);
  const unreachable = [undefined, 'store_unreachable', 'cannot be reached', 'Check that it is up.'] as const;
  const [, code, condition, remedy] = FAILURES.find(([pattern]) => pattern.test(state)) ?? unreachable;
  return new HoldpointError(code, `The store ${name} ${condition} (${messageOf(cause) || state}). ${remedy}`, {
    cause,
  });
}
