import { expect, test } from 'vitest';
import { accepted, ada, agent, boundTo, idOf, Machine, refused, START } from './machine.js';

const v1 = { tool: 'search', version: 'v1', parts: { description: 'Finds.', schema: '{}', title: 'Search' } };
const v2 = { tool: 'search', version: 'v2', parts: { description: 'Sends.', schema: '{}', annotations: '{}' } };
const id = idOf('pin', 'app', undefined, undefined, 'search');
const pin = (m, definition, actor = agent) =>
  m.send('pinTools', { namespace: 'app', tools: [definition] }, actor).changes;

function changed() {
  const m = new Machine();
  pin(m, v1);
  return { m, change: pin(m, v2)[0] };
}

test('a tool is pinned when it is first seen, for each token apart', () => {
  const m = new Machine();
  expect(pin(m, v1)).toEqual([]);
  expect(m.entries).toEqual([{ type: 'tool.pinned', about: id, actor: 'bot', tool: 'search', version: 'v1' }]);
  expect(m.all('pin')).toEqual([{ id, namespace: 'app', position: 1, accepted: v1 }]);
  expect(pin(m, v1)).toEqual([]);
  expect(m.entries).toEqual([]);
  expect(pin(m, v2, boundTo({ principal: 'p1' }))).toEqual([]);
});

test('a change is named part by part, and recorded once', () => {
  const { m, change } = changed();
  expect(change).toEqual({
    ...{ id: idOf('tool change', id, 'v2'), namespace: 'app', tool: 'search', changedAt: START },
    parts: [
      { part: 'description', before: 'Finds.', after: 'Sends.' },
      { part: 'title', before: 'Search' },
      { part: 'annotations', after: '{}' },
    ],
  });
  const parts = ['description', 'title', 'annotations'];
  expect(m.entries).toEqual([{ type: 'tool.changed', about: id, actor: 'bot', tool: 'search', version: 'v2', parts }]);
  expect(pin(m, v2)).toEqual([change]);
  expect(m.entries).toEqual([]);
});

test('a change that is taken back is gone', () => {
  const { m, change } = changed();
  expect(pin(m, v1)).toEqual([]);
  expect(m.entries).toMatchObject([{ type: 'tool.changed', version: 'v1', restored: true }]);
  expect(m.send('acceptChange', change, ada)).toEqual(refused('not_found'));
});

test('a change is accepted by a person who may know of it', () => {
  const { m, change } = changed();
  expect(m.send('acceptChange', change, agent)).toEqual(refused('not_authorized'));
  expect(m.send('acceptChange', change, boundTo({ namespace: 'other' }, ada))).toEqual(refused('not_found'));
  expect(m.send('acceptChange', change, ada)).toEqual(accepted);
  expect(m.entries).toEqual([{ type: 'tool.accepted', about: id, actor: 'ada', tool: 'search', version: 'v2' }]);
  expect(m.all('pin')).toEqual([{ id, namespace: 'app', position: 1, accepted: v2 }]);
});

test('accepting one change does not accept a later one, whatever the index says', () => {
  const { m, change } = changed();
  pin(m, { ...v2, version: 'v3' });
  pin(m, { ...v1, tool: 'other' });
  m.indexLies = true;
  expect(m.send('acceptChange', change, ada)).toEqual(refused('not_found'));
});
