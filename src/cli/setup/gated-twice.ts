import { messageOf } from '../../core/errors.js';
import type { Agent } from './agents.js';
import { readText, withoutBom } from './files.js';
import { serversIn } from './mcp-file.js';

/**
 * Warnings about an agent's servers that the user has put behind the gateway. The hook does not step aside for these
 * by itself: a settings file cannot prove that the server which is running is the one that it names.
 */
export function* gatedTwice({ mcpFiles }: Agent): Iterable<string> {
  for (const file of new Set(mcpFiles)) {
    try {
      for (const { name } of serversIn(withoutBom(readText(file) ?? '')).filter(({ gated }) => gated)) {
        yield `"${name}" in ${file} is behind \`holdpoint mcp\` as well as the hook, so it asks twice. ` +
          'Take the gateway out: the hook sees its calls.';
      }
    } catch (error) {
      yield `${file} was not checked: ${messageOf(error)}.`;
    }
  }
}
