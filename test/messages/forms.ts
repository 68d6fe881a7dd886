import { convertToModelMessages, generateText, validateUIMessages } from 'ai';
import { MockLanguageModelV4 } from 'ai/test';
import { generateText as generateTextV6 } from 'ai-v6';
import { MockLanguageModelV3 } from 'ai-v6/test';
import { expect } from 'vitest';
import type { MessageFormat } from '../../src/adapters/messages/index.js';

export interface Use {
  id: string;
  input: object;
  /** The AI SDK's approval parts, and the answer that the history claims. */
  approval?: 'asked' | 'yes' | 'no';
}

/** A history in no provider's form. */
export type Event =
  | { user: string }
  | { says: string }
  | { calls: Use[]; reasons?: boolean; searches?: boolean }
  | { results: { id: string; text: string }[]; text?: string };

interface TestForm {
  write(events: Event[]): any[];
  /** Throws if the provider would refuse the history. Gives each call's input and result, in order. */
  check(messages: any[]): Promise<{ id: string; input: any; result: string }[]>;
}

const unique = (ids: string[]) => expect(new Set(ids).size, `ids repeat: ${ids}`).toBe(ids.length);
const text = (value: unknown) => (typeof value === 'string' ? value : JSON.stringify(value));
const ofType = (message: any, type: string) =>
  Array.isArray(message?.content) ? message.content.filter((part) => part.type === type) : [];

const openaiChat: TestForm = {
  write: (events) =>
    events.flatMap((event): any => {
      if ('user' in event) return { role: 'user', content: event.user };
      if ('says' in event) return { role: 'assistant', content: event.says };
      if ('results' in event)
        return event.results.map(({ id, text }) => ({ role: 'tool', tool_call_id: id, content: text }));
      const tool_calls = event.calls.map(({ id, input }) => ({
        id,
        type: 'function',
        function: { name: 'refund', arguments: JSON.stringify(input) },
      }));
      return { role: 'assistant', content: null, tool_calls };
    }),
  async check(messages) {
    const pairs = messages.flatMap((message, index) => {
      if (message.role === 'assistant') expect(message.content || message.tool_calls?.length).toBeTruthy();
      if (!message.tool_calls) return [];
      const ids = message.tool_calls.map(({ id }) => id);
      const replies = messages.slice(index + 1, index + 1 + ids.length);
      expect(ids).not.toEqual([]);
      unique(ids);
      expect(replies.map((reply) => reply.role === 'tool' && reply.tool_call_id)).toEqual(ids);
      return message.tool_calls.map((call, at) => ({
        id: call.id,
        input: JSON.parse(call.function.arguments),
        result: replies[at].content,
      }));
    });
    expect(messages.filter(({ role }) => role === 'tool')).toHaveLength(pairs.length);
    return pairs;
  },
};

const openaiResponses: TestForm = {
  write: (events) =>
    events.flatMap((event, index): any => {
      if ('user' in event) return { role: 'user', content: event.user };
      if ('says' in event) return { type: 'message', role: 'assistant', content: event.says || 'Hm.' };
      if ('results' in event) {
        return event.results.map(({ id, text }) => ({ type: 'function_call_output', call_id: id, output: text }));
      }
      const items = [
        ...(event.searches ? [{ type: 'web_search_call', id: `ws_${index}`, status: 'completed' }] : []),
        ...event.calls.map(({ id, input }) => ({
          type: 'function_call',
          call_id: id,
          name: 'refund',
          arguments: JSON.stringify(input),
        })),
      ];
      const reasoning = { type: 'reasoning', id: `rs_${index}`, summary: [], leadsTo: items[0]?.type };
      return event.reasons && items.length > 0 ? [reasoning, ...items] : items;
    }),
  async check(items) {
    const calls = items.filter(({ type }) => type === 'function_call');
    const outputs = items.filter(({ type }) => type === 'function_call_output');
    unique(calls.map(({ call_id }) => call_id));
    expect(outputs.map(({ call_id }) => call_id)).toEqual(calls.map(({ call_id }) => call_id));
    for (const [index, item] of items.entries()) {
      if (item.type === 'reasoning') expect(items[index + 1].type).toBe(item.leadsTo);
    }
    return calls.map((call, at) => {
      const between = items.slice(items.indexOf(call), items.indexOf(outputs[at]));
      expect(between).not.toEqual([]);
      expect(between.filter(({ type }) => !type?.startsWith('function_call'))).toEqual([]);
      return { id: call.call_id, input: JSON.parse(call.arguments), result: outputs[at].output };
    });
  },
};

