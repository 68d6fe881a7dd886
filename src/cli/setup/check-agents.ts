import { randomUUID } from 'node:crypto';
import { statSync } from 'node:fs';
import { parse as parseToml } from 'smol-toml';
import { parseDuration } from '../../core/duration.js';
import { messageOf } from '../../core/errors.js';
import type { JsonObject } from '../../core/json.js';
import { relativeTime } from '../../display/words.js';
import { GRACE } from '../../hooks/limits.js';
import { lastEventAt, TRIAL_SESSION } from '../../hooks/state-files.js';
import type { HookFormat, HookSwitch } from '../../hosts/host.js';
import { locate } from '../../hosts/locate.js';
import { withQueue } from '../open.js';
import type { SharedOptions } from '../options.js';
import { type Agent, agents, isUsed } from './agents.js';
import { type Check, REPAIR, type Result } from './check.js';
import { readText, textOf } from './files.js';
import { gatedTwice } from './gated-twice.js';
import { hasFallback, isPlainHook } from './hook-command.js';
import { eventsOf, type FoundHook, findHooks, isSwitchedOff } from './hook-file.js';
import { wordsOf } from './installation.js';
import { argsOfPlugin, isPlugin, pluginSource } from './plugin-file.js';
import { tryHook, tryPlugin } from './trial.js';

/** With one of these, a host does not wait for a hook, or does not run it for every call. */
const WEAKENING_KEYS = ['async', 'asyncRewake', 'if', 'once'];

/** The hooks that can stop a tool. */
const gatesAmong = (hooks: FoundHook[], { events }: Agent) =>
  hooks.filter(({ event }) => events.before.includes(event));

function* checkGate({ defaultWait }: Agent, format: HookFormat, before: FoundHook): Iterable<Result> {
  const { event, hook, isInGroup } = before;
  if (isInGroup !== (format.matcher !== undefined) || (hook.type ?? 'command') !== 'command') {
    yield ['failed', `Not protected: its hook on ${event} is not listed as a command that it runs. ${REPAIR}`];
  }
  for (const key of WEAKENING_KEYS.filter((each) => hook[each])) {
    yield ['failed', `Not protected: with "${key}", its hook on ${event} does not hold every call. ${REPAIR}`];
  }
  if (![undefined, '', '*', '.*'].includes(before.matcher)) {
    yield ['warning', `Not protected: tools that the matcher "${before.matcher}" leaves out.`];
  }
  const given = /--wait[ =](\S+)/.exec(wordsOf(before.command).join(' '))?.[1];
  const wait = parseDuration(given) ?? defaultWait;
  const { timeout } = hook;
  if ((typeof timeout === 'number' ? timeout * format.unit : format.defaultTimeout) <= wait + GRACE) {
    yield ['failed', `Its timeout comes before the hook's own, so a call that waits may run unapproved. ${REPAIR}`];
  }
  const switches = Object.entries(format.failClosed ?? {});
  const blocks = switches.length > 0 ? switches.every(([key, on]) => hook[key] === on) : undefined;
  if (!(blocks ?? hasFallback(before.command))) {
    yield ['warning', `If the hook cannot start, the tool runs. ${REPAIR}`];
  }
}

function* checkHookSettings(agent: Agent, format: HookFormat, hooks: FoundHook[]): Iterable<Result> {
  const missing = eventsOf(agent.events).filter((event) => !hooks.some((hook) => hook.event === event));
  if (missing.length > 0) yield ['warning', `There is no hook on ${missing.join(', ')}. ${REPAIR}`];
  const results = gatesAmong(hooks, agent).flatMap((hook) => [...checkGate(agent, format, hook)]);
  yield* new Map(results.map((result) => [result[1], result])).values();
}

async function* trial(agent: Agent, file: string, text: string, options: SharedOptions): AsyncIterable<Result> {
  const { name, events, hookFormat: format, userFile } = agent;
  const hooks = format ? findHooks(text, name) : [];
  const [before, ...repeats] = hooks.filter(({ event }) => event === events.before[0]);
  if (format && !before) return yield ['failed', `${file} has no hook on ${events.before[0]}. ${REPAIR}`];
  if (repeats.length > 0) yield ['failed', `${file} has the hook more than once. ${REPAIR}`];
  if (format) yield* checkHookSettings(agent, format, hooks);

  // A project's settings may have come with a clone, so an unfamiliar command in them is never run.
  const trusted =
    file === userFile || (before ? isPlainHook(before.command) : text === pluginSource(argsOfPlugin(text)));
  if (!trusted)
    return yield ['warning', `The hook in ${file} was not tried: it is not as \`holdpoint init\` writes it.`];
  const session = `${TRIAL_SESSION}${randomUUID()}`;
  const problem = await (before ? tryHook(agent, before.command, session) : tryPlugin(text, session));
  if (problem) return yield ['failed', `The hook in ${file} does not work: ${problem}`];
  yield ['ok', `The hook in ${file} denied a trial call.`];
  const seen = await withQueue(options, (queue) => queue.ask('calls', { namespace: '*', session })).catch(() => null);
  if (seen?.length === 0) yield ['warning', 'Its requests go to another store, so `holdpoint watch` needs --store.'];
}

