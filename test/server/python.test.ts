import { execFile } from 'node:child_process';
import { fileURLToPath } from 'node:url';
import { promisify } from 'node:util';
import { describe, expect, test } from 'vitest';
import { lossyProxy, randomFaults } from '../support/lossy-proxy.js';
import { needs } from '../support/needs.js';
import { ada, requests } from '../support/rig.js';
import { served } from '../support/server.js';

const python = needs('python3', 'apt-get install python3');
const example = (name: string) => fileURLToPath(new URL(`../../examples/python/${name}`, import.meta.url));

describe.skipIf(!python)('the Python example, through a lossy proxy', () => {
  test.each([
    [
      'an edit',
      (gate, id) => gate.approve(id, { ...ada, args: { order: 8, amount: 48 } }),
      ['19.5', '48'],
      /succeeded: .*48/,
    ],
    [
      'a no',
      (gate, id) => gate.deny(id, { ...ada, feedback: 'Offer a voucher.' }),
      ['19.5'],
      /denied: .*Offer a voucher/,
    ],
    ['a stop', (gate) => gate.stop('support-chat'), ['19.5'], /cancelled: .*stopped/],
  ])('obeys %s', async (name, answer, paid, told) => {
    const { url, gate, token } = await served({ policy: example('policy.yaml') });
    const env = {
      HOLDPOINT_STORE: await lossyProxy(url, randomFaults(name.length)),
      HOLDPOINT_TOKEN: await token('agent'),
    };
    const ended = promisify(execFile)(python, ['-B', example('agent.py')], { env, timeout: 50_000 });
    const reviewer = await gate(await token('reviewer'), { namespace: 'shop' });
    await answer(reviewer, (await requests(reviewer))[0].id);
    const { stdout } = await ended;
    expect(stdout.match(/(?<=paid )\S+/g)).toEqual(paid);
    expect(stdout).toMatch(told);
  });
});
