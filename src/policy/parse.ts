import { invalid, type Locate } from '../config/mistake.js';
import { readYaml } from '../config/yaml.js';
import { copyJson } from '../core/json.js';
import { addPlainReadings } from './as-meant.js';
import type { PolicyDocument } from './document.js';
import { mistakesIn } from './mistakes.js';
import { warningsIn } from './warnings.js';

/** One valid document, and the means to point into it. */
export interface Parsed {
  document: PolicyDocument;
  locate: Locate;
  /** What is probably a mistake, each with its place. */
  warnings?: string[];
}

async function validate(value: unknown, locate: Locate): Promise<Parsed> {
  const copied = copyJson(value, 'the policy');
  if ('problem' in copied) throw invalid(locate, [{ at: [], message: `${copied.problem}.` }], 'invalid_policy');
  const mistakes = await mistakesIn(copied.json);
  if (mistakes.length > 0) throw invalid(locate, mistakes, 'invalid_policy');
  const document = copied.json as PolicyDocument;
  const warnings = [...warningsIn(document)].map(({ at, message }) => `${locate(at)}: ${message}`);
  addPlainReadings(document);
  return { document, locate, warnings };
}

export function parseObject(value: unknown): Promise<Parsed> {
  const step = (key: PropertyKey) => (typeof key === 'number' ? `[${key}]` : `.${String(key)}`);
  return validate(value, (at) => `policy${at.map(step).join('')}`);
}

export async function parseText(saved: string, file: string): Promise<Parsed> {
  const { value, refuse, locate } = readYaml(saved, file, { code: 'invalid_policy', noun: 'policy' });
  // An editor that is saving leaves an empty file for a moment, which must not drop every rule.
  if (value === null) throw refuse('the policy is empty. The shortest one is "default: ask".');
  // A section whose every line is commented out.
  for (const key of ['rules', 'tests', 'tools', 'disable']) {
    if ((value as Record<string, unknown>)[key] === null) Reflect.deleteProperty(value as object, key);
  }
  return validate(value, locate);
}
