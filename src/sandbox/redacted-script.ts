// Takes secrets out of a shell script by position, so that its blocks stay whole.
import { type HereDoc, parse, type SyntaxNode } from '../shell/syntax.js';

interface Cut {
  pos: number;
  end: number;
  put: string;
}

/** The empty command can stand in place of each of these. */
const REPLACEABLE = /^(Pipeline|Command|TestCommand|ArithmeticCommand|Word)$/;
const COMMENT = /(?<![^\s;])#.*/g;

/** The outermost nodes of those types, at or below a node. */
function nodesIn(node: unknown, types: RegExp): SyntaxNode[] {
  if (typeof node !== 'object' || node === null) return [];
  if ('type' in node && types.test(String(node.type))) return [node as SyntaxNode];
  return Object.values(node).flatMap((child) => nodesIn(child, types));
}

function withCuts(text: string, cuts: Cut[], start = 0, end = text.length): string {
  let [kept, at] = ['', start];
  for (const cut of cuts.toSorted((a, b) => a.pos - b.pos)) {
    kept += text.slice(at, cut.pos) + cut.put;
    at = Math.max(at, cut.end);
  }
  return kept + text.slice(at, end);
}

/** Without the assignments, commands, words and comments that hold a secret. A script that does not parse stays as it is. */
export function withoutSecretCommands(text: string, holdsSecret: (text: string) => boolean): string {
  const script = parse(text);
  if (script.errors?.length) return text;
  const textOf = ({ pos, end }: { pos: number; end: number }) => text.slice(pos, end);

  function cutsIn(node: SyntaxNode): Cut[] {
    const documents = (nodesIn(node, /^HereDoc$/) as HereDoc[]).map(({ body, closing = body }) => ({
      pos: body.pos,
      end: closing.end,
      put: '',
    }));
    if (!holdsSecret([node, ...documents].map(textOf).join('\n'))) return [];
    const parts = node.type === 'Command' ? [...node.prefix, ...node.suffix] : [];
    const secrets = parts.filter((part) => holdsSecret(textOf(part))).map(({ pos, end }) => ({ pos, end, put: '' }));
    // One must stay, since `export` alone prints every variable.
    const keepsOthers =
      parts.every(({ type }) => type === 'Assignment') &&
      secrets.length < parts.length &&
      !holdsSecret(withCuts(text, secrets, node.pos, node.end));
    return keepsOthers ? secrets : [{ pos: node.pos, end: node.end, put: ':' }, ...documents];
  }

  const nodes = nodesIn(script, REPLACEABLE);
  const comments = [...text.matchAll(COMMENT)]
    .filter(
      ({ 0: comment, index }) => holdsSecret(comment) && !nodes.some(({ pos, end }) => pos <= index && index < end),
    )
    .map(({ 0: comment, index }) => ({ pos: index, end: index + comment.length, put: '' }));
  return withCuts(text, [...nodes.flatMap(cutsIn), ...comments]);
}