/** A hook that works is of no use if the agent does not run it. */
function* checkLastEvent({ name, nextStep }: Agent, installed: string[]): Iterable<Result> {
  const at = lastEventAt(name);
  if (at === undefined) {
    const advice = nextStep ?? 'Restart it, send it a prompt, and check again.';
    return yield ['warning', `It is set up and has never reported, so nothing may be gated. ${advice}`];
  }
  const heard = `Holdpoint last heard from it ${relativeTime(at, Date.now())}`;
  const isChanged = installed.some((file) => statSync(file).mtimeMs > at);
  yield nextStep && isChanged ? ['warning', `${heard}, before its settings changed. ${nextStep}`] : ['ok', `${heard}.`];
}

/** Why the host would not load the file, if it would not. */
function loadingProblem(format: HookFormat, text: string): string | undefined {
  try {
    format.parse?.(text);
    return undefined;
  } catch (error) {
    return messageOf(error);
  }
}

/** Holdpoint's hooks that can stop a tool, in whichever of the agent's files can be read. */
function gatesOf(agent: Agent): (FoundHook & { file: string })[] {
  return agent.hookFiles.flatMap((file) => {
    try {
      return gatesAmong(findHooks(textOf(file), agent.name), agent).map((hook) => ({ ...hook, file }));
    } catch {
      return [];
    }
  });
}

function* checkHookSwitch(agent: Agent, { files, placeOff }: HookSwitch): Iterable<Result> {
  const ours = gatesOf(agent).map(({ file, path }) => ({ file, group: Number(path[2]), index: Number(path[4] ?? 0) }));
  for (const file of new Set(files.map((path) => locate(agent, path)))) {
    try {
      const place = placeOff(parseToml(textOf(file)) as JsonObject, ours);
      if (place) yield ['failed', `Not protected: ${file} switches hooks off, under ${place}.`];
    } catch (error) {
      yield ['warning', `${file} cannot be read, and may switch hooks off: ${messageOf(error).split('\n')[0]}.`];
    }
  }
}

function* checkVariables({ offVariables, userFile }: Agent, installed: string[]): Iterable<Result> {
  if (!offVariables) return;
  const { all, project } = offVariables;
  for (const name of installed.includes(userFile) ? [all] : [all, project]) {
    if (!/^(1|true|y|yes|on)$/i.test(process.env[name] ?? '')) continue;
    yield ['failed', `Not protected: with ${name} set, it does not load its hook. Unset the variable.`];
  }
}

async function* checkAgent(agent: Agent, options: SharedOptions): AsyncIterable<Result> {
  const installed: string[] = [];
  const names = ['holdpoint', ...gatesOf(agent).map(({ hook, command }) => String(hook.name ?? command))];
  for (const file of agent.hookFiles) {
    try {
      const text = textOf(file);
      if (agent.hookFormat && isSwitchedOff(text, names))
        yield ['failed', `Not protected: ${file} switches hooks off.`];
      if (!(agent.hookFormat ? findHooks(text, agent.name).length > 0 : isPlugin(text))) continue;
      installed.push(file);
      const problem = agent.hookFormat && loadingProblem(agent.hookFormat, readText(file) ?? '');
      if (problem) yield ['failed', `Not protected: it cannot parse ${file}. ${problem}`];
      yield* trial(agent, file, text, options);
    } catch (error) {
      yield ['failed', `${file}: ${messageOf(error)}.`];
    }
  }
  if (installed.length === 0) return yield ['warning', `Not protected: it has no hook. ${REPAIR}`];
  if (installed.length > 1) yield ['failed', `Its hook is in ${installed.join(' and ')}, and must run once. ${REPAIR}`];
  if (agent.hookSwitch) yield* checkHookSwitch(agent, agent.hookSwitch);
  yield* checkVariables(agent, installed);
  for (const warning of gatedTwice(agent)) yield ['warning', warning];
  yield* checkLastEvent(agent, installed);
  if (agent.gaps) yield ['warning', `Not protected: ${agent.gaps.join('; ')}.`];
}

export const agentsCheck: Check = {
  subject: 'Agents',
  async *run(options) {
    const used = agents().filter(isUsed);
    if (used.length === 0) yield { subject: 'Agents', status: 'warning', message: 'No coding agent was found.' };
    for (const agent of used) {
      const subject = agent.title;
      for await (const [status, message] of checkAgent(agent, options)) yield { subject, status, message };
    }
  },
};
