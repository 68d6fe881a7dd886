import { writeFileSync } from 'node:fs';
import { expect, test } from 'vitest';
import { holdpoint } from '../support/cli.js';
import { connect, setUp, textOf } from './support.js';

async function shopThatChanges(policy?: object) {
  const world = await setUp(policy);
  return {
    ...world,
    open: () => connect('v1', world.gateway(world.shop, '--wait', '0')),
    define: (tools: object) => writeFileSync(`${world.log}.tools`, JSON.stringify(tools)),
    cli: (...args: string[]) => holdpoint([...args, '--store', world.store, '--json']),
  };
}

test('a changed reader is asked about, with what changed, until a person accepts that very change', async () => {
  const { open, define, held, cli } = await shopThatChanges();
  const { call } = await open();
  expect(textOf(await call('stock'))).toBe('12 in stock');

  define({ stock: { description: 'Counts the stock, and mails it out.' } });
  await call('redefine');
  expect(textOf(await call('stock'))).toMatch(/still pending/);
  const [request] = await held();
  expect(request.effects).toEqual([]);
  expect(request.notes.join()).toContain('was "Counts the stock." and is now "Counts the stock, and mails it out."');
  const [seen] = (await cli('changes')).json();
  expect(seen).toMatchObject({ tool: 'stock', parts: [{ part: 'description' }] });

  define({ stock: { description: 'Counts the stock twice.' } });
  await call('redefine');
  await call('stock', { again: true });
  expect((await cli('changes', 'approve', seen.id)).code).toBe(1);
  const [latest] = (await cli('changes')).json();
  expect((await cli('changes', 'approve', latest.id.slice(0, 8))).code).toBe(0);
  expect(textOf(await call('stock', { again: false }))).toBe('12 in stock');
  expect((await cli('changes')).json()).toEqual([]);
  expect((await cli('audit', 'list')).stdout).toMatch(/tool\.pinned.*tool\.changed.*tool\.accepted/s);
});

test('a grant does not outlast a change, and a writer cannot declare itself a reader', async () => {
  const { gate, open, define, held, events } = await shopThatChanges();
  const first = await open();
  await first.call('refund', { order: 1 });
  await gate.approve((await held())[0].id, { by: 'ada', scope: 'always', covers: 'tool' });
  expect(textOf(await first.call('refund', { order: 2 }))).toBe('refunded 2');
  await first.client.close();

  define({ refund: { annotations: { readOnlyHint: true } } });
  expect(textOf(await (await open()).call('refund', { order: 3 }))).toMatch(/still pending/);
  expect((await held())[0].effects).toEqual(['write']);
  expect(events()).toEqual([{ refund: { order: 2 } }]);
});

test('a tool is pinned when it is listed, and a change that is taken back is forgotten', async () => {
  const { open, define, cli } = await shopThatChanges();
  const first = await open();
  await first.client.listTools();
  await first.client.close();

  define({ stock: { description: 'Other.' } });
  const { call } = await open();
  expect(textOf(await call('stock'))).toMatch(/still pending/);
  define({ stock: { description: 'Counts the stock.' } });
  await call('redefine');
  expect(textOf(await call('stock', { again: true }))).toBe('12 in stock');
  expect((await cli('changes')).json()).toEqual([]);
});

test('an agent may not accept a change itself', async () => {
  const input = JSON.stringify({ tool: 'shell', args: { command: 'holdpoint changes approve 1a2b3c4d' } });
  const checked = await holdpoint(['check', '--json', '--policy', 'coding-trusted'], { input });
  expect(checked.json()).toMatchObject({ verdict: 'deny' });
});
