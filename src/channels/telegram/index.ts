import type { Api, GrammyError, HttpError } from 'grammy';
import type { MessageEntity, Update } from 'grammy/types';
import { peer } from '../../core/peer.js';
import type { RequestChannel } from '../../delivery/channel.js';
import { LINK_LABEL } from '../chat/card.js';
import { type ChatMessage, type ChatOptions, chatChannel } from '../chat/chat.js';
import { NOTE_QUESTION, type Respond } from '../chat/taps.js';
import { baseUrl, refusal, required } from '../service.js';

export interface TelegramOptions extends ChatOptions {
  /** The bot's token. */
  token: string;
  /** The id of the chat to post in. */
  chat: string | number;
  /** Default: Telegram's own. */
  apiUrl?: string;
}

/** The library types a signal as that of its polyfill. */
type Signal = Parameters<Api['getMe']>[0];

const POLL_SECONDS = 25;
const ASKING = `${NOTE_QUESTION} Reply to this message to deny the request.\n\n`;

/** No parse mode is used: the body is marked as preformatted by its offsets, so nothing in it can end that. */
function contentOf({ title, body, buttons, link }: Pick<ChatMessage, 'title' | 'body' | 'buttons' | 'link'>) {
  const entities: MessageEntity[] = [
    { type: 'bold', offset: 0, length: title.length },
    { type: 'pre', offset: title.length + 1, length: body.length },
  ];
  const row = buttons.map(({ label, value }) => ({ text: label, callback_data: value }));
  // A link in the text, because Telegram refuses the whole message for a button whose address it dislikes.
  const text = `${title}\n${body}${link && row.length > 0 ? `\n${LINK_LABEL}: ${link}` : ''}`;
  const reply_markup = { inline_keyboard: row.length > 0 ? [row.slice(0, -1), row.slice(-1)] : [] };
  return { text, entities, reply_markup, link_preview_options: { is_disabled: true } };
}

function interpret(error: Error): Error {
  const { message, error_code, parameters } = error as Partial<GrammyError> & Error;
  const movedTo = parameters?.migrate_to_chat_id;
  if (movedTo) return refusal(`this group has become a supergroup. Set \`chat\` to its new id, ${movedTo}`, 400);
  if (error_code) return refusal(message, error_code, parameters?.retry_after);
  // The library leaves out why the network failed, because the whole cause holds the token.
  const { code } = ((error as HttpError).error ?? {}) as { code?: string };
  return code ? new Error(`it could not be reached (${code})`) : error;
}

export function telegram(options: TelegramOptions): RequestChannel<string> {
  const token = required(options.token, "Telegram's `token`");
  const chat_id = required(options.chat?.toString(), "Telegram's `chat`");
  const apiRoot = options.apiUrl && baseUrl(options.apiUrl, '`apiUrl`');
  const [bot, secret] = token.split(':');
  let api: Api;
  let offset: number | undefined;

  /** Not waited for, so that one reply which hangs holds up nobody else's tap. */
  const reply = (sending: Promise<unknown>) => void sending.catch(() => {});

  async function take({ callback_query: tap, message }: Update, respond: Respond): Promise<void> {
    if (tap?.data) {
      const text = await respond({ account: String(tap.from.id), value: tap.data });
      const question = { reply_markup: { force_reply: true as const } };
      if (!text) reply(api.sendMessage(tap.message?.chat.id ?? chat_id, ASKING + tap.data, question));
      return reply(api.answerCallbackQuery(tap.id, { text }));
    }
    const asked = message?.reply_to_message;
    if (!message?.from || !message.text || String(asked?.from?.id) !== bot || !asked?.text?.startsWith(ASKING)) return;
    const value = asked.text.slice(ASKING.length);
    const text = await respond({ account: String(message.from.id), value, note: message.text });
    if (text) reply(api.sendMessage(message.chat.id, text));
  }

  return chatChannel(
    {
      name: 'telegram',
      bot: `telegram ${bot}`,
      chat: `${bot} ${chat_id}`,
      // The token is in each URL, which a proxy may quote with its colon encoded.
      secrets: [token, secret],
      // Of 4,096, with room for the title and the link.
      fits: (body) => body.length <= 3600,
      parts: { size: 3600, most: 20 },
      async load() {
        const { Api } = await peer('grammy', 'Telegram', import('grammy'));
        api ??= new Api(token, { apiRoot, timeoutSeconds: POLL_SECONDS + 15 });
      },
      send: async (message, _, signal) =>
        String((await api.raw.sendMessage({ chat_id, ...contentOf(message) }, signal as Signal)).message_id),
      sendPart: (part, signal) =>
        api.raw.sendMessage(
          { chat_id, ...contentOf({ ...part, buttons: [] }), disable_notification: true },
          signal as Signal,
        ),
      edit: (id, message, signal) =>
        api.raw
          .editMessageText({ chat_id, message_id: Number(id), ...contentOf(message) }, signal as Signal)
          .catch((error) => /message is not modified/.test(error.description) || Promise.reject(error)),
      isDeleted: ({ message }) => /message to edit not found|MESSAGE_ID_INVALID/.test(message),
      say(words, { id, accounts }, signal) {
        const text = [words, ...accounts.map((account) => `<a href="tg://user?id=${Number(account)}">@</a>`)].join(' ');
        const reply_parameters = id ? { message_id: Number(id), allow_sending_without_reply: true } : undefined;
        return api.sendMessage(chat_id, text, { parse_mode: 'HTML', reply_parameters }, signal as Signal);
      },
      async check(signal) {
        const { url } = await api.getWebhookInfo(signal as Signal);
        if (url) throw new Error('this bot has a webhook, and Telegram sends its taps there. Use another bot.');
      },
      async listen(respond, { signal }) {
        const allowed_updates = ['callback_query', 'message'] as const;
        while (!signal.aborted) {
          const updates = await api.getUpdates({ offset, allowed_updates, timeout: POLL_SECONDS }, signal as Signal);
          // A tap is confirmed, by the next poll, only once it has been recorded.
          await Promise.allSettled(updates.map((update) => take(update, respond)));
          for (const { update_id } of updates) offset = update_id + 1;
        }
      },
      interpret,
    },
    options,
  );
}
