import { textOf } from '../results.js';
import { type Item, idOf, isItem, listOf, parsed } from '../shape.js';
import type { Form, ToolCall, Transcript, Writer } from '../transcript.js';

function toolMessage({ id, found, result }: ToolCall): Item {
  return { ...found?.item, role: 'tool', tool_call_id: id, ...(result && { content: textOf(result) }) };
}

function isEmpty({ content, refusal, audio, function_call }: Item): boolean {
  const hasNoContent = content === null || content === '' || (Array.isArray(content) && content.length === 0);
  return hasNoContent && !refusal && !audio && !function_call;
}

function readCall(item: Item, path: string, transcript: Transcript): ToolCall {
  const id = idOf(item, 'id', path);
  if (isItem(item.custom)) return transcript.call(id, item.custom.name, item.custom.input);
  const called = isItem(item.function) ? item.function : {};
  return transcript.call(id, called.name, parsed(called.arguments));
}

function readAssistant(message: Item, path: string, transcript: Transcript): Writer {
  const { tool_calls, ...withoutCalls } = message;
  const items = listOf(tool_calls ?? [], `${path}.tool_calls`);
  // An empty list of calls is refused too.
  if (items.length === 0) return () => (isEmpty(message) ? [] : [withoutCalls]);
  transcript.beginStep();
  const calls = items.map((item) => readCall(item, path, transcript));
  return () => [
    { ...message, tool_calls: calls.map(({ id }, index) => ({ ...items[index], id })) },
    ...calls.map(toolMessage),
  ];
}

/** An assistant message is followed at once by one `tool` message for each of its calls. */
export const openaiChat: Form = {
  idsUniqueIn: 'step',
  read: (messages, transcript) =>
    messages.map((message, index) => {
      const path = `messages[${index}]`;
      if (message.role === 'assistant') return readAssistant(message, path, transcript);
      if (message.role === 'user') transcript.userMessage();
      if (message.role !== 'tool') return () => [message];
      transcript.result(idOf(message, 'tool_call_id', path), message, message.content);
      return () => [];
    }),
};
