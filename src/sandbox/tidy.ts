import { writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { DAY } from '../core/duration.js';
import { runningCommands } from './background.js';
import { sandboxState, tempRoot } from './directories.js';
import { entriesOf, remove, statOf } from './safe-files.js';
import { TICKETS } from './ticket.js';

const KEEP_SESSIONS = 7 * DAY;
const KEEP_WORKSPACES = 30 * DAY;

const childrenOf = (directory: string) => entriesOf(directory).map(({ name }) => join(directory, name));
const isOlder = (path: string, age: number) => Date.now() - (statOf(path)?.mtimeMs ?? 0) > age;

/** True for one caller a day. */
export function isTimeToTidy(): boolean {
  const stamp = join(sandboxState(), 'tidied');
  const [isFirst, isDue] = [!statOf(stamp), isOlder(stamp, DAY)];
  if (isDue) writeFileSync(stamp, '');
  return isDue && !isFirst;
}

/** Removes the temp directories, caches and copies that no command has used for long. */
export function tidy(): void {
  const workspaces = childrenOf(sandboxState('workspaces'));
  // A background process may be older than any of these.
  if (workspaces.some((path) => runningCommands(path).length > 0)) return;
  const sessions = [
    ...childrenOf(tempRoot()),
    ...workspaces.flatMap((path) => childrenOf(join(path, 'sessions'))),
    // An agent may never start a command that it was handed.
    ...[TICKETS, 'self-tests', 'bubblewrap', 'redacted'].flatMap((name) => childrenOf(sandboxState(name))),
  ];
  const lasting = [...workspaces, ...['repositories', 'registries'].flatMap((name) => childrenOf(sandboxState(name)))];
  const unused = [
    ...sessions.filter((path) => isOlder(path, KEEP_SESSIONS)),
    ...lasting.filter((path) => isOlder(path, KEEP_WORKSPACES)),
  ];
  for (const path of unused) {
    try {
      remove(path);
    } catch {
      // One that a command has closed, or is still changing, does not keep the others.
    }
  }
}
