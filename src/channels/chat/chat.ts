import type { RequestChannel, Routing } from '../../delivery/channel.js';
import { Route } from '../../delivery/routing.js';
import type { CallView } from '../../protocol/views.js';
import { baseUrl, scrubbed, TRIAL_TEXT } from '../service.js';
import { alertText, type Card, cardOf, LABELS, type MessageLimits, type Verb } from './card.js';
import { type Part, partSender } from './parts.js';
import { People, type Person } from './people.js';
import { buttonValue, type Respond, responder } from './taps.js';

export interface ChatOptions extends Routing {
  /** Default: the service's. */
  name?: string;
  /** Who may answer here, by account id. */
  people: Record<string, Person>;
  /** The inbox's address, for a link in each message. Default: the public URL of the server that delivers. */
  inbox?: string;
}

export interface ChatMessage extends Card {
  /** `value` comes back in a tap. */
  buttons: { verb: Verb; label: string; value: string }[];
}

export interface Connecting {
  /** Aborts when the connection should close. */
  signal: AbortSignal;
  /** How long the connection may take to open. */
  timeout: number;
}

/** All that differs from one chat service to the next. A message is known by one string. */
export interface ChatService extends MessageLimits {
  name: string;
  /** The bot, and the chat that it posts to. */
  bot: string;
  chat: string;
  secrets: (string | undefined)[];
  load(): Promise<void>;
  send(message: ChatMessage, request: CallView, signal: AbortSignal): Promise<string>;
  /** Needed with `parts`. It should not alert anybody. */
  sendPart?(part: Part, signal: AbortSignal): Promise<unknown>;
  edit(id: string, message: ChatMessage, signal: AbortSignal): Promise<unknown>;
  /** Whether `edit` failed only because the message is no longer there. */
  isDeleted(error: Error): boolean;
  /** Holdpoint's own words, perhaps under a message and with people to alert. */
  say(text: string, about: { id?: string; accounts: string[] }, signal: AbortSignal): Promise<unknown>;
  /** Rejects if `listen` would be refused. */
  check?(signal: AbortSignal): Promise<unknown>;
  listen?(respond: Respond, connecting: Connecting): Promise<void>;
  receive?(request: Request, respond: Respond): Promise<Response>;
  /** Turns the client library's error into a `DeliveryError`, where it says more than that it failed. */
  interpret(error: Error): Error;
}

export function chatChannel(service: ChatService, options: ChatOptions): RequestChannel<string> {
  const { only, for: audience, after, remind, timeout } = options;
  const routing = { only, for: audience, after, remind, timeout };
  const route = new Route(routing);
  const people = new People(options.people ?? {}, service.name);
  const { listen, receive } = service;
  let inbox = options.inbox && baseUrl(options.inbox, '`inbox`');
  let respond: Respond = async () => 'Holdpoint is still starting. Try again.';

  const safely = <T>(work: Promise<T>) =>
    work.catch((error) =>
      Promise.reject(scrubbed(error instanceof Error ? service.interpret(error) : error, service.secrets)),
    );

  const sendParts = partSender(async (part, signal) => service.sendPart?.(part, signal));

  /** The parts go first, so that there is never an Approve for what has not arrived. */
  async function prepare(request: CallView, signal: AbortSignal): Promise<ChatMessage> {
    const card = cardOf(request, service, inbox);
    await safely(sendParts(card.parts, signal));
    return {
      ...card,
      buttons: card.verbs.map((verb) => ({ verb, label: LABELS[verb], value: buttonValue(verb, request) })),
    };
  }

  return {
    name: options.name ?? service.name,
    destination: `${service.name} ${service.chat}`,
    routing,
    async open(desk) {
      inbox ??= desk.inbox;
      respond = responder(desk, people, service);
      await service.load();
    },
    post: async (request, { signal }) => safely(service.send(await prepare(request, signal), request, signal)),
    async update(request, id, { signal }) {
      const editing = service.edit(id, await prepare(request, signal), signal);
      // Nobody needs the message of a request that has ended.
      const hasEnded = request.status !== 'pending';
      await safely(editing.catch((error) => (hasEnded && service.isDeleted(error)) || Promise.reject(error)));
    },
    async remind(request, id, { signal, escalated }) {
      const { approvers = [], escalation } = request;
      const further = escalation && (escalated || Date.now() >= escalation.at) ? escalation.approvers : [];
      const accounts = people.awaitedBy(request, escalated ? further : [...approvers, ...further]);
      await safely(service.say(alertText(request, escalated), { id, accounts }, signal));
    },
    listener: listen && {
      account: service.bot,
      run: (signal) => safely(listen((tap) => respond(tap), { signal, timeout: route.timeout })),
    },
    receive: receive && ((request) => safely(receive(request, (tap) => respond(tap)))),
    async trial({ signal }) {
      await service.load();
      await safely(service.say(TRIAL_TEXT, { accounts: [] }, signal));
      if (Object.keys(options.people ?? {}).length === 0) return 'Nobody is mapped, so no tap there will count.';
      return safely(Promise.resolve(service.check?.(signal))).then(
        () => undefined,
        (error) => `But no tap can arrive: ${error.message}`,
      );
    },
  };
}
