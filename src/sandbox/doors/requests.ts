import type { Socket } from 'node:net';
import { messageOf } from '../../core/errors.js';
import { describeCommands, killCommands, runningCommands } from '../background.js';
import { NOT_RUN } from '../exit-status.js';
import { transferOverSsh } from '../git/remote-url.js';
import type { DoorContext } from './context.js';
import { Exchange } from './exchange.js';
import { type DoorRequest, frames } from './frames.js';

const isText = (value: unknown) => typeof value === 'string' && !value.includes('\0');

const NO_ARCHIVES =
  '`git archive --remote` does not work over HTTP in the sandbox, which carries only fetches and pushes. Fetch or clone the commit, and run `git archive` on that.';

/** `updatePorts` brings the command's ports into step with the machine's. */
export type RequestContext = DoorContext & { updatePorts(): Promise<void> };

async function answer(context: RequestContext, exchange: Exchange, request: DoorRequest): Promise<number> {
  const { workspaceState, control } = context.directories;
  const others = () => runningCommands(workspaceState).filter((command) => command.control !== control);
  const transfer = async (asked: { service: string; url: string }, objects: unknown) =>
    (await import('../git/transfer.js')).transfer(context, exchange, {
      ...asked,
      objects: isText(objects) ? String(objects) : undefined,
    });

  if (request.kind === 'ps') exchange.stdout.write(`${describeCommands(others())}\n`);
  else if (request.kind === 'kill') {
    const done = await killCommands(others(), request.id);
    // A server is often started again at once, on the same port.
    await context.updatePorts();
    exchange.stdout.write(`${done}\n`);
  } else if (request.kind === 'transfer' && isText(request.url) && /^git-(upload|receive)-pack$/.test(request.service))
    return transfer(request, request.objects);
  else if (request.kind === 'transfer' && request.service === 'git-upload-archive') throw new Error(NO_ARCHIVES);
  else if (request.kind === 'program' && request.argv.length > 0 && [request.cwd, ...request.argv].every(isText)) {
    const overSsh = transferOverSsh(request.argv, (program, url) => context.settings.serviceOf(program, url));
    return overSsh
      ? transfer(overSsh, request.objects)
      : (await import('./program.js')).runProgram(context, exchange, request);
  } else throw new Error('The request is not understood.');
  return 0;
}

/** Reads one stand-in's request, and answers it. */
export async function serve(context: RequestContext, socket: Socket): Promise<void> {
  const incoming = frames(socket);
  const first = await incoming.next();
  if (first.done) return;
  const exchange = new Exchange(socket, incoming, context.onErrorOutput);
  const status = await (async () => answer(context, exchange, JSON.parse(first.value[1].toString())))().catch(
    (error) => {
      exchange.say(messageOf(error));
      return NOT_RUN;
    },
  );
  await exchange.end(status);
}
