const usage = { inputTokens: { total: 1 }, outputTokens: { total: 1 } };

export function replyOf(step) {
  if (typeof step === 'string') {
    return { content: [{ type: 'text', text: step }], finishReason: { unified: 'stop' }, usage, warnings: [] };
  }
  const content = step.map(({ id, name, args }) => ({
    type: 'tool-call',
    toolCallId: id,
    toolName: name,
    input: JSON.stringify(args),
  }));
  return { content, finishReason: { unified: 'tool-calls' }, usage, warnings: [] };
}

/** A model for the AI SDK or Mastra that takes these steps and then says "done". */
export function scriptedModel(Mock, ...steps) {
  const next = () => replyOf(steps.shift() ?? 'done');
  return new Mock({
    doGenerate: async () => next(),
    doStream: async () => {
      const { content, finishReason } = next();
      const text = (delta) => [
        { type: 'text-start', id: 't' },
        { type: 'text-delta', id: 't', delta },
        { type: 'text-end', id: 't' },
      ];
      const parts = content.flatMap((part) => (part.type === 'text' ? text(part.text) : [part]));
      return { stream: ReadableStream.from([...parts, { type: 'finish', finishReason, usage }]) };
    },
  });
}

/** The tool results in the last prompt that the model was sent. */
export function resultsSeenBy(model) {
  const { prompt } = [...model.doGenerateCalls, ...model.doStreamCalls].at(-1);
  const parts = prompt.flatMap((message) => (message.role === 'tool' ? message.content : []));
  return parts
    .filter((part) => part.type === 'tool-result')
    .map(({ toolCallId, output }) => ({ id: toolCallId, ...output }));
}
