// A driver is a framework's documented way to pause and resume, over state that is text, as a host would store it:
//   ask(signal)                        starts a run, which pauses
//   resume(state, { signal, rewind })  says that the first call is approved; `rewind` is for a framework that keeps state
//   moveOn(state)                      sends a newer user message
//   alter(state)                       changes the arguments in every stored copy
import { z } from 'zod';

export const parameters = z.object({ to: z.string() });

/** The calls that the model makes, one after the other. */
export const CALLS = [
  { id: 'call_1', args: { to: 'grace' } },
  { id: 'call_2', args: { to: 'edsger' } },
];

export const NEVER_MIND = 'Never mind.';

export const altered = (text) => text.replaceAll('grace', 'eliza');

/** The next call, for a model that has been sent this. */
export function nextCall(prompt, calls) {
  const text = JSON.stringify(prompt);
  return text.includes(NEVER_MIND) ? undefined : CALLS.slice(0, calls).find(({ id }) => !text.includes(id));
}
