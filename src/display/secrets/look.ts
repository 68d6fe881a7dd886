// A secret that no name or known program announces is told by its look, and by the words of the command around it.
// The less it looks like one, the more those words must say, since an id or a name that is hidden misleads a reviewer.
import { AMONG_OPERANDS, canHideInText, readsAsOperand } from './meaning.js';
import { commandBefore } from './programs.js';
import { type Findings, matchesOf, type Span } from './span.js';

/**
 * `password`: it has punctuation that names lack. `random`: generated, which an id may also be.
 * `hex`: a key or a hash. `word`: letters and digits, as a weak password and many a name have.
 */
type Look = 'password' | 'random' | 'hex' | 'word';

const NOTATION = new RegExp(
  [
    /@[\^~v]?\d[\d.x]*(?:(?<=\.\d+)[-+].*)?$/, // A version.
    /@[A-Za-z][\w-]*$|^[a-z.][\w.-]*[@#][\w.-]+$/, // A user at a host, or a target in a package.
    /[\^~#]\d*$/, // A revision or an issue.
    /^[%#@+]|%[\dA-F]{2}|^\d{4}-\d\d/, // A format, a colour, an escape or a time.
    /^[a-z]{2,8}_[^\W_]+$/, // An id that says what it is the id of.
    /\$[A-Z_{]{2}|\$[a-z_]+$|=[^=]|&[&a-z]/, // A variable, a setting or a further command.
  ]
    .map(({ source }) => source)
    .join('|'),
);
/** As people choose them: `P@ssw0rd` and `Admin@123`. */
const CHOSEN = /^(?:[pP]@s\w+|[A-Z][a-z]+[@#]\d{3,4})$/;
const SAYS_SO = /pass(?!ed|ing)|secret|changeme|letmein|qwerty|hunter\d/i;

/** Whether it is text in base64 or hex, which may be code. */
function encodesText(word: string): boolean {
  const bytes = Buffer.from(word, /^[\da-f]+$/i.test(word) ? 'hex' : 'base64');
  return /^[\w+/=-]+$/.test(word) && /^[\s\0 -~]{5,}$/.test(bytes.toString('latin1'));
}

function lookOf(word: string): Look | undefined {
  if (!/^[\w!@#%^&*+=~?$./-]{8,64}$/.test(word) || !/[a-z]/i.test(word) || !/\d/.test(word)) return undefined;
  if (CHOSEN.test(word)) return 'password';
  if (NOTATION.test(word) || readsAsOperand(word) || encodesText(word)) return undefined;
  const isMixed = /[a-z]/.test(word) && /[A-Z]/.test(word);
  if (/[!@#%^&$]/.test(word)) return isMixed ? 'password' : 'random';
  if (/^[\da-f]{20,}$/i.test(word)) return 'hex';
  const switches = word.match(/[a-z](?=\d)|\d(?=[a-z])/gi)?.length ?? 0;
  // An identifier is made of words, as `parseV2Int64Value` is.
  const inWords = word.match(/[A-Za-z][a-z]{2,}/g)?.join('').length ?? 0;
  const isJumbled = inWords < 0.7 * word.length && (switches > 2 || word.length >= 16);
  if (isMixed && isJumbled && !word.includes('.')) return 'random';
  if (!/^[a-z\d]+$/i.test(word)) return undefined;
  return SAYS_SO.test(word) || (isJumbled && switches > 3 && word.length >= 16) ? 'random' : 'word';
}

/** Words that say that a command handles a secret, in a subcommand, a flag or a program's name. */
const NAMES_SECRET =
  /pass(?:w|ph|code|\b)|pwd?\b|psk|secret|token|cred|(?<!o)auth(?!or\b)|log-?[io]n|sign-?in|unlock|unseal|crypt(?!setup)|licen[cs]e|key(?:s?\b|chain|store|ring)|\bpin\b/i;
const NAMES_ACCOUNT = /user|account|admin|connect|join|register|wifi|vpn|\s-[uUhH]\s|--(?:host|server)/i;
/** What follows such a verb is what it acts on. */
const NAMES_TARGET =
  /[\s:-](?:rm|del|delete|remove|destroy|drop|revoke|rotate|disable|kill|stop|cancel|get|show|describe|inspect|list|purge|forget|expire|attach|generic)(?![^\s:-])/i;
/** These take patterns, code, revisions and text, and no secrets. */
const TAKES_TEXT =
  /(?:^|[\s/(])(?:[ef]?grep|rg|ag|sed|awk|jq|yq|git|go|cargo|pytest|jest|vitest|echo|printf|test|ls|cd|mkdir|touch|diff|head|tail|wc|sort|uniq|cut|tr|xxd|od|base\d\d|(?:md5|sha\d*)sum|pwsh|powershell(?:\.exe)?)(?:\s|$)/i;
const LAUNCH_FLAGS = '(?: -[ugilpoFJ] [^\\s-]\\S*| -\\w+)*';
/** The next word is a program, a host or a here-string. */
const BEFORE_NON_ARGUMENT = new RegExp(
  `(?:^|\\s)(?:(?:<<<|sudo|nohup|npx|bunx|uvx|(?:ba|z)?sh|python[\\d.]*|node|ssh)${LAUNCH_FLAGS}|ssh${LAUNCH_FLAGS} [^\\s-]\\S*) +$`,
);
/** A program and its arguments, as against a line of code or of a table. */
const IS_COMMAND =
  /^\s*(?:[$>] |-? ?(?:run|command): |RUN )?(?:\w+=\S* +)*[a-z./~][\w./~+-]*(?: +(?![=:{(])[^\s(){}]+)* *$/;
export const PIPES_TO_CODE = /\beval\s|\|\s{0,9}(?:sudo )?(?:xargs|(?:ba|z|da)?sh|python[\d.]*|node|perl|ruby)\b/;

const mayHoldSecret = (command: string) => !TAKES_TEXT.test(command) && !AMONG_OPERANDS.test(command);

/** The secrets in a few words that a command reads on its standard input, one to a line. */
export function inputByLook(input: string, offset: number, command: string): Span[] {
  if (!/^\S{8,300}$/.test(input) || !command || !mayHoldSecret(`${command} `) || NAMES_TARGET.test(command)) return [];
  const isAnnounced = NAMES_SECRET.test(command) || NAMES_ACCOUNT.test(command);
  return [...input.matchAll(/(?<=^|\\n)(?:[a-z][\w.-]*:)?([^\\]+)/g)].flatMap(({ 0: line, 1: word = '', index }) => {
    const [look, end] = [lookOf(word), offset + index + line.length];
    return look && (isAnnounced || look === 'password' || look === 'random') ? { start: end - word.length, end } : [];
  });
}

/** Letters that stand for a password or a key in many programs, and those that may. */
const PASSWORD_FLAG = /^[-/](?:[pPwWkK]|[a-z]p|pas|\w*pwd?)$/;
const TOKEN_FLAG = /^-[aAtTsSx]$/;
/** After those letters, these take a database or a project. */
const TAKES_NAME = /\b(?:mysql\w*|mariadb\S*|psql|pg_\w+|compose(?!.* (?:exec|run) )) /;

function isSecretValue(look: Look, word: string, flag: string, command: string): boolean {
  if (NAMES_SECRET.test(flag))
    return !/(?:id|name|file|path|type|keys|add|rm)$/i.test(flag) && (look !== 'word' || !/key/i.test(flag));
  if (PASSWORD_FLAG.test(flag)) {
    const isAnnounced =
      (/p/i.test(flag) && /^[A-Z]/.test(word)) || NAMES_SECRET.test(command) || NAMES_ACCOUNT.test(command);
    return look !== 'word' || (isAnnounced && !TAKES_NAME.test(command));
  }
  return (
    look !== 'word' && TOKEN_FLAG.test(flag) && !NAMES_TARGET.test(command) && !/\b(?:docker|podman) /.test(command)
  );
}

/** A word with a digit: the flag that it is attached to or the user that leads it, and then the rest. */
const CANDIDATE =
  /(?<=[ \t])(?=\S{0,99}\d)(--?[a-zA-Z][\w.-]{0,40}=|[a-z]\w{0,40}=|-[a-z](?=[A-Z\d])|-[A-Z]|\/[a-zA-Z]{1,9}:)?(["']?(?:[a-z][\w.-]{0,40}[:,%](?!\/))?)((?<=["'])[^\s"'`]{8,64}(?=["'])|[^\s"'`;&|<>()\\]{8,64})(?![^\s"';&|)])/g;

/** `ada:pw@host` and `ada/pw@host`, where a digit or a capital tells it from a path or an image. */
const BEFORE_HOST =
  /(?<= ["']?(?:\w{1,40}\/(?=\w+:))?\w{1,40}[:/])(?=[^\s@]{0,63}\d)([^\s"'`;&|<>()\\/:]{8,64})@(?!sha\d|v?\d+(?:\.\d+){0,2}(?![\d.])|latest|main|master)(?=\w)/g;

/** Passwords between a user and a host, with no scheme before them. */
export function beforeHost(text: string): Findings | undefined {
  if (!text.includes('@')) return undefined;
  const secrets = [...matchesOf(BEFORE_HOST, text)].flatMap(({ 1: word = '', index }) => {
    const isSecret = /[A-Z]/.test(word) || /^(?:password|random|hex)$/.test(lookOf(word) ?? '');
    const command = isSecret && !readsAsOperand(word) ? commandBefore(text, index, 300) : '';
    return IS_COMMAND.test(command) && mayHoldSecret(command) ? { start: index, end: index + word.length } : [];
  });
  return { secrets, slots: [] };
}

const AFTER_FLAG = /\s[-/]\S+[\s\\]+$/;

/** Secrets among the arguments of any program. */
export function byLook(text: string): Findings | undefined {
  let found: Findings | undefined;
  for (const { 0: whole, 1: attached, 2: lead = '', 3: word = '', index } of matchesOf(CANDIDATE, text)) {
    // Most words with a digit are neither a flag's value nor a chosen password, and a large file has very many.
    const mayCount = attached || /[!@#%^&$]/.test(word) || AFTER_FLAG.test(text.slice(Math.max(0, index - 80), index));
    const look = mayCount ? lookOf(word) : undefined;
    // In `ada%pw`, only the end is the password.
    if (!look || /^[a-z]+%/.test(word) || !canHideInText(word, 'certain')) continue;
    const command = commandBefore(text, index, 300);
    if (!IS_COMMAND.test(command) || !mayHoldSecret(command) || BEFORE_NON_ARGUMENT.test(command)) continue;
    const flag = attached?.replace(/[=:]$/, '') ?? /\s(--?[a-zA-Z][\w.-]*|\/[a-z]{1,2}) +$/.exec(command)?.[1];
    const followsUser = /[:,%]$/.test(lead);
    const isSecret =
      (look === 'password' && (flag ? !/^-[ce]$/.test(flag) : !NAMES_TARGET.test(command))) ||
      (followsUser && look === 'random' && /^-[uU]$|user/.test(flag ?? '')) ||
      (flag !== undefined && isSecretValue(look, word, flag, command));
    if (!isSecret) continue;
    if (!found && PIPES_TO_CODE.test(text)) return undefined;
    found ??= { secrets: [], slots: [] };
    const end = index + whole.length;
    found.secrets.push({ start: end - word.length, end, variable: /(\w+) +$/.exec(command)?.[1] });
  }
  return found;
}
