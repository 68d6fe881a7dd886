import type { Plugin } from 'rolldown';
import { Visitor } from 'rolldown/utils';

/**
 * In Node 20, an object literal that begins with a spread gets a hidden class of its own, which slows all code that
 * touches it. The state machine copies records this way throughout, and a leading `...null` saves it about a quarter.
 */
export const quickSpreads: Plugin = {
  name: 'quick-spreads',
  // Not renderChunk, whose output is simplified again.
  generateBundle(_, bundle) {
    for (const chunk of Object.values(bundle)) {
      if (chunk.type !== 'chunk') continue;
      const { code } = chunk;
      const starts: number[] = [];
      new Visitor({
        ObjectExpression({ properties: [first] }) {
          if (first?.type === 'SpreadElement') starts.push(first.start);
        },
      }).visit(this.parse(code));
      starts.sort((a, b) => a - b);
      chunk.code = [0, ...starts].map((start, n) => code.slice(start, starts[n])).join('...null, ');
    }
  },
};
