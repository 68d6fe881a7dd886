import { textOf } from '../results.js';
import { contentOf, type Item, idOf, isBlank } from '../shape.js';
import type { Form, ToolCall, Transcript, Writer } from '../transcript.js';

const isResult = ({ type }: Item) => type === 'tool_result';

function resultBlock({ id, found, result }: ToolCall): Item {
  if (!result) return { ...found?.item, tool_use_id: id };
  const { is_error: _, ...kept } = found?.item ?? {};
  const failure = result.kind === 'error' && { is_error: true };
  return { ...kept, type: 'tool_result', tool_use_id: id, content: textOf(result), ...failure };
}

function readCalls(blocks: Item[], path: string, transcript: Transcript): (ToolCall | undefined)[] {
  transcript.beginStep();
  return blocks.map((block) =>
    block.type === 'tool_use' ? transcript.call(idOf(block, 'id', path), block.name, block.input) : undefined,
  );
}

/** The results of an assistant message's calls come first in the user message right after it. */
export const anthropic: Form = {
  idsUniqueIn: 'history',
  read(messages, transcript) {
    /** The calls of the message before, if this one is to carry their results. */
    let carried: ToolCall[] = [];
    return messages.map((message, index): Writer => {
      const path = `messages[${index}]`;
      const blocks = contentOf(message, path);
      const others = blocks.filter((block) => !isResult(block));
      const readResults = () => {
        for (const block of blocks.filter(isResult)) {
          transcript.result(idOf(block, 'tool_use_id', path), block, block.content);
        }
      };

      if (message.role !== 'assistant') {
        const calls = carried;
        carried = [];
        readResults();
        if (message.role === 'user' && others.length > 0) transcript.userMessage();
        if (others.length === blocks.length) return () => [message];
        return () =>
          calls.length + others.length > 0 ? [{ ...message, content: [...calls.map(resultBlock), ...others] }] : [];
      }

      const callAt = readCalls(others, path, transcript);
      const calls = callAt.filter((call) => call !== undefined);
      readResults();
      if (isBlank(others)) return () => [];
      if (calls.length === 0 && others.length === blocks.length) return () => [message];

      const next = messages[index + 1];
      const nextCarries = next?.role === 'user' && contentOf(next, `messages[${index + 1}]`).some(isResult);
      if (nextCarries) carried = calls;
      const content = others.map((block, at) => (callAt[at] ? { ...block, id: callAt[at].id } : block));
      return () => [
        { ...message, content },
        ...(nextCarries || calls.length === 0 ? [] : [{ role: 'user', content: calls.map(resultBlock) }]),
      ];
    });
  },
};
