import { isMap, isNode, isScalar, isSeq, LineCounter, parseDocument } from 'yaml';
import { type ErrorCode, HoldpointError, messageOf } from '../core/errors.js';
import { copyJson } from '../core/json.js';
import type { PolicyDocument } from './document.js';
import { type Mistake, mistakesIn, type Place } from './mistakes.js';

const MAX_REPORTED = 10;

/** One valid document, and the means to point into it. */
export interface Parsed {
  document: PolicyDocument;
  /** `file:line`, or for an object the keys that lead there. */
  locate(at: Place): string;
}

export function invalid(
  locate: Parsed['locate'],
  mistakes: Mistake[],
  code: ErrorCode = 'invalid_policy',
): HoldpointError {
  const lines = mistakes.slice(0, MAX_REPORTED).map(({ at, message }) => `${locate(at)}: ${message}`);
  if (mistakes.length > MAX_REPORTED) lines.push(`And ${mistakes.length - MAX_REPORTED} more.`);
  return new HoldpointError(code, lines.join('\n'));
}

async function validate(value: unknown, locate: Parsed['locate']): Promise<Parsed> {
  const copied = copyJson(value, 'the policy');
  if ('problem' in copied) throw invalid(locate, [{ at: [], message: `${copied.problem}.` }]);
  const mistakes = await mistakesIn(copied.json);
  if (mistakes.length > 0) throw invalid(locate, mistakes);
  return { document: copied.json as PolicyDocument, locate };
}

export function parseObject(value: unknown): Promise<Parsed> {
  const step = (key: PropertyKey) => (typeof key === 'number' ? `[${key}]` : `.${String(key)}`);
  return validate(value, (at) => `policy${at.map(step).join('')}`);
}

/** Where the key or item at this place starts, or else the nearest thing above it. */
function offsetOf(node: unknown, [step, ...rest]: Place): number | undefined {
  const pair = isMap(node) ? node.items.find(({ key }) => isScalar(key) && String(key.value) === step) : undefined;
  const item = isSeq(node) && typeof step === 'number' ? node.items[step] : undefined;
  const start = pair?.key ?? item;
  return isNode(start) ? (offsetOf(pair ? pair.value : item, rest) ?? start.range?.[0]) : undefined;
}

/** Reads YAML, of which JSON is a part. */
export function readYaml(saved: string, file: string, { code, noun }: { code: ErrorCode; noun: string }) {
  // The parser would let a comment run on past a lone carriage return, and swallow what an editor shows as the next line.
  const text = saved.replace(/\r\n?/g, '\n');
  const lineCounter = new LineCounter();
  const yaml = parseDocument(text, { lineCounter, prettyErrors: false, merge: true, logLevel: 'error' });
  const lineAt = (offset = 0) => `${file}:${lineCounter.linePos(offset).line || 1}`;
  const refuse = (message: string, offset?: number) => invalid(() => lineAt(offset), [{ at: [], message }], code);

  const [error] = [...yaml.errors, ...yaml.warnings];
  const quoting = ' A value that starts with * or !, or holds ": ", needs quotes.';
  const pasted = error && /^```|(?<=^ {0,40}|[:-])\u00a0/m.exec(text);
  if (pasted) throw refuse(`remove the ${pasted[0] === '```' ? 'Markdown fence' : 'no-break space'}.`, pasted.index);
  if (error?.code === 'MULTIPLE_DOCS') throw refuse(`a ${noun} is one document. Remove this "---".`, error.pos[0]);
  if (error)
    throw refuse(`${error.message}.${/TAG|ALIAS|IMPLICIT|UNEXPECTED/.test(error.code) ? quoting : ''}`, error.pos[0]);
  let value: unknown;
  try {
    value = yaml.toJS();
  } catch (cause) {
    const alias = /alias.*: (.+)$/.exec(messageOf(cause))?.[1];
    throw alias
      ? refuse(`*${alias} is not an alias.${quoting}`, text.indexOf(`*${alias}`))
      : refuse(`${messageOf(cause)}.`);
  }
  return { value, refuse, locate: (at: Place) => lineAt(offsetOf(yaml.contents, at)) };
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
