import { messageOf } from '../../core/errors.js';
import { visible } from '../../display/visible.js';
import { defaultPolicy } from '../../policy/location.js';
import { openPolicy } from '../../policy/open.js';
import { defaultLocation } from '../../store/location.js';
import type { SharedOptions } from '../options.js';
import { EXIT, look, print, printJson } from '../output.js';
import { CHECKS, type Check } from './checks.js';
import { scratchLike } from './scratch-store.js';
import { NotApplicable, Trial } from './trial.js';

const RESULTS = ['passed', 'failed', 'not applicable'] as const;
const TONES = { passed: 'good', failed: 'bad', 'not applicable': 'quiet' } as const;

interface Finding {
  result: (typeof RESULTS)[number];
  reason: string;
}

async function attempt({ run, tries }: Check, trial: Trial): Promise<Finding> {
  try {
    await trial.begin();
    await run(trial);
    await trial.control();
    return { result: 'passed', reason: `tried ${tries}, and the control ran` };
  } catch (error) {
    return { result: error instanceof NotApplicable ? 'not applicable' : 'failed', reason: messageOf(error) };
  } finally {
    await trial.end();
  }
}

export async function selftest(options: SharedOptions): Promise<void> {
  const policy = options.policy ?? defaultPolicy();
  const { mode } = await (await openPolicy(policy, { protect: [] })).current();
  const observing: Finding = { result: 'not applicable', reason: 'the policy is in observe mode, so nothing is held.' };
  const scratch = await scratchLike(options.store ?? defaultLocation());
  const findings: (Finding & { guarantee: string; name: string })[] = [];
  if (!options.json) print(visible(`Trying each guarantee on a scratch ${scratch.kind} store, under ${policy}.`));
  try {
    for (const check of CHECKS) {
      const { id, name } = check;
      const { result, reason } = mode === 'observe' ? observing : await attempt(check, new Trial(id, scratch, policy));
      findings.push({ guarantee: id, name, result, reason });
      if (!options.json)
        print(`${`${id} ${name}`.padEnd(16)}${look().paint(TONES[result], result)}: ${visible(reason)}`);
    }
  } finally {
    await scratch.remove();
  }
  const count = (wanted: Finding['result']) => findings.filter(({ result }) => result === wanted).length;
  if (count('failed') > 0 || count('passed') === 0) process.exitCode = EXIT.failed;
  if (options.json) printJson(findings);
  else print(RESULTS.map((result) => `${count(result)} ${result}`).join(', '));
}
