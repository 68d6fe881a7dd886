import { parseArgs } from 'node:util';
import { SECOND, toMilliseconds } from '../core/duration.js';
import { messageOf } from '../core/errors.js';
import type { JsonObject } from '../core/json.js';
import type { HookSettings } from '../hooks/handle.js';
import { GRACE, LONGEST_WAIT, NAMESPACE, NOTICE, timeToWait } from '../hooks/limits.js';
import { senderOf } from '../hooks/sender.js';
import { recordEvent, TRIAL_SESSION } from '../hooks/state-files.js';
import { translate } from '../hooks/translate.js';
import type { HookEvent, Reply } from '../hosts/event.js';
import type { Host } from '../hosts/host.js';
import { HOST_NAMES, HOSTS, type HostName, isHostName, kindByName } from '../hosts/index.js';
import { parseObject } from '../hosts/payload.js';

const MAX_EVENT_MIB = 64;
const INPUT_TIMEOUT = 5 * SECOND;
const TIME_TO_CANCEL = 2 * SECOND;
/** Every host takes this exit code, with a reason on standard error, as a deny. */
const BLOCK = 2;

const TEXT = { type: 'string' } as const;
const OPTIONS = { store: TEXT, policy: TEXT, namespace: TEXT, wait: TEXT, 'host-prompt': { type: 'boolean' } } as const;

function settingsOf(host: Host, args: string[]): Omit<HookSettings, 'signal' | 'payload' | 'readOwnRules'> {
  const { values, positionals } = parseArgs({ args, options: OPTIONS, allowPositionals: true });
  if (positionals.length > 2) throw new Error(`Unexpected argument "${positionals[2]}".`);
  for (const [name, value] of Object.entries(values)) if (value === '') throw new Error(`--${name} cannot be empty.`);
  const { store, policy, namespace = NAMESPACE, wait = host.defaultWait } = values;
  const hostPrompt = values['host-prompt'] === true;
  return { host, store, policy, namespace, hostPrompt, wait: Math.min(toMilliseconds(wait, '--wait'), LONGEST_WAIT) };
}

function readInput(): Promise<string> {
  return new Promise((resolve, reject) => {
    const chunks: Buffer[] = [];
    let size = 0;
    process.stdin.on('error', reject).on('end', () => resolve(new TextDecoder().decode(Buffer.concat(chunks))));
    process.stdin.on('data', (chunk: Buffer) => {
      size += chunk.length;
      if (size <= MAX_EVENT_MIB * 2 ** 20) chunks.push(chunk);
      else reject(new Error(`The event is larger than the limit of ${MAX_EVENT_MIB} MiB.`));
    });
  });
}

function failure(kind: HookEvent['kind'], cause: string): Reply {
  // If the prompt went through, approvals from the last turn would still be valid.
  if (kind === 'prompt') return { kind: 'block', reason: `Holdpoint could not begin a turn: ${cause}` };
  // To block the end of a turn would tell the agent to carry on.
  if (kind !== 'before') return { kind: 'done' };
  return {
    kind: 'deny',
    reason: `The call did not run, because Holdpoint could not check it: ${cause} Tell the user.`,
  };
}

/** Answers one event and exits. Hosts run the tool if a hook crashes or is late, so every way out is an answer. */
async function serve(name: HostName, args: string[], warmedUp?: () => void): Promise<void> {
  let host: Host = HOSTS[name];
  let payload: JsonObject = {};
  let kind: HookEvent['kind'] = 'before';
  let answered: Promise<number> | undefined;
  const interruption = new AbortController();

  /** Gives the first reply and no other, and resolves to the exit code. */
  function answer(reply: Reply, cause?: string): Promise<number> {
    answered ??= new Promise((resolve) => {
      const notice = reply.notice && host.noticeField && { [host.noticeField]: reply.notice };
      const output = notice ? { ...host.write(reply, payload), ...notice } : host.write(reply, payload);
      const warns = cause !== undefined && reply.kind === 'done';
      if (warns) process.stderr.write(`holdpoint: ${cause}\n`);
      if (!output) return resolve(warns ? 1 : 0);
      process.stdout.write(`${JSON.stringify(output)}\n`, (error) => resolve(error ? BLOCK : warns ? 1 : 0));
    });
    return answered;
  }
  const refuse = (error: unknown) => answer(failure(kind, messageOf(error)), messageOf(error));
  const fail = async (error: unknown) => process.exit(await refuse(error));

  process.on('uncaughtException', fail).on('unhandledRejection', fail);
  for (const signal of ['SIGTERM', 'SIGINT', 'SIGHUP']) {
    process.on(signal, () => {
      void refuse(`Its hook was interrupted by ${signal}.`);
      interruption.abort();
      setTimeout(fail, TIME_TO_CANCEL, '');
    });
  }

  try {
    const inputTimer = setTimeout(fail, INPUT_TIMEOUT, 'The event did not arrive in full on standard input.');
    payload = parseObject(await readInput(), 'The event');
    clearTimeout(inputTimer);
    const sender = senderOf(name, payload);
    if (!sender) process.exit(0);
    host = HOSTS[sender];
    kind = kindByName(payload);
    const event = host.read(payload);
    if (!('session' in event && event.session.startsWith(TRIAL_SESSION))) recordEvent(sender);
    kind = event.kind;
    if (host.keepsDirectory && 'workspace' in event && event.workspace) returnTo(event.workspace);
    // A plugin shows it at once. Other hosts read nothing until the hook has ended.
    const onPending = (notice: string) => host.hookFormat || process.stderr.write(`${NOTICE}${notice}\n`);
    const readOwnRules = async (workspace: string) =>
      (await import('./setup/import/restrictions.js')).restrictionsOf(sender, workspace);
    const settings = { ...settingsOf(host, args), payload, signal: interruption.signal, onPending, readOwnRules };
    const allowed = timeToWait(kind, settings.wait) + GRACE;
    setTimeout(fail, allowed - performance.now(), 'Its hook did not finish in time.');
    // Imported here, so that even a broken installation gets as far as a deny.
    const { handle } = await import('../hooks/handle.js');
    const code = await answer(await handle(settings, event));
    if (event.kind === 'before' && translate(host, event)?.name === 'shell') warmedUp?.();
    process.exit(code);
  } catch (error) {
    await fail(error);
  }
}

/** The hook starts where the last command ended, and a relative path to the policy or the store must not start there. */
function returnTo(workspace: string): void {
  try {
    process.chdir(workspace);
  } catch {
    process.chdir('/');
  }
}

/** `holdpoint hook HOST`, given all its arguments. `warmedUp` follows a shell call, which runs the most code. */
export async function runHook(args: string[], warmedUp?: () => void): Promise<void> {
  // Found before the flags are parsed, so that a bad flag is refused in the host's own format.
  const name = args.slice(args.indexOf('hook') + 1).find(isHostName);
  if (name) return serve(name, args, warmedUp);
  process.stderr.write(`holdpoint: Name the agent: holdpoint hook ${HOST_NAMES.join('|')}.\n`);
  process.exitCode = BLOCK;
}
