import { visible } from '../../display/visible.js';
import { counted } from '../../display/words.js';
import type { SharedOptions } from '../options.js';
import { EXIT, look, print, printJson } from '../output.js';

export async function verify(options: SharedOptions): Promise<void> {
  const [{ openStore }, { verifyLedger }] = await Promise.all([
    import('../../store/open.js'),
    import('../../store/verify.js'),
  ]);
  const { store, keys } = await openStore(options.store);
  const { entries, head, problems } = await verifyLedger(store, keys).finally(() => store.close());
  const ok = problems.length === 0;
  if (!ok) process.exitCode = EXIT.failed;
  if (options.json) return printJson({ ok, entries, head, problems });

  for (const { seq, problem } of problems) print(visible(`Entry ${seq} ${problem}.`));
  const read = counted(entries, 'entry', 'entries');
  if (!ok) print(look().paint('bad', `The ledger does not verify: ${counted(problems.length, 'problem')} in ${read}.`));
  else if (!head) print('The ledger is empty.');
  else print(`${look().paint('good', `The ledger verifies: ${read}.`)}\nHead: ${head.seq} ${head.hash}`);
}
