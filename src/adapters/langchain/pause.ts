import { isOpen } from '../../core/call.js';
import type { Attempt, Guard } from '../shared/guard.js';
import { jsonForm } from '../shared/json-form.js';
import { interrupt, isGraphInterrupt } from './sdk.js';

/** The values that this task has been resumed with, up to `most`. Where they run out, `interrupt` would pause. */
function takeAnswers(most: number): unknown[] {
  const answers: unknown[] = [];
  try {
    while (answers.length < most) answers.push(interrupt(null));
  } catch (error) {
    if (!isGraphInterrupt(error)) throw error;
  }
  return answers;
}

function isRejection(answer: unknown): boolean {
  const { type, approved, decisions } = Object(answer);
  return (
    answer === false ||
    approved === false ||
    type === 'reject' ||
    (decisions?.length === 1 && isRejection(decisions[0]))
  );
}

/** Takes what the graph was resumed with, if this call paused it, and says whether it did. Only a no has any effect. */
export async function takeResume<Run>(guard: Guard<Run>, attempt: Attempt<Run>): Promise<boolean> {
  const call = await guard.stored(attempt);
  if (!call?.request) return false;
  // Once the tool has started, later answers are to its own interrupts.
  const answers = takeAnswers(isOpen(call) ? Infinity : 1);
  if (isRejection(answers.at(-1))) await guard.withdraw(attempt.run, (callId) => callId === attempt.callId);
  return answers.length > 0;
}

/** Pauses the graph, in the shape of LangChain's own interrupt for one call. No resume value gets past this. */
export function pause({ tool, input, callId }: Attempt<unknown>, request: string): never {
  for (;;) interrupt({ type: 'tool_approval', tool_call_id: callId, name: tool.name, args: jsonForm(input), request });
}
