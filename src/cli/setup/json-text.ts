import {
  createScanner,
  findNodeAtLocation,
  getNodeValue,
  type JSONPath,
  type Node,
  type ParseError,
  parseTree,
  printParseErrorCode,
} from 'jsonc-parser';
import type { Json, JsonObject } from '../../core/json.js';

// The library's own `modify` lays out the neighbouring lines afresh and drops their comments, so edits are made here.

const lineAt = (text: string, offset: number) => text.slice(0, offset).split('\n').length;
const endOf = (node: Node) => node.offset + node.length;
const splice = (text: string, from: number, to: number, put = '') => text.slice(0, from) + put + text.slice(to);

function assertNoRepeats(text: string, node: Node): void {
  const keys = new Set<string>();
  for (const child of node.children ?? []) {
    const key = node.type === 'object' ? child.children?.[0]?.value : undefined;
    if (keys.has(key)) throw new Error(`line ${lineAt(text, child.offset)}: "${key}" appears twice`);
    if (key !== undefined) keys.add(key);
    assertNoRepeats(text, child);
  }
}

function treeOf(text: string): Node | undefined {
  const errors: ParseError[] = [];
  const tree = parseTree(text, errors, { allowTrailingComma: true, allowEmptyContent: true });
  const [first] = errors;
  if (first) {
    const problem = printParseErrorCode(first.error).replace(/\B[A-Z]/g, ' $&');
    throw new Error(`line ${lineAt(text, first.offset)} is not valid JSON: ${problem.toLowerCase()}`);
  }
  if (tree && tree.type !== 'object') throw new Error('it is not a JSON object');
  if (tree) assertNoRepeats(text, tree);
  return tree;
}

/** Settings that may hold comments. An empty file has none. Throws for what is malformed or ambiguous. */
export function parseSettings(text: string): JsonObject {
  const tree = treeOf(text);
  return tree ? getNodeValue(tree) : {};
}

export const listAt = (value: Json | undefined): Json[] => (Array.isArray(value) ? value : []);

/** Where the comma after a node is, if it has one. */
function commaAfter(text: string, node: Node): number | undefined {
  const scanner = createScanner(text, true);
  scanner.setPosition(endOf(node));
  scanner.scan();
  return text[scanner.getTokenOffset()] === ',' ? scanner.getTokenOffset() : undefined;
}

function layoutOf(text: string) {
  return { eol: text.includes('\r\n') ? '\r\n' : '\n', step: /^[ \t]+(?=")/m.exec(text)?.[0] ?? '  ' };
}

function indentAt(text: string, offset: number): string {
  return /^[ \t]*/.exec(text.slice(text.lastIndexOf('\n', offset) + 1))?.[0] ?? '';
}

function addChild(text: string, parent: Node, key: string | undefined, value: Json): string {
  const { eol, step } = layoutOf(text);
  const outer = indentAt(text, parent.offset);
  const label = key === undefined ? '' : `${JSON.stringify(key)}: `;
  const child = `\n${label}${JSON.stringify(value, null, step)}`.replaceAll('\n', eol + outer + step);
  const close = endOf(parent) - 1;
  const at = text.slice(0, close).trimEnd().length;
  const added = splice(text, at, at, child + (text.slice(at, close).includes('\n') ? '' : eol + outer));
  const last = parent.children?.at(-1);
  return last && commaAfter(text, last) === undefined ? splice(added, endOf(last), endOf(last), ',') : added;
}

/** Sets the value at a path, making what leads to it. `-1` stands for a new item at the end of a list. */
export function put(text: string, path: JSONPath, value: Json): string {
  const tree = treeOf(text);
  if (!tree) {
    const { eol } = layoutOf(text);
    return put(`${text}${/[^\n]$/.test(text) ? eol : ''}{}${eol}`, path, value);
  }
  const key = path.at(-1);
  const above = path.slice(0, -1);
  const parent = findNodeAtLocation(tree, above);
  if (!parent) return put(text, above, key === -1 ? [value] : { [key as string]: value });
  if (parent.type !== (key === -1 ? 'array' : 'object')) {
    throw new Error(`"${above.join('.')}" is not ${key === -1 ? 'a list' : 'an object'}`);
  }
  const node = key === -1 ? undefined : findNodeAtLocation(tree, path);
  if (node) return splice(text, node.offset, endOf(node), JSON.stringify(value));
  return addChild(text, parent, key === -1 ? undefined : (key as string), value);
}

/** Puts texts at the front of a list, on the line where it opens. */
export function prepend(text: string, path: JSONPath, items: string[]): string {
  const list = findNodeAtLocation(treeOf(text) as Node, path);
  if (!list) return put(text, path, items);
  if (list.type !== 'array') throw new Error(`"${path.join('.')}" is not a list`);
  const [first] = list.children ?? [];
  const at = first?.offset ?? list.offset + 1;
  return splice(text, at, at, items.map((item) => JSON.stringify(item)).join(', ') + (first ? ', ' : ''));
}

/** Takes out the value at a path, with its comma and its line, and leaves every comment around it. */
export function remove(text: string, path: JSONPath): string {
  const value = findNodeAtLocation(treeOf(text) as Node, path) as Node;
  const node = value.parent?.type === 'property' ? value.parent : value;
  const siblings = node.parent?.children ?? [];
  const previous = siblings[siblings.indexOf(node) - 1];
  const own = commaAfter(text, node);
  const rest = own === undefined ? text : splice(text, own, own + 1);
  const gap = /^[ \t]*/.exec(rest.slice(endOf(node)))?.[0].length ?? 0;
  const endsLine = /[\r\n]/.test(rest[endOf(node) + gap] ?? '');
  const from = endsLine ? rest.slice(0, node.offset).trimEnd().length : node.offset;
  const tail = rest.slice(endOf(node) + gap);
  // What was on one line before something was put in it closes up again.
  const closesUp = /^\s*[\]}]/.test(tail) && !/\n|\/\//.test(rest.slice(node.parent?.offset, from));
  const cut = rest.slice(0, from) + (closesUp ? tail.trimStart() : tail);
  const earlier = own === undefined && previous ? commaAfter(cut, previous) : undefined;
  return earlier === undefined ? cut : splice(cut, earlier, earlier + 1);
}
