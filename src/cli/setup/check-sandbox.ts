import { internalsOf } from '../../client/internals.js';
import { isWithin } from '../../files/paths.js';
import { createGate } from '../../gate/gate.js';
import { whyNoSandbox } from '../../sandbox/availability.js';
import { installDirectory } from '../../sandbox/installation.js';
import { refusalOf } from '../../sandbox/places.js';
import { directoriesOnPath } from '../../sandbox/set-aside/on-path.js';
import type { SharedOptions } from '../options.js';
import type { Check, Result } from './check.js';

const subject = 'sandbox';

const IN_USE =
  " Shell commands run in it, unasked. An agent whose own sandbox is on, as Codex's is by default, uses that instead, and Holdpoint then hides no credentials from its commands.";

async function isWanted({ store, policy }: SharedOptions): Promise<boolean> {
  const gate = await createGate({ store, policy });
  return internalsOf(gate)
    .queue.ask('sandbox', null)
    .then((settings) => settings?.enabled === true)
    .finally(() => gate.close());
}

/** Runs the self-test, whose result the hooks then go by, and says what it means under this policy. */
export async function sandboxStatus(options: SharedOptions): Promise<Result> {
  // A store or a policy that does not load has a finding of its own.
  const [problem, wanted] = await Promise.all([
    whyNoSandbox({ fresh: true }),
    isWanted(options).catch(() => undefined),
  ]);
  if (problem) {
    const meanwhile = wanted ? ' Until then, commands are judged as under "coding", which asks far more often.' : '';
    return ['warning', `There is none here. ${problem}${meanwhile}`];
  }
  const held = 'It refused a forbidden write, read and connection';
  if (wanted !== false) return ['ok', `${held}.${wanted ? IN_USE : ''}`];
  return [
    'warning',
    `${held}, but the policy does not use it. To be asked far less, write: extends: [coding-sandboxed]`,
  ];
}

export const sandboxCheck: Check = {
  subject,
  async *run(options) {
    const [status, message] = await sandboxStatus(options);
    yield { subject, status, message };
    if (isWithin(installDirectory(), `${process.cwd()}/node_modules`)) {
      const message =
        'Holdpoint is installed in this project, where a sandboxed command can change the libraries that its hook loads. Install it globally.';
      yield { subject, status: 'warning', message };
    }
    const [onPath] = status === 'ok' && !refusalOf(process.cwd()) ? directoriesOnPath(process.cwd()) : [];
    if (onPath) {
      const message = `${onPath} is on your PATH, so an agent could start a program that a sandboxed command has put there. Start the agent without it, and activate it inside commands.`;
      yield { subject, status: 'warning', message };
    }
  },
};
