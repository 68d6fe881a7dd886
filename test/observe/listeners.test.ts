import { execFile } from 'node:child_process';
import { promisify } from 'node:util';
import { describe, expect, test } from 'vitest';
import { backends } from '../support/backends.js';
import { ada, guarded, rig } from '../support/rig.js';

describe.each(backends)('listeners, on $name', (backend) => {
  test("hear their namespace's entries from then on, once and in order, whoever writes them", async () => {
    const { gate, ask, open } = await rig(backend);
    const heard: string[] = [];
    const listening = await open({ listeners: [({ type }) => heard.push(type)] });
    await (await open({ namespace: 'other' })).beginTurn('elsewhere');
    const id = await ask();
    await expect.poll(() => heard).toEqual(['call.pending']);
    await gate.approve(id, ada);
    await listening.flush();
    expect(heard).toEqual(['call.pending', 'call.approved']);
    await gate.resume(id);
    await listening.close();
    expect(heard).toEqual(['call.pending', 'call.approved', 'call.running', 'call.succeeded']);
  });

  test('cannot interfere by throwing, hanging or changing what they are given', async () => {
    const heard = [];
    const listeners = [
      () => JSON.parse('{'),
      () => Promise.reject(new Error('rejected')),
      () => new Promise(() => {}),
      (event) => Object.assign(event.data.args ?? {}, { order: 8 }),
      (event) => Object.assign(event, { seq: 1e9, type: 'call.denied' }),
      (event) => heard.push(event),
    ];
    const { gate, turn } = await rig(backend, { default: 'allow' }, { listeners });
    const { call, runs } = guarded(gate);
    expect((await call({ order: 7 }, { turn })).status).toBe('succeeded');
    await gate.close();
    expect(runs).toEqual([{ order: 7 }]);
    expect(heard).toMatchObject([
      { type: 'turn.begun' },
      { type: 'call.running', data: { args: { order: 7 } } },
      { type: 'call.succeeded' },
    ]);
  });
});

test('a gate with listeners keeps no process alive', async () => {
  const program = `
    const { createGate } = await import('${new URL('../../dist/index.js', import.meta.url)}');
    const gate = await createGate({ store: ':memory:', listeners: [({ type }) => console.log(type)] });
    await gate.beginTurn('chat');
    await gate.flush();`;
  const { stdout } = await promisify(execFile)(process.execPath, ['--input-type=module', '-e', program]);
  expect(stdout).toBe('turn.begun\n');
});
