import type { JSONPath } from 'jsonc-parser';
import { MINUTE } from '../../core/duration.js';
import { canonical, type JsonObject, objectOf } from '../../core/json.js';
import { EVENT_TIMEOUT } from '../../hooks/limits.js';
import type { HookFormat, HostEvents } from '../../hosts/host.js';
import { HOSTS, type HostName } from '../../hosts/index.js';
import { hookCommand, withFallback } from './hook-command.js';
import { isHoldpoint, wordsOf } from './installation.js';
import { listAt, parseSettings, put, remove } from './json-text.js';
import { type HookOptions, hookFlags, type Target } from './target.js';

export interface FoundHook {
  event: string;
  path: JSONPath;
  hook: JsonObject;
  command: string;
  matcher?: string;
  /** Whether it is in a group's list, and not directly under its event. */
  isInGroup: boolean;
}

export const eventsOf = ({ before, after, prompt, stop }: HostEvents) => [...before, ...after, prompt, ...stop];

/** Holdpoint's hooks in a host's settings. */
export function findHooks(text: string, host: HostName): FoundHook[] {
  const isOurs = (command: string) =>
    wordsOf(command).some((word, at, words) => words[at + 1] === 'hook' && words[at + 2] === host && isHoldpoint(word));
  return Object.entries(objectOf(parseSettings(text).hooks)).flatMap(([event, entries]) =>
    listAt(entries).flatMap((entry, index) => {
      const { hooks, matcher } = objectOf(entry);
      const path = ['hooks', event, index];
      const listed = Array.isArray(hooks)
        ? hooks.map((hook, at) => ({ hook: objectOf(hook), path: hooks.length > 1 ? [...path, 'hooks', at] : path }))
        : [{ hook: objectOf(entry), path }];
      return listed
        .map((one) => ({
          ...one,
          event,
          command: String(one.hook.command),
          matcher: matcher?.toString(),
          isInGroup: Array.isArray(hooks),
        }))
        .filter(({ command }) => isOurs(command));
    }),
  );
}

/** `names` are those by which a host may know Holdpoint's hooks. */
export function isSwitchedOff(text: string, names = ['holdpoint']): boolean {
  const { disableAllHooks, hooksConfig } = parseSettings(text);
  const { enabled, disabled } = objectOf(hooksConfig);
  return disableAllHooks === true || enabled === false || names.some((name) => [disabled].flat().includes(name));
}

function wantedHooks(host: HostName, format: HookFormat, options: HookOptions) {
  const command = hookCommand([host, ...hookFlags(options)]);
  const timeout = (milliseconds: number) => Math.ceil(milliseconds / format.unit);
  const { events } = HOSTS[host];
  return eventsOf(events).map((event) => {
    const own = events.before.includes(event)
      ? {
          command: withFallback(command, format.grouped),
          timeout: timeout(options.wait + MINUTE),
          ...format.failClosed,
          ...format.whileWaiting,
        }
      : { command, timeout: timeout(EVENT_TIMEOUT) };
    const matcher = events.before.includes(event) || events.after.includes(event) ? format.matcher : undefined;
    return { event, matcher, hook: { ...format.fields, ...own } };
  });
}

function strip(text: string, host: HostName): string {
  const last = findHooks(text, host).at(-1);
  if (!last) return text;
  let rest = remove(text, last.path);
  // Only what that left empty goes with it.
  if (listAt(objectOf(parseSettings(rest).hooks)[last.event]).length === 0) rest = remove(rest, ['hooks', last.event]);
  if (Object.keys(objectOf(parseSettings(rest).hooks)).length === 0) rest = remove(rest, ['hooks']);
  return strip(rest, host);
}

export function hookFile(file: string, host: HostName, format: HookFormat, options: HookOptions): Target {
  const wanted = wantedHooks(host, format, options);
  const summary = (hooks: typeof wanted | FoundHook[]) =>
    canonical(hooks.map(({ event, matcher, hook }) => canonical([event, matcher ?? null, hook])).sort());
  return {
    file,
    title: HOSTS[host].title,
    hasHoldpoint: (text) => findHooks(text, host).length > 0,
    isCurrent: (text) => summary(findHooks(text, host)) === summary(wanted),
    strip: (text) => strip(text, host),
    add(original) {
      let text = original;
      for (const [key, value] of Object.entries(format.required ?? {})) {
        if (!(key in parseSettings(text))) text = put(text, [key], value);
      }
      for (const { event, matcher, hook } of wanted) {
        const entry = format.matcher === undefined ? hook : { ...(matcher && { matcher }), hooks: [hook] };
        text = put(text, ['hooks', event, -1], entry);
      }
      return text;
    },
  };
}
