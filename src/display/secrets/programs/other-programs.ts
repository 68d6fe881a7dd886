// The programs to which a flag such as `-p` gives no password.
import { commandBefore } from '../command.js';
import { either, inOrder } from '../patterns.js';

/** These take no password in a flag, and start no program that their arguments name. */
const PLAIN_TOOL = /mkdir|ls|ps|lsof|grep|rg|nmap|journalctl|pytest|tsc/;
/** After `-p` these take a database, a port or a level. */
const NAMES_SUBJECT = /mysql\w*|mariadb\S*|psql|pg_\w+|patch/;

/** To these, such a flag gives a port, a project, a directory or a priority, or makes them prompt. */
export const MEANS_OTHER = inOrder([
  /(?:^|[\s/])/,
  either(
    PLAIN_TOOL,
    NAMES_SUBJECT,
    /ssh|sftp|nc|docker|podman|compose|systemd-run|top|screen|tmux/,
    /git|gh|diff|mktemp|install|sed|cargo|npx/,
  ),
  /\s/,
]);

/** After such a flag, a word with digits is a database, a project or a file. */
export const TAKES_NAME = inOrder([/\b/, either(NAMES_SUBJECT, /unzip|compose(?!.* (?:exec|run) )/), ' ']);

const STARTS_NOTHING = either(
  PLAIN_TOOL,
  /cp|[ef]grep|wget|systemctl|npx tsc/,
  /(?:go|cargo) (?:build|test|check|clippy)|git (?:log|diff|show|add)|gh (?:run|pr|issue)/,
  /(?:docker|podman) (?:buildx )?build|kubectl(?: -n \S+)? (?:patch|logs|port-forward)|helm (?:install|upgrade)/,
);
const CONTAINER_FLAG =
  /-[ditP]+|--rm|--init|--[\w-]+=\S+|(?:-[evpuwh]|--(?:name|network|volume|env|env-file|restart)) \S+/;
const BEFORE_IMAGE = inOrder([/(?:docker|podman)(?: container)? (?:run|create)/, `(?: (?:${CONTAINER_FLAG.source}))*`]);
const BEFORE_COMPOSE_VERB = /(?:docker|podman)[ -]compose(?: (?:-f|--file|--profile|--env-file) \S+)*/;
const UP_TO_HOST = /ssh(?: -[iloFJ] \S+| -[AqtTv]+)*(?: [^\s-]\S*)?/;
const IN_CONTAINER = /(?:docker|podman|kubectl)(?: compose)? exec(?: -[itT]+)* [^\s-]\S*(?: --)? /;

/**
 * A container, a host or a file is often named after a program that takes a password: `docker run --name mongo -p 27017:27017`.
 * The flag is then the first program's own. Where a command could be starting the other program, this does not match.
 */
const OWNS_FLAG = inOrder([
  /^ ?(?:sudo )?/,
  either(
    inOrder([`(?:${IN_CONTAINER.source})?`, STARTS_NOTHING, /(?: \S+)*/]),
    BEFORE_IMAGE,
    BEFORE_COMPOSE_VERB,
    UP_TO_HOST,
  ),
  /$/,
]);

const LETTER_FLAG = /\s-[a-zA-Z][\s=]*["']?$/;

/** Whether the flag before an offset belongs to a program which takes no secret there. */
export function followsOwnFlag(text: string, offset: number): boolean {
  const before = commandBefore(text, offset);
  const flag = before.search(LETTER_FLAG);
  if (flag < 0) return false;
  // A quote that is still open, or a comment, may hold another command.
  const commands = before.slice(0, flag).replace(/'[^']*'|"[^"]*"/g, '_');
  const innermost = commands.split(/[;&#("'`]|\\n/).at(-1) ?? '';
  return OWNS_FLAG.test(innermost.replace(/\s+/g, ' ').trimEnd());
}
