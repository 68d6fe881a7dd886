import { readFileSync } from 'node:fs';
import { type JsonObject, objectOf } from '../core/json.js';

/** The events of @cursor/sdk 1.0.18. */
const EVENTS = `preToolUse postToolUse postToolUseFailure beforeSubmitPrompt stop sessionStart sessionEnd subagentStart
  subagentStop preCompact workspaceOpen beforeShellExecution afterShellExecution beforeMCPExecution afterMCPExecution
  beforeReadFile afterFileEdit beforeTabFileRead afterTabFileEdit afterAgentResponse afterAgentThought`.split(/\s+/);

const isWords = (value: unknown) => typeof value === 'string' && value.trim() !== '';
const isCount = (value: unknown) => Number.isInteger(value) && Number(value) > 0;

function isPattern(value: unknown): boolean {
  try {
    return value === '*' || (typeof value === 'string' && Boolean(new RegExp(value)));
  } catch {
    return false;
  }
}

/** The key of a hook that Cursor would refuse, if it has one. */
function badKeyOf(hook: JsonObject): string | undefined {
  const { type = 'command', command, prompt, model, matcher = '', timeout = 1, loop_limit, failClosed = false } = hook;
  const checks = {
    type: type === 'command' || type === 'prompt',
    command: type !== 'command' || typeof command === 'string',
    prompt: type !== 'prompt' || isWords(prompt),
    model: type !== 'prompt' || model === undefined || isWords(model),
    matcher: isPattern(matcher),
    timeout: typeof timeout === 'number' && timeout > 0,
    loop_limit: isCount(loop_limit ?? 1),
    failClosed: typeof failClosed === 'boolean',
  };
  return Object.entries(checks).find(([, isGood]) => !isGood)?.[0];
}

/** Cursor takes comments out without regard to strings, so a URL in one spoils the whole file. */
function parseJson(text: string): JsonObject {
  try {
    return objectOf(JSON.parse(text.replace(/\/\/.*$/gm, '').replace(/\/\*.*?\*\//gs, '')));
  } catch {
    throw new Error('Look for a byte order mark, a trailing comma, or "//" in a string.');
  }
}

/** Throws, with the cause, for a file that Cursor would not load. One mistake in any hook makes it drop them all. */
export function parseAsCursor(text: string): JsonObject {
  const settings = parseJson(text);
  if (!isCount(settings.version)) throw new Error('Its "version" must be a number, such as 1.');
  for (const [event, hooks] of Object.entries(objectOf(settings.hooks))) {
    if (!EVENTS.includes(event)) throw new Error(`@cursor/sdk 1.0.18 has no event "${event}".`);
    if (!Array.isArray(hooks)) throw new Error(`The hooks for "${event}" must be a list.`);
    const key = hooks.map(objectOf).map(badKeyOf).find(Boolean);
    if (key) throw new Error(`A hook for "${event}" has a missing or invalid "${key}".`);
  }
  return settings;
}

/** Whether Cursor would run Holdpoint's hook from this file, on every event of this name. */
export function hasCursorHook(file: string, event: string): boolean {
  try {
    const { hooks } = parseAsCursor(readFileSync(file, 'utf8'));
    const listed = [objectOf(hooks)[event] ?? []].flat().map(objectOf);
    const isOurs = ({ command, matcher }: JsonObject) => !matcher && /^[^#]*\bhook cursor\b/.test(String(command));
    return listed.some(isOurs);
  } catch {
    // Cursor cannot load it either.
    return false;
  }
}
