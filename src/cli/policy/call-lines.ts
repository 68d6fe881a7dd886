import { createInterface } from 'node:readline';
import type { Readable } from 'node:stream';
import { shapeMistakes } from '../../config/shape.js';
import { copyJson, isJsonObject, MAX_JSON_BYTES } from '../../core/json.js';
import type { Decision } from '../../core/verdict.js';
import { DECISIONS } from '../../core/verdict.js';
import { callSchema } from '../../policy/schema.js';
import type { WrittenCall } from './subject.js';

export type CallLine = { number: number } & ({ call: WrittenCall; verdict?: Decision } | { problem: string });

function read(line: string): { call: WrittenCall; verdict?: Decision } | { problem: string } {
  if (line.length > 2 * MAX_JSON_BYTES) return { problem: 'it is larger than the limit of 8 MiB.' };
  let value: unknown;
  try {
    value = JSON.parse(line);
  } catch {
    return { problem: 'it is not JSON. Write one call to a line, such as {"tool":"shell","args":{"command":"ls"}}.' };
  }
  if (!isJsonObject(value)) return { problem: 'it is not an object with "tool" and "args".' };
  const copied = copyJson(value.args ?? {}, 'args');
  if ('problem' in copied) return { problem: `${copied.problem}.` };
  const [mistake] = shapeMistakes(callSchema, value, { whole: 'the call' });
  if (mistake) return { problem: mistake.message };
  return { call: value as unknown as WrittenCall, verdict: DECISIONS.find((decision) => decision === value.verdict) };
}

/** The calls in JSON Lines, as they arrive. */
export async function* callLines(input: Readable): AsyncGenerator<CallLine> {
  let number = 0;
  for await (const line of createInterface({ input, crlfDelay: Number.POSITIVE_INFINITY })) {
    number += 1;
    // Trimming also drops a byte order mark.
    const text = line.trim();
    if (text !== '') yield { number, ...read(text) };
  }
}
