import { existsSync } from 'node:fs';
import { delimiter, join } from 'node:path';

/**
 * The path of a program that tests need. If the machine lacks it, this says so loudly and
 * returns `undefined` for `test.skipIf`. In CI it throws instead.
 */
export function needs(names: string | string[], install: string, directories: string[] = []): string | undefined {
  const found = [...directories, ...(process.env.PATH ?? '').split(delimiter)]
    .flatMap((directory) => [names].flat().map((name) => join(directory, name)))
    .find((path) => existsSync(path));
  if (found) return found;
  const message = `${[names].flat()[0]} is not installed. Install it with: ${install}`;
  if (process.env.CI) throw new Error(message);
  process.stderr.write(`\nSKIPPING TESTS: ${message}\n\n`);
  return undefined;
}
