import type { JsonObject } from '../core/json.js';
import { claudeCode } from './claude-code.js';
import { codex } from './codex.js';
import { cursor } from './cursor.js';
import { gemini } from './gemini.js';
import type { Host } from './host.js';
import { opencode } from './opencode.js';
import { INTERNAL, type ToolMapping } from './tools/mapping.js';

export const HOSTS = { 'claude-code': claudeCode, codex, gemini, cursor, opencode } satisfies Record<string, Host>;

export type HostName = keyof typeof HOSTS;

export const HOST_NAMES = Object.keys(HOSTS) as HostName[];

export function isHostName(name: string): name is HostName {
  return Object.hasOwn(HOSTS, name);
}

/** How a host maps its tool of this name, if rules know the tool by another. */
export function renamingOf(tool: string): ToolMapping | undefined {
  for (const host of Object.values(HOSTS)) {
    const mapping = host.tools(tool, {});
    if (mapping && mapping !== INTERNAL && mapping.as !== tool) return mapping;
  }
  return undefined;
}

/** Classifies an event by its name alone, so that one with a bad field is still answered in the right format. */
export function kindByName({ hook_event_name: name }: JsonObject): 'before' | 'prompt' | 'other' {
  const isAmong = (names: string[]) => names.some((one) => one.toLowerCase() === String(name).toLowerCase());
  // Hosts copy each other's event names, so every host's count.
  const all = Object.values(HOSTS).map(({ events }) => events);
  if (isAmong(all.map(({ prompt }) => prompt))) return 'prompt';
  return isAmong(all.flatMap(({ after, stop }) => [...after, ...stop])) ? 'other' : 'before';
}
