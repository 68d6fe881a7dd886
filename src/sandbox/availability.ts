import { readFileSync, readlinkSync, writeFileSync } from 'node:fs';
import { release } from 'node:os';
import { join } from 'node:path';
import { DAY, MINUTE } from '../core/duration.js';
import { messageOf } from '../core/errors.js';
import { ifPresent } from '../util/system-errors.js';
import { sandboxState, shortHash } from './directories.js';
import { installDirectory } from './installation.js';
import { withLock } from './lock.js';
import { TrustedPrograms } from './programs.js';
import { statOf } from './safe-files.js';

/** How long the self-test's result stands. A sandbox that breaks meanwhile runs nothing. */
const KEEP = { holding: DAY, failing: 5 * MINUTE };

/** One result for each setting in which it could differ, as in a container that shares the home directory. */
function resultFile(): string {
  const bwrap = new TrustedPrograms([]).find('bwrap');
  const namespaces = ['user', 'mnt'].map((kind) => ifPresent(() => readlinkSync(`/proc/self/ns/${kind}`)));
  return join(
    sandboxState('self-tests'),
    shortHash(release(), installDirectory(), bwrap, bwrap && statOf(bwrap)?.ctimeMs, namespaces),
  );
}

function recentResult(file: string): string | undefined {
  const problem = ifPresent(() => readFileSync(file, 'utf8'));
  const age = Date.now() - (statOf(file)?.mtimeMs ?? 0);
  return age >= -MINUTE && age < (problem === 'holds' ? KEEP.holding : KEEP.failing) ? problem || undefined : undefined;
}

/** Why there is no sandbox on this machine, with the fix. `undefined` if the self-test holds. */
export async function whyNoSandbox({ fresh = false } = {}): Promise<string | undefined> {
  const file = resultFile();
  const remembered = () => (fresh ? undefined : recentResult(file));
  async function test(): Promise<string> {
    const { selfTest } = await import('./self-test.js');
    const result = await selfTest().then(() => 'holds', messageOf);
    writeFileSync(file, result);
    return result;
  }
  const result = remembered() ?? (await withLock(`${file}.lock`, () => remembered() ?? test()));
  return result === 'holds' ? undefined : result;
}
