import { createHash } from 'node:crypto';
import { readFileSync, renameSync, writeFileSync } from 'node:fs';
import { ifPresent } from '../util/system-errors.js';

/** The answer that is kept in a hidden file, if it came from the same inputs. Otherwise a new one takes its place. */
export function cached<T>(file: string, inputs: (string | Buffer)[], ask: () => T): T {
  const digest = createHash('sha256');
  // With their lengths, or a command could move bytes from one input to the next.
  for (const input of inputs) digest.update(`${Buffer.byteLength(input)} `).update(input);
  const key = digest.digest('hex');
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
