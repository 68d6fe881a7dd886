import type { CallState } from '../core/call.js';
import type { Json } from '../core/json.js';
import { type Outcome, outcomeOf, type Told } from '../core/outcome.js';
import { masked } from './masked.js';

function show(args: Json): string | undefined {
  return JSON.stringify(masked(args));
}

export function tell(call: Told, state: CallState, replayed: boolean): Outcome {
  return outcomeOf(call, state, { replayed, show });
}
