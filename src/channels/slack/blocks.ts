import { LABELS, LINK_LABEL } from '../chat/card.js';
import type { ChatMessage } from '../chat/chat.js';
import { LONGEST_NOTE, NOTE_QUESTION } from '../chat/taps.js';

export const LINK_ACTION = 'inbox';

const plain = (text: string) => ({ type: 'plain_text' as const, text, emoji: false });
const STYLES = { approve: 'primary', deny: 'danger', explain: undefined } as const;

/** The body is one preformatted text element, in which Slack finds no markup, mention or link. */
export function contentOf({ title, body, buttons, link }: ChatMessage) {
  const elements = [
    ...buttons.map(({ verb, label, value }) => ({ text: plain(label), action_id: verb, value, style: STYLES[verb] })),
    ...(link && buttons.length > 0 ? [{ text: plain(LINK_LABEL), action_id: LINK_ACTION, url: link }] : []),
  ].map((button) => ({ type: 'button', ...button }));
  const blocks = [
    { type: 'header', text: plain(title) },
    { type: 'rich_text', elements: [{ type: 'rich_text_preformatted', elements: [{ type: 'text', text: body }] }] },
    ...(elements.length > 0 ? [{ type: 'actions', elements }] : []),
  ];
  return { text: title, blocks };
}

export function noteDialog(value: string) {
  const element = { type: 'plain_text_input', action_id: 'note', multiline: true, max_length: LONGEST_NOTE };
  return {
    type: 'modal' as const,
    private_metadata: value,
    title: plain(LABELS.explain),
    submit: plain(LABELS.deny),
    blocks: [{ type: 'input', block_id: 'note', label: plain(NOTE_QUESTION), element }],
  };
}
