import { randomBytes } from 'node:crypto';
import { inject, onTestFinished, vi } from 'vitest';

/** The run's Postgres, unless the machine has none. */
export const postgresUrl: string | undefined = inject('postgres');

/** The URL of a new, empty store. Its key is in `HOLDPOINT_KEY` until the test ends. */
export function postgresStore(server = postgresUrl): string {
  vi.stubEnv('HOLDPOINT_KEY', 'a key for tests, 32 characters or more');
  onTestFinished(() => void vi.unstubAllEnvs());
  return `${server}?schema=test_${randomBytes(6).toString('hex')}`;
}
