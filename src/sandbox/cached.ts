import { createHash } from 'node:crypto';
import { readFileSync, renameSync, writeFileSync } from 'node:fs';
import { ifPresent } from '../util/system-errors.js';

/** The answer that is kept in a hidden file, if it came from the same inputs. Otherwise a new one takes its place. */
export function cached<T>(file: string, inputs: (string | Buffer)[], ask: () => T): T {
  const key = inputs.reduce((digest, input) => digest.update(input), createHash('sha256')).digest('hex');
  const kept = ifPresent(() => readFileSync(file, 'utf8'));
  if (kept?.startsWith(key)) return JSON.parse(kept.slice(key.length));
  const answer = ask();
  try {
    writeFileSync(`${file}.${process.pid}`, key + JSON.stringify(answer), { mode: 0o600 });
    renameSync(`${file}.${process.pid}`, file);
  } catch {
    // As on a full disk. It is asked again next time.
  }
  return answer;
}
