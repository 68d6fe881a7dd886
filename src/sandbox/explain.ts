import { homeDirectory } from '../util/home.js';

const WAY_OUT =
  'If the task needs that, `holdpoint outside -- PROGRAM ARGS…` asks a person to run a program outside it.';

const READ_ONLY = /read-only file system|\bEROFS\b/i;
const NO_NETWORK =
  /could not resolve host|name resolution|network is unreachable|\b(ENOTFOUND|EAI_AGAIN|ENETUNREACH)\b|UnknownHostException|no such host/i;
const NO_SOCKET =
  /\.sock(et)?\b.*(refused|no such file|permission denied)|cannot connect to the docker daemon|failed to connect to bus/i;
const PORT_TAKEN = /\bEADDRINUSE\b|address already in use|port \d+ is (already )?in use/i;
const FREEING_A_PORT =
  'A port that an earlier command or the user listens on is taken in the sandbox too, where `lsof` and `fuser` do not see by whom. `holdpoint ps` lists earlier commands with their ports, and `holdpoint kill ID` frees those at once. After a plain `kill`, wait a second.';
const UNREADABLE = /no such file|permission denied|not permitted|\b(ENOENT|EACCES)\b/i;

/** What the sandbox is likely to have refused, judging by the end of a failed command's output. */
export function explainFailure(output: string, hidden: readonly string[], fromDoors = ''): string | undefined {
  // A door's own lines already name their cause, and a program that it ran outside was not confined.
  const notOfSandbox = new Set(fromDoors.split('\n'));
  const lines = output.split('\n').filter((line) => !notOfSandbox.has(line));
  const find = (pattern: RegExp) =>
    lines
      .findLast((line) => pattern.test(line))
      ?.trim()
      .slice(0, 200);
  const unread = lines
    .filter((line) => UNREADABLE.test(line))
    .map((line) => line.replaceAll('~/', `${homeDirectory()}/`));
  const secret = hidden.find((path) => unread.some((line) => line.includes(path)));
  const [write, lookup, socket] = [find(READ_ONLY), find(NO_NETWORK), find(NO_SOCKET)];
  const causes = [
    write && `It refused a write (${write}): only the workspace, $TMPDIR and package caches can be changed.`,
    secret && `It hides ${secret}.`,
    lookup && `It refused a direct connection (${lookup}): a program must use the proxy in $HTTPS_PROXY.`,
    socket && `It hides this machine's sockets (${socket}).`,
  ].filter(Boolean);
  if (causes.length > 0) return `The command ran in a sandbox. ${causes.join(' ')} ${WAY_OUT}`;
  return find(PORT_TAKEN) && FREEING_A_PORT;
}
