import { HoldpointError } from '../../core/errors.js';
import { isJsonObject } from '../../core/json.js';

/** A message, or a part of one. Whatever is not about tool calls is passed through unread. */
export type Item = Record<string, unknown>;

export const isItem: (value: unknown) => value is Item = isJsonObject;

function malformed(path: string, expected: string): never {
  throw new HoldpointError('misuse', `${path} must be ${expected}. Does \`format\` name the form of this history?`);
}

export function listOf(value: unknown, path: string): Item[] {
  if (!Array.isArray(value)) malformed(path, 'a list');
  const stray = value.findIndex((item) => !isItem(item));
  return stray < 0 ? value : malformed(`${path}[${stray}]`, 'an object');
}

export function idOf(item: Item, key: string, path: string): string {
  const id = item[key];
  return typeof id === 'string' && id !== '' ? id : malformed(`${path}: \`${key}\``, 'a tool call id');
}

/** The parts of a message whose content is either text or a list. */
export function contentOf({ content }: Item, path: string): Item[] {
  if (typeof content !== 'string') return listOf(content, `${path}.content`);
  return [{ type: 'text', text: content }];
}

export function isBlank(parts: Item[]): boolean {
  return parts.every(({ type, text }) => type === 'text' && text === '');
}

/** The value that a text spells in JSON, or else the text. */
export function parsed(text: unknown): unknown {
  try {
    return typeof text === 'string' ? JSON.parse(text) : text;
  } catch {
    return text;
  }
}
