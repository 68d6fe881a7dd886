import { execFile } from 'node:child_process';
import { SECOND } from '../../core/duration.js';
import { messageOf } from '../../core/errors.js';
import type { Host } from '../../hosts/host.js';

const TIMEOUT = 20 * SECOND;

// The built-in rule denies this under every policy, so nobody is asked. It is only ever data for the hook.
const COMMAND = 'holdpoint approve trial';
const DENIAL = /the policy forbids it/;

function eventsFor({ events, shellTool }: Host, session: string): [before: object, stop: object] {
  const common = { session_id: session, conversation_id: session, cwd: process.cwd() };
  return [
    { ...common, hook_event_name: events.before[0], tool_name: shellTool, tool_input: { command: COMMAND } },
    { ...common, hook_event_name: events.stop[0] },
  ];
}

function run({ hookFormat }: Host, command: string, event: object): Promise<string> {
  const end = hookFormat?.hereDocument;
  const [script, input] = end
    ? [`${command} <<'${end}'\n${JSON.stringify(event)}\n${end}`, '']
    : [command, JSON.stringify(event)];
  return new Promise((resolve) => {
    const hook = execFile('/bin/sh', ['-c', script], { timeout: TIMEOUT }, (error, stdout, stderr) =>
      // A host takes no answer from the error output of a hook that succeeds.
      resolve(error?.killed ? 'it did not answer in time' : stdout.trim() || (error ? stderr.trim() : '')),
    );
    hook.stdin?.on('error', () => {}).end(input);
  });
}

function problemWith(answer: string): string | undefined {
  if (DENIAL.test(answer)) return undefined;
  const reason = /could not check it: (.*?) Tell the user/s.exec(answer)?.[1];
  return reason ?? (answer || 'it let through a call that every policy denies');
}

/** Sends a trial call through a hook as its host would, and says what went wrong, if anything. */
export async function tryHook(host: Host, command: string, session: string): Promise<string | undefined> {
  const [before, stop] = eventsFor(host, session);
  const answer = await run(host, command, before);
  await run(host, command, stop);
  return problemWith(answer);
}

export async function tryPlugin(source: string, sessionID: string): Promise<string | undefined> {
  const { Holdpoint } = await import(`data:text/javascript,${encodeURIComponent(source)}`);
  const hooks = await Holdpoint({ directory: process.cwd() });
  const call = { tool: 'bash', sessionID, callID: 'trial' };
  const answer = await hooks['tool.execute.before'](call, { args: { command: COMMAND } }).then(() => '', messageOf);
  await hooks.event?.({ event: { type: 'session.idle', properties: { sessionID } } });
  return problemWith(answer);
}