const anthropic: TestForm = {
  write: (events) =>
    events.map((event, index) => {
      if ('user' in event) return { role: 'user', content: event.user };
      if ('says' in event) return { role: 'assistant', content: event.says };
      if ('results' in event) {
        const results = event.results.map(({ id, text }) => ({ type: 'tool_result', tool_use_id: id, content: text }));
        return { role: 'user', content: [...(event.text ? [{ type: 'text', text: event.text }] : []), ...results] };
      }
      const search = [
        { type: 'server_tool_use', id: `srvtoolu_${index}`, name: 'web_search', input: {} },
        { type: 'web_search_tool_result', tool_use_id: `srvtoolu_${index}`, content: [] },
      ];
      const content = [
        ...(event.reasons ? [{ type: 'thinking', thinking: 'Hm.', signature: 'signed' }] : []),
        ...(event.searches ? search : []),
        ...event.calls.map(({ id, input }) => ({ type: 'tool_use', id, name: 'refund', input })),
      ];
      return { role: 'assistant', content };
    }),
  async check(messages) {
    const pairs = messages.flatMap((message, index) => {
      expect(message.content.length).toBeGreaterThan(0);
      const calls = ofType(message, 'tool_use');
      if (calls.length === 0) return [];
      const next = messages[index + 1];
      expect(next.role).toBe('user');
      const first = next.content.slice(0, calls.length);
      expect(first.map((block) => block.type === 'tool_result' && block.tool_use_id)).toEqual(
        calls.map(({ id }) => id),
      );
      return calls.map(({ id, input }, at) => ({ id, input, result: first[at].content }));
    });
    unique(pairs.map(({ id }) => id));
    for (const { id } of pairs) expect(id).toMatch(/^[\w-]+$/);
    expect(messages.flatMap((message) => ofType(message, 'tool_result'))).toHaveLength(pairs.length);
    return pairs;
  },
};

const REPLY: any = {
  content: [{ type: 'text', text: 'ok' }],
  finishReason: { unified: 'stop' },
  usage: { inputTokens: { total: 1 }, outputTokens: { total: 1 } },
  warnings: [],
};

/** What a provider is sent, once both majors of the SDK have validated and converted the history. */
async function promptOf(history: any[]): Promise<any[]> {
  const messages = [{ role: 'user', content: 'Hello.' }, ...history];
  await generateTextV6({ model: new MockLanguageModelV3({ doGenerate: REPLY }), messages });
  const model = new MockLanguageModelV4({ doGenerate: REPLY });
  await generateText({ model, messages });
  return model.doGenerateCalls[0].prompt;
}

