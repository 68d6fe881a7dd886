import { onTestFinished } from 'vitest';
import { createGate, type PolicyDocument } from '../../src/index.js';

export { ada, deferred, requests } from '../support/rig.js';

/** Its requests outlive later messages. */
export const BINDS_SESSION: PolicyDocument = { rules: [{ ask: { tool: 'pay' }, binds: 'session' }] };

export async function gateWithTurn(policy: PolicyDocument = { default: 'ask' }) {
  const gate = await createGate({ store: ':memory:', policy });
  onTestFinished(() => gate.close());
  const statuses = async () => (await gate.calls()).map(({ status }) => status);
  return { gate, turn: await gate.beginTurn('chat'), statuses };
}
