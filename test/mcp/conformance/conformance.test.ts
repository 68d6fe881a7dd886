import { expect, onTestFinished, test } from 'vitest';
import { needs } from '../../support/needs.js';
import { EVERYTHING } from '../support.js';
import { differences, Suite } from './suite.js';

const PREFIX = '/opt/holdpoint-node22';
const node =
  Number.parseInt(process.versions.node, 10) >= 22
    ? process.execPath
    : needs(`${PREFIX}/bin/node`, `micromamba create -y -p ${PREFIX} -c conda-forge 'nodejs>=22.19,<23'`, ['/']);

test.skipIf(!node)(
  'the conformance suite finds the same through the gateway as direct',
  { timeout: 180_000 },
  async () => {
    const suite = new Suite(node);
    onTestFinished(() => suite.close());
    const url = await suite.server([process.execPath, EVERYTHING, 'streamableHttp']);
    const direct = await suite.run(url);
    expect(Object.values(direct).filter((status) => status === 'SUCCESS').length).toBeGreaterThan(10);

    expect(differences(direct, await suite.run(await suite.gateway(['--url', url])))).toEqual([
      // This server does not check Host and Origin, and the gateway does.
      'dns-rebinding-protection: localhost-host-rebinding-rejected: FAILURE direct, SUCCESS through the gateway',
    ]);
  },
);
