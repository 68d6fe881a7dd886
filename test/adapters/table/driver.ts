import { z } from 'zod';

export const parameters = z.object({ to: z.string() });

/** The calls that the model makes, one after the other. */
export const CALLS = [
  { id: 'call_1', args: { to: 'grace' } },
  { id: 'call_2', args: { to: 'edsger' } },
];

export const NEVER_MIND = 'Never mind.';

export const altered = (text: string) => text.replaceAll('grace', 'eliza');

/** The next call, for a model that has been sent this. */
export function nextCall(prompt: unknown, calls: number) {
  const text = JSON.stringify(prompt);
  return text.includes(NEVER_MIND) ? undefined : CALLS.slice(0, calls).find(({ id }) => !text.includes(id));
}

export interface Setting {
  directory: string;
  /** How many calls the model makes. */
  calls: number;
  pay(args: { to: string }): Promise<string>;
  /** Absent: the framework's own approval is used. */
  holdpoint?: { gate: any; options: { wait: 0; turn: () => Promise<any> } };
}

/** A framework's documented way to pause and resume. Every state is text, as a host would store it. */
export interface Driver {
  ask(signal?: AbortSignal): Promise<string>;
  /** Tells the framework that the first call is approved. `rewind` is for a framework that keeps the state itself. */
  resume(state: string, options?: { signal?: AbortSignal; rewind?: boolean }): Promise<string>;
  /** Sends a newer user message. */
  moveOn(state: string): Promise<string>;
  /** Changes the arguments in every stored copy. */
  alter(state: string): string;
}
