import { readdirSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { describe, expect, onTestFinished, test, vi } from 'vitest';
import { Masker } from '../../src/display/mask.js';
import { backends, sqlite } from '../support/backends.js';
import { ada, guarded, ledger, rig } from '../support/rig.js';

describe.each(backends)('G12 discreet, on $name', (backend) => {
  test("the model is told of a reviewer's edit, and not of a secret in it", async () => {
    const { gate, ask } = await rig(backend);
    const { call, runs } = guarded(gate, 'run');
    const id = await ask({ command: 'docker login' }, {}, call);
    const args = { command: 'echo PLANTED-1 | docker login --password-stdin' };
    await gate.approve(id, { ...ada, args });
    expect((await gate.resume(id)).message).toContain('to {"command":"echo [masked] | docker login --password-stdin"}');
    expect(runs).toEqual([args]);
  });

  test('the tool gets the secrets, and no view, event or file does', async () => {
    const { gate, ask, directory } = await rig(backend);
    const options = { precondition: () => 'PLANTED-state', effectKey: () => 'PLANTED-key' };
    const { call, runs } = guarded(gate, 'pay', options, () => 'PLANTED-result');
    const args = { to: 'acme', password: 'PLANTED-1', url: 'https://ada:PLANTED-2@example.com/pay' };
    const id = await ask(args, { context: { note: 'PLANTED-context' } }, call);
    const shown: unknown[] = [await gate.pending()];
    await gate.approve(id, { ...ada, scope: 'session' });
    await gate.resume(id);
    await gate.deny(await ask(), { ...ada, feedback: 'Use API_TOKEN=PLANTED-3 instead.' });
    shown.push(await gate.calls(), await gate.grants(), await ledger(gate, ({ type }) => type === 'call.denied'));

    expect(runs).toEqual([args]);
    expect((await gate.get(id)).args).toEqual({
      to: 'acme',
      password: '[masked]',
      url: 'https://ada:[masked]@example.com/pay',
    });
    expect(JSON.stringify(shown)).not.toContain('PLANTED');
    expect(await gate.resume(id)).toMatchObject({ value: 'PLANTED-result', context: { note: 'PLANTED-context' } });
    for (const file of readdirSync(directory, { withFileTypes: true }).filter((entry) => entry.isFile())) {
      expect(readFileSync(join(directory, file.name)).includes('PLANTED'), file.name).toBe(false);
    }
  });
});

test.each([
  './deploy.sh --api-key PLANTED1/K7MDENG+bPxRf',
  'go run . -dsn "u:PLANTED1/Qw+3k=@tcp(db:3306)/x"',
  "./app --dsn 'root:plantedword@tcp(db:3306)/a'",
  './run.sh --password "Ab3x9:/PLANTED1/k7"',
  'node seed.js --password PLANTED1.Snowy9',
  'pytest --db-password PLANTED1$zab9QQ',
  'ls && curl -u ada:PLANTED1$zab9QQ https://example.com',
])('G12: no reason or label repeats the secret in %s', async (command) => {
  const { gate, ask } = await rig(sqlite);
  const id = await ask({ command }, {}, guarded(gate, 'shell', { effects: undefined }).call);
  const view = await gate.get(id);
  const similar = view.choices.find(({ covers }) => covers === 'similar');
  await gate.approve(id, { ...ada, scope: similar?.scope, covers: similar?.covers });
  const entries = await ledger(gate, ({ type }) => type === (similar ? 'grant.made' : 'call.approved'));
  expect(JSON.stringify([view, await gate.grants(), entries])).not.toMatch(/planted/i);
});

test.each(['ask', 'deny'] as const)('G12: nor does the reason when a stricter policy says %s', async (fallback) => {
  const allowed = { allow: { effect: 'read' as const } };
  const { gate, approved, setPolicy } = await rig(sqlite, { rules: [allowed] });
  const { call } = guarded(gate, 'shell', { effects: undefined });
  const id = await approved({ command: 'node seed.js --password PLANTED1.Snowy9' }, {}, call);
  const rules = [{ allow: { effect: 'execute' as const } }, { allow: { path: 'seed.js' } }];
  setPolicy({ default: fallback, approvers: ['grace'], rules });
  await gate.resume(id, { wait: 0 });
  expect((await gate.get(id)).reason).toMatch(/to read \S+\/\[masked\]/);
});

test.each(['delete', 'Data2026'])('G12: the password %s hides nothing that a reason says is done', async (word) => {
  const { gate, ask } = await rig(sqlite);
  const command = `rm Data2026; tool --password ${word}`;
  const id = await ask({ command }, {}, guarded(gate, 'shell', { effects: undefined }).call);
  expect((await gate.get(id)).reason).toMatch(/to delete \S+\/Data2026/);
});

test('G12: a call whose secrets cannot be masked is shown to nobody, and does not run', async () => {
  // No known input makes masking fail, so the failure is planted.
  const { secretsIn } = Masker.prototype;
  const failing = vi.spyOn(Masker.prototype, 'secretsIn').mockImplementation(function (text) {
    if (text.includes('PLANTED')) throw new RangeError('Maximum call stack size exceeded');
    return secretsIn.call(this, text);
  });
  onTestFinished(() => failing.mockRestore());
  const { gate, refund, runs } = await rig(sqlite);
  const outcome = await refund({ note: 'PLANTED' });
  expect(outcome).toMatchObject({ status: 'cancelled', cause: 'undeliverable' });
  expect(await gate.approve(outcome.id, ada)).toEqual({ accepted: false, reason: 'cancelled' });
  const shown = [outcome, await gate.calls(), await ledger(gate, ({ type }) => type === 'answer.refused')];
  expect(JSON.stringify(shown)).not.toContain('PLANTED');
  expect(runs).toEqual([]);
});
