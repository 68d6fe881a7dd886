import { SpanStatusCode } from '@opentelemetry/api';
import { expect, test } from 'vitest';
import { sqlite } from '../support/backends.js';
import { ada, deferred, guarded, rig } from '../support/rig.js';
import { tracing } from './support.js';

const family = (spans) => {
  const nameOf = (id) => spans.find((span) => span.spanContext().spanId === id)?.name;
  return spans.map(({ name, parentSpanContext }) => [name, nameOf(parentSpanContext?.spanId)]);
};

test("the model, the people and the tool each have one span, between the host's and the tool's own", async () => {
  const { tracer, spans } = tracing();
  const modelReviewer = { name: 'judge', review: () => 'ask' };
  const policy = { rules: [{ ask: { tool: 'refund' }, quorum: 2 }] };
  const { gate, turn } = await rig(sqlite, policy, { tracer, modelReviewer });
  let endedBeforeRun: string[] = [];
  const { call } = guarded(gate, 'refund', {}, () => {
    endedBeforeRun = spans().map(({ name }) => name);
    tracer.startSpan('payment').end();
  });
  const outcome = tracer.startActiveSpan('agent', (span) => call({ order: 7 }, { turn }).finally(() => span.end()));
  await expect.poll(spans).toHaveLength(1);
  const [{ id }] = await gate.pending();
  await gate.approve(id, ada);
  await gate.approve(id, { by: 'grace' });
  await outcome;

  expect(endedBeforeRun).toEqual(['holdpoint.review', 'holdpoint.wait']);
  expect(family(spans())).toEqual([
    ['holdpoint.review', 'holdpoint.call'],
    ['holdpoint.wait', 'holdpoint.call'],
    ['payment', 'holdpoint.run'],
    ['holdpoint.run', 'holdpoint.call'],
    ['holdpoint.call', 'agent'],
    ['agent', undefined],
  ]);
  expect(spans().at(-2)?.attributes).toEqual({
    'holdpoint.namespace': 'default',
    'holdpoint.tool': 'refund',
    'holdpoint.call.id': id,
    'holdpoint.status': 'succeeded',
    'holdpoint.replayed': false,
    'holdpoint.verdict': 'ask',
    'holdpoint.risk': expect.any(String),
    'holdpoint.basis': 'approval',
    'holdpoint.waited_ms': expect.any(Number),
  });
});

test('a suspended call and its resumption share an id, and the second tells how long the request waited', async () => {
  const { tracer, spans } = tracing();
  const { gate, approved } = await rig(sqlite, undefined, { tracer });
  const id = await approved();
  await gate.resume(id);
  const { askedAt, answeredAt } = await gate.get(id);
  expect(spans().map(({ name, attributes }) => ({ name, ...attributes }))).toMatchObject([
    { name: 'holdpoint.call', 'holdpoint.call.id': id, 'holdpoint.status': 'pending' },
    { name: 'holdpoint.run' },
    { name: 'holdpoint.call', 'holdpoint.call.id': id, 'holdpoint.waited_ms': answeredAt - askedAt },
  ]);
});

test("a tool that throws is an error, and a person's no is not", async () => {
  const { tracer, spans } = tracing();
  const { gate, turn, refund } = await rig(sqlite, { rules: [{ allow: { tool: 'pay' } }] }, { tracer });
  await guarded(gate, 'pay', {}, () => JSON.parse('{')).call({});
  const asked = deferred<string>();
  const denied = refund({}, { turn, onWait: ({ id }) => asked.resolve(id) });
  await gate.deny(await asked.promise, ada);
  await denied;
  const { ERROR, UNSET } = SpanStatusCode;
  expect(spans().map(({ status }) => status.code)).toEqual([ERROR, ERROR, UNSET, UNSET]);
});

const fail = () => JSON.parse('{');
const BROKEN_SPAN = { setAttributes: fail, setStatus: fail, end: fail };

test.each([
  ['throws', fail],
  ['never calls back', () => new Promise(() => {})],
  ['calls back twice with a span that throws', (_name, _options, work) => [work(BROKEN_SPAN), work(BROKEN_SPAN)]],
])('with a tracer that %s, the tool still runs exactly once', async (_, startActiveSpan) => {
  const { refund, runs } = await rig(sqlite, { default: 'allow' }, { tracer: { startActiveSpan } });
  expect(await refund({ order: 7 })).toMatchObject({ status: 'succeeded', value: 'done' });
  expect(runs).toHaveLength(1);
});
