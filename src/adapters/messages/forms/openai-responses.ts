import { textOf } from '../results.js';
import { type Item, idOf, parsed } from '../shape.js';
import type { Form, ToolCall } from '../transcript.js';

const isCall = (item: Item | undefined) => item?.type === 'function_call' || item?.type === 'custom_tool_call';
const isOutput = ({ type }: Item) => type === 'function_call_output' || type === 'custom_tool_call_output';

function outputItem([{ type }, { id, found, result }]: [Item, ToolCall]): Item {
  return { ...found?.item, type: `${type}_output`, call_id: id, ...(result && { output: textOf(result) }) };
}

/** A run of calls is followed by their outputs, so nothing comes between a reasoning item and the item after it. */
export const openaiResponses: Form = {
  idsUniqueIn: 'history',
  read(items, transcript) {
    let run: [Item, ToolCall][] = [];
    return items.map((item, index) => {
      const path = `messages[${index}]`;
      if (item.role === 'user') transcript.userMessage();
      if (isOutput(item)) {
        transcript.result(idOf(item, 'call_id', path), item, item.output);
        return () => [];
      }
      if (!isCall(item)) return () => [item];

      if (!isCall(items[index - 1])) {
        run = [];
        transcript.beginStep();
      }
      const input = item.type === 'function_call' ? parsed(item.arguments) : item.input;
      const call = transcript.call(idOf(item, 'call_id', path), item.name, input);
      run.push([item, call]);
      const answeredHere = isCall(items[index + 1]) ? [] : run;
      return () => [{ ...item, call_id: call.id }, ...answeredHere.map(outputItem)];
    });
  },
};
