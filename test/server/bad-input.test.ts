import { expect, test } from 'vitest';
import { postgresStore, postgresUrl } from '../support/postgres.js';
import { served } from '../support/server.js';

const ODD_VALUES = ['a\0b', '\ud800', '', '__proto__', 1e30, -1, null, [[]]];
const ODD_TEXTS = ['%00', '%ED%A0%80', '%', '9'.repeat(30), '99999999999d'];

test.each(['sqlite', ...(postgresUrl ? ['postgres'] : [])])('odd input is never a 5xx on %s', async (kind) => {
  const { api, token } = await served(kind === 'postgres' ? { store: postgresStore() } : {});
  const [agent, admin] = [await token('agent'), await token('admin')];
  const place = { namespace: 'default', session: 'chat' };
  const turn = (await api('POST /v1/commands/beginTurn', agent, place)).body.id;
  const call = { namespace: 'default', tool: 'refund', args: {}, workspace: '/', turn };
  const { id } = (await api('POST /v1/commands/submit', agent, call)).body.call;
  const bodies: [route: string, token: string, valid: object, fields: string][] = [
    ['commands/submit', agent, call, 'tool args workspace cwd callId effectKey context invalid'],
    ['commands/beginTurn', agent, { ...place, session: 'other' }, 'namespace session tenant owner forkOf messageId'],
    ['commands/mark', agent, { turn, source: 'web' }, 'turn source'],
    ['commands/report', agent, { ...place, tool: 'refund', args: {} }, 'namespace args'],
    ['questions/calls', agent, {}, 'namespace tenant turn after'],
    ['questions/entries', agent, {}, 'subject after'],
    ['questions/idsStartingWith', agent, { kind: 'call' }, 'prefix'],
    [`requests/${id}/deny`, admin, {}, 'digest feedback'],
    ['tokens', admin, { name: 'ada', role: 'agent' }, 'name tenant expires replaces'],
  ];
  const paths = [
    'requests/',
    'requests?q=',
    'requests?after=',
    'requests?tenant=',
    'ledger?subject=',
    'ledger?after=',
    'stats?since=',
  ];

  const failures: string[] = [];
  async function send(route: string, token: string, body?: object) {
    if ((await api(route, token, body)).status >= 500) failures.push(`${route} ${JSON.stringify(body)}`);
  }
  for (const [route, token, valid, fields] of bodies) {
    for (const field of fields.split(' ')) {
      await Promise.all(ODD_VALUES.map((value) => send(`POST /v1/${route}`, token, { ...valid, [field]: value })));
    }
  }
  for (const path of paths) await Promise.all(ODD_TEXTS.map((text) => send(`GET /v1/${path}${text}`, admin)));
  expect(failures).toEqual([]);
});