const ai: TestForm = {
  write: (events) =>
    events.flatMap((event, index): any => {
      if ('user' in event) return { role: 'user', content: event.user };
      if ('says' in event) return { role: 'assistant', content: event.says };
      if ('results' in event) {
        const content = event.results.map(({ id, text }) => ({
          type: 'tool-result',
          toolCallId: id,
          toolName: 'refund',
          output: { type: 'text', value: text },
        }));
        return { role: 'tool', content };
      }
      const search = { toolCallId: `ws_${index}`, toolName: 'search' };
      const searchParts = [
        { ...search, type: 'tool-call', input: {}, providerExecuted: true },
        { ...search, type: 'tool-result', output: { type: 'text', value: 'found' } },
      ];
      const content = [
        ...(event.reasons ? [{ type: 'reasoning', text: 'Hm.' }] : []),
        ...(event.searches ? searchParts : []),
        ...event.calls.flatMap(({ id, input, approval }, at) => [
          { type: 'tool-call', toolCallId: id, toolName: 'refund', input },
          ...(approval ? [{ type: 'tool-approval-request', toolCallId: id, approvalId: `ap_${index}_${at}` }] : []),
        ]),
      ];
      const responses = event.calls.flatMap(({ approval }, at) =>
        approval === 'yes' || approval === 'no'
          ? { type: 'tool-approval-response', approvalId: `ap_${index}_${at}`, approved: approval === 'yes' }
          : [],
      );
      return [{ role: 'assistant', content }, ...(responses.length > 0 ? [{ role: 'tool', content: responses }] : [])];
    }),
  async check(messages) {
    const prompt = await promptOf(messages);
    const pairs = prompt.flatMap((message, index) => {
      expect(message.content.filter((part) => part.text !== '')).not.toEqual([]);
      const calls = ofType(message, 'tool-call').filter((call) => !call.providerExecuted);
      if (calls.length === 0) return [];
      const ids = calls.map(({ toolCallId }) => toolCallId);
      const next = prompt[index + 1];
      unique(ids);
      expect(next.role).toBe('tool');
      expect(next.content.map(({ toolCallId }) => toolCallId)).toEqual(ids);
      return calls.map(({ toolCallId, input }, at) => ({
        id: toolCallId,
        input,
        result: text(next.content[at].output.value),
      }));
    });
    expect(prompt.filter(({ role }) => role === 'tool').flatMap(({ content }) => content)).toHaveLength(pairs.length);
    return pairs;
  },
};

const aiUi: TestForm = {
  write(events) {
    const messages: any[] = [];
    for (const [index, event] of events.entries()) {
      if ('user' in event) {
        messages.push({ id: `m${index}`, role: 'user', parts: [{ type: 'text', text: event.user }] });
      } else if ('results' in event) {
        for (const { id, text } of event.results) {
          const part = messages.flatMap(({ parts }) => parts).findLast(({ toolCallId }) => toolCallId === id);
          if (part && !part.output)
            Object.assign(part, { state: 'output-available', output: text, approval: undefined });
        }
      } else if ('says' in event) {
        messages.push({ id: `m${index}`, role: 'assistant', parts: [{ type: 'text', text: event.says }] });
      } else {
        if (messages.at(-1)?.role !== 'assistant' || !messages.at(-1).parts[0]?.text) {
          messages.push({ id: `m${index}`, role: 'assistant', parts: [] });
        }
        const search = { type: 'tool-search', toolCallId: `ws_${index}`, providerExecuted: true, input: {} };
        messages.at(-1).parts.push(
          { type: 'step-start' },
          ...(event.reasons ? [{ type: 'reasoning', text: 'Hm.' }] : []),
          ...(event.searches ? [{ ...search, state: 'output-available', output: 'found' }] : []),
          ...event.calls.map(({ id, input, approval }, at) => ({
            type: 'tool-refund',
            toolCallId: id,
            input,
            state: approval === 'asked' ? 'approval-requested' : approval ? 'approval-responded' : 'input-available',
            approval: approval && {
              id: `ap_${index}_${at}`,
              ...(approval !== 'asked' && { approved: approval === 'yes' }),
            },
          })),
        );
      }
    }
    return messages;
  },
  async check(messages) {
    if (messages.length > 0) await validateUIMessages({ messages });
    return ai.check(await convertToModelMessages(messages));
  },
};

export const FORMS: Record<MessageFormat, TestForm> = {
  'openai-chat': openaiChat,
  'openai-responses': openaiResponses,
  anthropic,
  ai,
  'ai-ui': aiUi,
};

export const FORMATS = Object.keys(FORMS) as MessageFormat[];
