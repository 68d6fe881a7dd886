import { readFileSync, renameSync, rmSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { SECOND } from '../core/duration.js';
import { HoldpointError } from '../core/errors.js';
import { visible } from '../display/visible.js';
import { ifPresent } from '../util/system-errors.js';
import { sleep } from '../util/timeout.js';
import { privateDirectory } from './directories.js';
import { isAlive } from './lock.js';
import { entriesOf, statOf } from './safe-files.js';

const TIME_TO_END = 10 * SECOND;

/** A sandboxed command that still has processes. */
export interface RunningCommand {
  /** The start of its call's id. */
  id: string;
  /** Masked. */
  command: string;
  session: string;
  ports: number[];
  supervisor: number;
  control: string;
}

/** Made in a command's control directory, to have its supervisor end it. */
export const KILL_FILE = 'kill';

const fileOf = (workspaceState: string, id: string) => join(privateDirectory(workspaceState, 'running'), `${id}.json`);

export function unlistCommand(workspaceState: string, id: string): void {
  rmSync(fileOf(workspaceState, id), { force: true });
}

export function listCommand(workspaceState: string, command: RunningCommand): void {
  const file = fileOf(workspaceState, command.id);
  writeFileSync(`${file}.new`, JSON.stringify(command));
  renameSync(`${file}.new`, file);
}

export function runningCommands(workspaceState: string): RunningCommand[] {
  const directory = join(workspaceState, 'running');
  return entriesOf(directory)
    .flatMap(
      ({ name }) => (name.endsWith('.json') && ifPresent(() => readFileSync(join(directory, name), 'utf8'))) || [],
    )
    .map((text): RunningCommand => JSON.parse(text))
    .filter(({ supervisor, control }) => isAlive(supervisor) && statOf(control));
}

export function describeCommands(commands: RunningCommand[]): string {
  const lines = commands.map(({ id, command, ports }) => {
    const listening = ports.length > 0 ? `  (listening on ${ports.join(', ')})` : '';
    return `${id}  ${visible(command.replace(/\s+/g, ' ').slice(0, 100))}${listening}`;
  });
  return lines.join('\n') || 'No sandboxed command is running in this workspace.';
}

/** Ends the one whose id begins so, or all of them, and says what it did. */
export async function killCommands(commands: RunningCommand[], id: string | undefined): Promise<string> {
  const chosen = commands.filter((command) => id === undefined || (id !== '' && command.id.startsWith(id)));
  if (id !== undefined && chosen.length !== 1)
    throw new HoldpointError('not_found', `"${id}" does not name one running command. \`holdpoint ps\` lists them.`);
  for (const { control } of chosen) ifPresent(() => writeFileSync(join(control, KILL_FILE), ''));
  const deadline = performance.now() + TIME_TO_END;
  while (chosen.some(({ control }) => statOf(join(control, KILL_FILE)))) {
    if (performance.now() > deadline) throw new Error('The command has been told to end, and has not yet.');
    await sleep(50);
  }
  return `Ended ${chosen.length} ${chosen.length === 1 ? 'command' : 'commands'}.`;
}
