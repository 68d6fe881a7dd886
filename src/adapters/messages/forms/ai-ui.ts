import { type Item, idOf, isItem, listOf } from '../shape.js';
import { attach, type Form, type ToolCall, type Transcript, type Writer } from '../transcript.js';

const startsStep = ({ type }: Item) => type === 'step-start' || type === 'steering-message';

/** A call whose input is still streaming was never made, and the SDK leaves it out of the prompt. */
function isHostCall({ type, state, providerExecuted }: Item): boolean {
  const isTool = type === 'dynamic-tool' || String(type).startsWith('tool-');
  return isTool && !providerExecuted && state !== 'input-streaming';
}

function settledParts(part: Item, { id, result, resumes }: ToolCall): Item[] {
  const { approval, output: _output, errorText: _errorText, preliminary: _preliminary, ...call } = part;
  if (resumes) {
    return [{ ...call, state: 'approval-responded', approval: { id: resumes, ...(approval as Item), approved: true } }];
  }
  if (!result) return [{ ...part, toolCallId: id }];
  // An output must fit the tool's schema and its `toModelOutput`, so nothing but the tool's own value goes there.
  if (result.kind !== 'value') return [{ ...call, toolCallId: id, state: 'output-error', errorText: result.content }];
  const note = result.note ? [{ type: 'text', text: result.note }] : [];
  return [{ ...call, toolCallId: id, state: 'output-available', output: result.content }, ...note];
}

function readCall(part: Item, path: string, transcript: Transcript, endsHistory: boolean): Writer {
  const tool = part.type === 'dynamic-tool' ? part.toolName : String(part.type).slice('tool-'.length);
  const call = transcript.call(idOf(part, 'toolCallId', path), tool, part.input);
  const approval = isItem(part.approval) ? part.approval : {};
  if (part.state === 'output-available' && !part.preliminary) attach(call, part, part.output);
  if (part.state === 'output-error') attach(call, part, part.errorText);
  if (part.state === 'output-denied') attach(call, part, approval.reason);
  call.endsHistory = endsHistory;
  return () => settledParts(part, call);
}

/** The AI SDK's `UIMessage`: a call and its result are one part, so nothing has to move. */
export const aiUi: Form = {
  idsUniqueIn: 'step',
  read: (messages, transcript) =>
    messages.map((message, index): Writer => {
      const path = `messages[${index}]`;
      const parts = listOf(message.parts, `${path}.parts`);
      if (message.role === 'user') transcript.userMessage();
      if (message.role !== 'assistant') return () => [message];
      if (parts.every(({ type, text }) => type === 'step-start' || (type === 'text' && text === ''))) return () => [];

      const lastStep = index === messages.length - 1 ? parts.findLastIndex(startsStep) : Infinity;
      transcript.beginStep();
      const writers = parts.map((part, at): Writer => {
        if (startsStep(part)) transcript.beginStep();
        return isHostCall(part) ? readCall(part, path, transcript, at > lastStep) : () => [part];
      });
      return () => [{ ...message, parts: writers.flatMap((write) => write()) }];
    }),
};
