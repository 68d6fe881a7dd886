import { describe, expect, test } from 'vitest';
import { BWRAP, claudeCode, codex, DRIVERS } from './harness/index.js';
import { hostChecks, writeSkills } from './host-checks.js';
import { EDIT, edited, KINDS, SHELL, sharedRun } from './kinds.js';

describe.skipIf(!BWRAP).each(DRIVERS)('$name', (driver) => {
  const run = sharedRun(driver, { env: { ENABLE_TOOL_SEARCH: 'false' }, prepare: writeSkills });
  const last = async () => (await run.reviewer.calls({ newestFirst: true, limit: 1 }))[0];

  hostChecks(driver, run);

  describe.each(KINDS)('$kind', ({ call, effects }) => {
    test('that is allowed takes effect once', async () => {
      expect(effects(run, 'free', await call(run, 'free'))).toBe(1);
      expect(await last()).toMatchObject({ status: 'succeeded', verdict: 'allow' });
    });

    test('is held until it is approved, and then takes effect once', async () => {
      const told = call(run, 'held-yes');
      await run.request();
      expect(effects(run, 'held-yes', '')).toBe(0);
      await run.approve();
      expect(effects(run, 'held-yes', await told)).toBe(1);
      expect(await last()).toMatchObject({ status: 'succeeded', answeredBy: 'ada' });
    });

    test('that is edited takes effect only as edited, and the model is told', async () => {
      const told = call(run, 'held-edit');
      await run.approve({ args: edited((await run.request()).args) });
      expect(effects(run, 'held-edit', await told)).toBe(0);
      expect(effects(run, 'held-edit-other', await told)).toBe(1);
      expect(await told).toContain('A reviewer edited');
      expect(await last()).toMatchObject({ status: 'succeeded' });
    });

    test('that is denied has no effect, and the feedback reaches the model', async () => {
      const told = call(run, 'held-no');
      await run.deny('Not on a Friday.');
      expect(await told).toContain('Not on a Friday');
      expect(effects(run, 'held-no', await told)).toBe(0);
    });
  });

  test('an edit can remove an argument', async () => {
    const told = run.agent.note({ text: 'held-plain', tag: 'urgent' });
    await run.approve({ args: { text: 'held-plain' } });
    await told;
    expect(run.cell.read('~/notes.log')).toMatch(/^held-plain$/m);
  });

  test('an approved write of a new file is reported as it was approved', async () => {
    const told = run.agent.write('held-new.md', 'a line  \n');
    await run.approve();
    await told;
    expect(run.cell.read('held-new.md')).toContain('a line');
    expect(await last()).toMatchObject({ status: 'succeeded' });
  });

  if (driver !== claudeCode)
    test('a command that names its directory is reported as it was approved', async () => {
      run.cell.write('sub/README.md', '');
      const { name, input } = driver.shell('touch held-here');
      const told = run.agent.call({
        name,
        input: { ...input, [name === 'run_shell_command' ? 'dir_path' : 'workdir']: 'sub' },
      });
      await run.approve();
      await told;
      expect([run.cell.read('sub/held-here'), await last()]).toMatchObject(['', { status: 'succeeded' }]);
    });

  test('an edit is refused if its file changed while it waited', async () => {
    const told = EDIT.call(run, 'held-stale');
    await run.request();
    run.cell.write('held-stale.txt', 'before\nand a line by the user\n');
    await run.approve();
    expect(await told).toContain('changed');
    expect(run.cell.read('held-stale.txt')).toBe('before\nand a line by the user\n');
  });

  test('a failure is recorded as one, where the host tells', async () => {
    const failed = { status: driver.name === 'codex' ? 'succeeded' : 'failed' };
    await run.agent.shell('ls missing');
    expect(await last()).toMatchObject(failed);
    await run.agent.read('missing');
    await expect.poll(last).toMatchObject(failed);
  });

  test('a call id that the provider uses again is a new call', async () => {
    for (const _ of [1, 2]) await run.agent.call({ ...driver.shell('echo again >> free.log'), id: 'shell_0' });
    expect(run.cell.read('free.log').match(/again/g)).toHaveLength(2);
  });

  test("a sub-agent starts unasked, and its call is held in its parent's session", async () => {
    const { session } = await last();
    const delegated = run.agent.call(driver.delegate());
    const told = run.agent.sub.shell('echo held-sub-ran >> held.log');
    const agent = driver.name === 'gemini' ? undefined : expect.any(String);
    const request = await run.request();
    expect([request.tool, request.session, request.agent]).toEqual(['shell', session, agent]);
    await run.approve();
    await told;
    expect(SHELL.effects(run, 'held-sub', '')).toBe(1);
    await (driver.name === 'gemini'
      ? run.agent.sub.say({ name: 'complete_task', input: { result: { response: 'Done.' } } })
      : run.agent.sub.say('Done.'));
    const reply = await delegated;
    if (driver !== codex) return;
    const target = JSON.parse(reply).agent_id;
    await run.agent.call({ namespace: 'multi_agent_v1', name: 'close_agent', input: { target } });
    expect((await last()).id).toBe(request.id);
  });

  test('a stop cancels a call that is being held', async () => {
    // For the next test: it works in the background, and finishes after the stop.
    if (driver === claudeCode) await run.agent.call(driver.delegate());
    const told = SHELL.call(run, 'held-stop');
    await run.reviewer.stop((await run.request()).session, { by: 'ada' });
    expect(await told).toContain('stopped');
    expect(SHELL.effects(run, 'held-stop', '')).toBe(0);
  });

  if (driver === claudeCode) {
    test('a sub-agent that finishes does not lift the stop', async () => {
      await run.agent.say('Waiting.');
      await run.agent.sub.say('Done.');
      expect(await SHELL.call(run, 'free-late')).toContain('stopped');
      expect(SHELL.effects(run, 'free-late', '')).toBe(0);
    });
  }

  test('doctor has heard from it', async () => {
    expect(await run.cell.sh('holdpoint doctor')).toContain('last heard from it');
  });
});
