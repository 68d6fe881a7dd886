import type { REST } from '@discordjs/rest';
import { peer } from '../../core/peer.js';
import { DeliveryError } from '../../delivery/attempt.js';
import type { RequestChannel } from '../../delivery/channel.js';
import { LABELS, LINK_LABEL } from '../chat/card.js';
import { type ChatMessage, type ChatOptions, chatChannel } from '../chat/chat.js';
import { LONGEST_NOTE, NOTE_QUESTION, type Respond } from '../chat/taps.js';
import { baseUrl, refusal, required } from '../service.js';
import { followGateway, gatewayLibrary } from './gateway.js';

export interface DiscordOptions extends ChatOptions {
  /** The bot's token. */
  token: string;
  /** The id of the channel to post in. */
  channel: string;
  /** Default: Discord's own. */
  apiUrl?: string;
}

interface Interaction {
  id: string;
  token: string;
  member?: { user: { id: string } };
  user?: { id: string };
  data?: { custom_id?: string; components?: { components?: { value?: string }[] }[] };
}

const COMPONENT = { row: 1, button: 2, textInput: 4 };
const STYLE = { approve: 3, deny: 4, explain: 2, link: 5, paragraph: 2 };
const REPLY = { message: 4, dialog: 9 };
const FLAG = { noEmbeds: 4, ephemeral: 64 };

const rowOf = (components: object[]) => (components.length > 0 ? [{ type: COMPONENT.row, components }] : []);

function contentOf({ title, body, buttons, link }: ChatMessage) {
  const all = [
    ...buttons.map(({ verb, label, value }) => ({ style: STYLE[verb], label, custom_id: value })),
    ...(link && buttons.length > 0 ? [{ style: STYLE.link, label: LINK_LABEL, url: link }] : []),
  ];
  return {
    content: `**${title.replaceAll('_', '\\_')}**\n\`\`\`text\n${body}\n\`\`\``,
    components: rowOf(all.map((button) => ({ type: COMPONENT.button, ...button }))),
    allowed_mentions: { parse: [] },
    flags: FLAG.noEmbeds,
  };
}

function noteDialog(custom_id: string) {
  const input = { custom_id: 'note', label: NOTE_QUESTION, style: STYLE.paragraph, max_length: LONGEST_NOTE };
  return { custom_id, title: LABELS.explain, components: rowOf([{ type: COMPONENT.textInput, ...input }]) };
}

const UNKNOWN_MESSAGE = 10008;

function interpret(error: Error): Error {
  const { message, retryAfter, status } = error as Error & { retryAfter?: number; status?: number };
  if (retryAfter !== undefined) return new DeliveryError('it is rate limited', { retryAfter });
  return status ? refusal(message, status) : error;
}

export function discord(options: DiscordOptions): RequestChannel<string> {
  const token = required(options.token, "Discord's `token`");
  const channel = required(options.channel, "Discord's `channel`");
  const api = options.apiUrl && { api: baseUrl(options.apiUrl, '`apiUrl`') };
  const messages = `/channels/${channel}/messages` as const;
  let client: REST;
  // After one 401 the library forgets the token, and every later error would hide the cause.
  const rest = () => client.setToken(token);

  async function take({ id, token: once, member, user, data }: Interaction, respond: Respond): Promise<void> {
    const account = (member?.user ?? user)?.id;
    if (!account || !data?.custom_id) return;
    const note = data.components && (data.components[0]?.components?.[0]?.value ?? '');
    const content = await respond({ account, value: data.custom_id, note });
    const body = content
      ? { type: REPLY.message, data: { content, flags: FLAG.ephemeral } }
      : { type: REPLY.dialog, data: noteDialog(data.custom_id) };
    await rest().post(`/interactions/${id}/${once}/callback`, { body, auth: false });
  }

  return chatChannel(
    {
      name: 'discord',
      bot: token,
      chat: channel,
      secrets: [token],
      // Of 2,000, with room for the title and the fence.
      fits: (body) => body.length <= 1850,
      // Nothing can be escaped inside a fence, so a backtick that could help to end it is spelled out.
      escape: (body) => body.replace(/`(?=`)/g, '⟨U+0060⟩'),
      async load() {
        const [{ REST }] = await Promise.all([
          peer('@discordjs/rest', 'Discord', import('@discordjs/rest')),
          gatewayLibrary(),
        ]);
        client ??= new REST({ ...api, retries: 0, rejectOnRateLimit: () => true });
      },
      async send(message, { id, askedAt = 0 }, signal) {
        // With the nonce, a repeat after a lost reply finds the first message.
        const body = { ...contentOf(message), nonce: id.slice(0, 16) + askedAt.toString(36), enforce_nonce: true };
        return ((await rest().post(messages, { body, signal })) as { id: string }).id;
      },
      edit: (id, message, signal) => rest().patch(`${messages}/${id}`, { body: contentOf(message), signal }),
      say(words, { id, accounts }, signal) {
        const content = [words, ...accounts.map((account) => `<@${account}>`)].join(' ');
        const message_reference = id && { message_id: id, fail_if_not_exists: false };
        return rest().post(messages, {
          body: { content, message_reference, allowed_mentions: { users: accounts } },
          signal,
        });
      },
      listen(respond, connecting) {
        const onInteraction = (interaction: object) => take(interaction as Interaction, respond).catch(() => {});
        return followGateway({ token, rest: rest() }, onInteraction, connecting);
      },
      isDeleted: (error) => 'code' in error && error.code === UNKNOWN_MESSAGE,
      interpret,
    },
    options,
  );
}
