import type { Submit } from '../core/commands.js';
import { resolvePath } from '../util/runtime.js';
import { checkedFacts, isName, nameProblem, optionalName } from './checks.js';
import { effectKeyOf, InvalidCall, invalidity, jsonOf, validated } from './prepare.js';
import type { EntryOptions, Tool } from './tool.js';
import { ambientTurn } from './turn.js';

/** Far more than is shown, since it is masked before it is cut. */
const MAX_EXPLANATION_SENT = 65_536;

function turnIdOf({ turn = ambientTurn() }: EntryOptions): string | undefined {
  // Anything else that was passed as a turn becomes an unknown turn, never a call without one.
  return turn === undefined ? undefined : String(typeof turn === 'string' ? turn : turn?.id).slice(0, 100);
}

/** The command for a new call. The arguments are copied before anything is awaited, so the caller cannot change them after. */
export async function submissionOf(
  gate: { namespace: string; workspace: string },
  tool: Tool,
  args: unknown,
  options: EntryOptions,
): Promise<Submit> {
  const workspace = options.workspace ?? gate.workspace;
  const cwd = optionalName(options.cwd, '`cwd`');
  const { callId, step, agent, explanation } = options;
  const input: Submit = {
    namespace: gate.namespace,
    tool: isName(tool.name) ? tool.name : '(unnamed)',
    toolVersion: tool.version,
    declared: checkedFacts(tool),
    args: null,
    workspace,
    cwd: cwd && resolvePath(workspace, cwd),
    turn: turnIdOf(options),
    callId: isName(callId) ? callId : undefined,
    step: optionalName(typeof step === 'number' ? String(step) : step, '`step`'),
    agent: isName(agent) ? agent : undefined,
    unattended: options.unattended,
    continues: options.continues ? true : undefined,
    joins: options.joins,
    perAgent: options.perAgent,
    otherNames: options.otherNames,
    hostAsks: options.hostAsks,
    // As after a trip through a server, so that it has the same digest.
    sandbox: options.sandbox && JSON.parse(JSON.stringify(options.sandbox)),
    editable: tool.editable ?? !tool.precondition,
    world: tool.precondition && 'unread',
    notes: tool.notes,
    summary: tool.summary && 'unread',
    explanation:
      typeof explanation === 'string' ? explanation.slice(0, MAX_EXPLANATION_SENT).toWellFormed() : undefined,
    host: tool.host,
  };
  try {
    // These often come from a model, so a bad one is a malformed call and not a misuse.
    if (!isName(tool.name)) throw new InvalidCall(nameProblem("The tool's name"));
    if (callId !== input.callId) throw new InvalidCall(nameProblem('`callId`'));
    if (agent !== input.agent) throw new InvalidCall(nameProblem('`agent`'));
    if (options.context !== undefined) input.context = jsonOf(options.context, 'context');
    input.args = jsonOf(args, 'args');
    input.args = await validated(tool, input.args);
    input.effectKey = await effectKeyOf(tool, input);
  } catch (error) {
    input.invalid = invalidity(error);
  }
  return input;
}
