import { fork } from 'node:child_process';
import { once } from 'node:events';
import { readFileSync, renameSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, onTestFinished } from 'vitest';
import type { CallView, Gate, GateOptions, PolicyDocument } from '../../src/index.js';
import type { Backend } from './backends.js';
import { scratch } from './scratch.js';

export const ada = { by: 'ada' };

/** Guards a tool that notes the arguments of each real run. */
export function guarded(
  gate: Gate,
  name = 'refund',
  options = {},
  run: (args: any, context: any) => any = () => 'done',
) {
  const runs: any[] = [];
  const call = gate.guard(
    name,
    (args: any, context) => {
      runs.push(structuredClone(args));
      return run(args, context);
    },
    { effects: ['spend'], ...options },
  );
  return { call, runs };
}

/** The pending requests, once there are so many. */
export async function requests(gate: Gate, count = 1): Promise<CallView[]> {
  await expect.poll(() => gate.pending()).toHaveLength(count);
  return gate.pending();
}

export async function ledger(gate: Gate, until: (event: any) => boolean) {
  const events = [];
  for await (const event of gate.events()) {
    events.push(event);
    if (until(event)) break;
  }
  return events;
}

export function deferred<T = void>() {
  let resolve!: (value: T) => void;
  const promise = new Promise<T>((settle) => {
    resolve = settle;
  });
  return { promise, resolve };
}

/** A fresh queue with a gate, a turn and a `refund` tool on it, and the means to add gates and processes. */
export async function rig(backend: Backend, policy: PolicyDocument = { default: 'ask' }, options: GateOptions = {}) {
  const directory = scratch();
  const policyFile = join(directory, 'policy.json');
  const effectsFile = join(directory, 'effects.log');
  const setPolicy = (document: PolicyDocument) => {
    writeFileSync(`${policyFile}.new`, JSON.stringify(document));
    renameSync(`${policyFile}.new`, policyFile);
  };
  setPolicy(policy);
  writeFileSync(effectsFile, '');
  const deployment = await backend.deploy(directory, policyFile);
  const workspace = scratch();

  async function open(more: GateOptions = {}) {
    const gate = await deployment.open({ workspace, ...options, ...more });
    onTestFinished(() => gate.close());
    return gate;
  }

  /** Another process, whose `refund` writes to `effects()`. See agent-process.mjs. */
  async function agentProcess(
    settings: { lease?: string; die?: 'before claim' | 'after effect'; freeze?: boolean } = {},
  ) {
    const gateOptions = { ...deployment.agent.options, workspace, lease: settings.lease };
    const child = fork(
      new URL('agent-process.mjs', import.meta.url),
      [JSON.stringify({ gateOptions, effectsFile, ...settings })],
      {
        env: { ...process.env, ...deployment.agent.env },
      },
    );
    const exited = once(child, 'exit');
    onTestFinished(() => void child.kill('SIGKILL'));
    await once(child, 'message');
    const send = async (message: object) => {
      child.send(message);
      return (await Promise.race([once(child, 'message'), exited.then(() => ['died'])]))[0];
    };
    return { child, exited, send };
  }

  const gate = await open();
  const turn = await gate.beginTurn('chat');
  const { call: refund, runs } = guarded(gate);
  const effects = () => readFileSync(effectsFile, 'utf8').split('\n').filter(Boolean);

  /** Makes a request and suspends. */
  async function ask(args: unknown = { order: 7 }, more = {}, tool = refund) {
    const outcome = await tool(args, { turn, wait: 0, ...more });
    expect(outcome.status, outcome.message).toBe('pending');
    return outcome.id;
  }

  async function approved(args?: unknown, more?: object, tool = refund) {
    const id = await ask(args, more, tool);
    expect(await gate.approve(id, ada)).toEqual({ accepted: true });
    return id;
  }

  const store = deployment.agent.options.store as string;
  return {
    store,
    gate,
    turn,
    refund,
    runs,
    ask,
    approved,
    open,
    setPolicy,
    agentProcess,
    effects,
    directory,
    workspace,
  };
}
