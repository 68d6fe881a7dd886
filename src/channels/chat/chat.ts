import type { AnswerResult } from '../../core/commands.js';
import type { CallView } from '../../display/view-types.js';
import { REFUSAL_WORDS } from '../../display/words.js';
import type { DurableDesk, RequestChannel, Routing } from '../../gate/delivery/channel.js';
import { Route } from '../../gate/delivery/routing.js';
import { baseUrl, scrubbed, TRIAL_TEXT } from '../service.js';
import { alertText, type Card, cardOf, LABELS, type Room, type Verb } from './card.js';
import { People, type Person } from './people.js';

export interface ChatOptions extends Routing {
  /** Default: the service's. */
  name?: string;
  /** Who may answer here, by account id. */
  people: Record<string, Person>;
  /** The inbox's address, for a link in each message. Default: the public URL of the server that delivers. */
  inbox?: string;
}

export interface ChatMessage extends Card {
  /** `value` is at most 64 bytes, and comes back in a tap. */
  buttons: { verb: Verb; label: string; value: string }[];
}

export interface Tap {
  /** As the service has authenticated it. */
  account: string;
  value: string;
  /** What was typed when a note was asked for. */
  note?: string;
}

/** What to tell the person. Without it, they are to be asked for their note. */
export type Respond = (tap: Tap) => Promise<string | undefined>;

export interface Connecting {
  /** Aborts when it is time to hang up. */
  signal: AbortSignal;
  /** How long the connection may take to open. */
  timeout: number;
}

/** All that differs from one chat service to the next. A message is known by one string. */
export interface ChatService extends Room {
  name: string;
  /** The bot, and the chat that it posts to. */
  bot: string;
  chat: string;
  secrets: (string | undefined)[];
  load(): Promise<void>;
  send(message: ChatMessage, request: CallView, signal: AbortSignal): Promise<string>;
  edit(id: string, message: ChatMessage, signal: AbortSignal): Promise<unknown>;
  /** Holdpoint's own words, perhaps under a message and with people to alert. */
  say(text: string, about: { id?: string; accounts: string[] }, signal: AbortSignal): Promise<unknown>;
  /** Rejects if `listen` would be refused. */
  check?(signal: AbortSignal): Promise<unknown>;
  listen?(respond: Respond, connecting: Connecting): Promise<void>;
  receive?(request: Request, respond: Respond): Promise<Response>;
  /** Turns the client library's error into a `DeliveryError`, where it says more than that it failed. */
  interpret(error: Error): Error;
}

export const NOTE_QUESTION = 'What should the agent be told?';
export const LONGEST_NOTE = 2000;
const BUTTON = /^(approve|deny|explain):([0-9a-f]{24}):(.{30})$/;

/** The reply to whoever answered, given the request as it stood before. */
export function resultInWords(verb: Verb, { quorum, approvals }: CallView, result: AnswerResult): string {
  if (!result.accepted) return `Your answer was refused: ${REFUSAL_WORDS[result.reason]}.`;
  if (verb !== 'approve') return 'Denied.';
  return approvals.length + 1 < quorum ? `Your approval is counted. It takes ${quorum} in all.` : 'Approved, once.';
}

/** A button says all that is needed, so any process can take a tap on any message. */
function responder(desk: DurableDesk, people: People, room: Room): Respond {
  const respond: Respond = async ({ account, value, note }) => {
    const by = people.behind(account);
    if (!by) return `Your account (${account}) is not mapped to an approver, so nothing was answered.`;
    const [, verb, id = '', shown = ''] = BUTTON.exec(value) ?? [];
    const request = await desk.get(id);
    if (!request) return 'This is not a request that is known here.';
    const isCurrent = request.status === 'pending' && request.digest.endsWith(shown);
    // Nobody is asked to write a note that would then be refused as late.
    if (verb === 'explain' && note === undefined && isCurrent) return undefined;
    const digest = isCurrent ? request.digest : shown;
    if (verb !== 'approve') {
      return resultInWords('deny', request, await desk.deny({ id, digest, feedback: note?.trim() || undefined }, by));
    }
    // An altered client can send the value of a button that was never there.
    if (isCurrent && !cardOf(request, room).verbs.includes(verb)) {
      return resultInWords(verb, request, { accepted: false, reason: 'not_offered' });
    }
    return resultInWords(verb, request, await desk.approve({ id, digest }, by));
  };
  return (tap) => respond(tap).catch(() => 'Your answer may not have been recorded. Try again.');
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

  function messageOf(request: CallView): ChatMessage {
    const card = cardOf(request, service, inbox);
    const about = `${request.id}:${request.digest.slice(-30)}`;
    return { ...card, buttons: card.verbs.map((verb) => ({ verb, label: LABELS[verb], value: `${verb}:${about}` })) };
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
    post: (request, { signal }) => safely(service.send(messageOf(request), request, signal)),
    update: async (request, id, { signal }) => void (await safely(service.edit(id, messageOf(request), signal))),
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

/** Resolves when the signal has aborted. */
export function aborted(signal: AbortSignal): Promise<void> {
  return new Promise((resolve) => (signal.aborted ? resolve() : signal.addEventListener('abort', () => resolve())));
}
