import { parse, type SyntaxNode } from 'unbash';

type Nodes = readonly (SyntaxNode | undefined)[];

const all = (nodes: Nodes = []): number => nodes.reduce((count, node) => count + force(node), 0);

/** Counts the nodes, which makes the parser build those that it puts off. It spells no word's value out. */
function force(node: SyntaxNode | undefined): number {
  switch (node?.type) {
    case undefined:
      return 0;
    case 'Word':
    case 'DoubleQuoted':
    case 'HereDocBody':
      return 1 + all(node.parts);
    case 'Command':
      return 1 + force(node.name) + all(node.prefix) + all(node.suffix);
    case 'Script':
    case 'CompoundList':
    case 'AndOr':
    case 'Pipeline':
      return 1 + all(node.commands);
    case 'Statement':
      return 1 + force(node.command);
    case 'CommandExpansion':
    case 'ProcessSubstitution':
      return 1 + force(node.script);
    case 'Assignment':
      return 1 + force(node.value);
    case 'Redirect':
    case 'HereString':
      return 1 + force(node.target);
    case 'Redirected':
      return 1 + force(node.command) + all(node.redirects);
    case 'HereDoc':
    case 'Subshell':
    case 'BraceGroup':
    case 'Function':
      return 1 + force(node.body);
    case 'For':
      return 1 + all(node.wordlist) + force(node.body);
    case 'While':
      return 1 + force(node.clause) + force(node.body);
    case 'If':
      return 1 + force(node.clause) + force(node.then) + force(node.else);
    // The rest are rare, and leaving them unparsed only makes the baseline harder to meet.
    default:
      return 1;
  }
}

/** `parse` alone leaves the parts of words, here-documents and nested scripts until they are asked for. */
export const parseWhole = (command: string): number => force(parse(command));
