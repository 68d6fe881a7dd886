import { AMONG_OPERANDS, canHideInText, isUnlikeCommand } from './meaning.js';
import { commandBefore, isOperandAfter } from './programs.js';
import { type Findings, matchAt, matchesOf, type Span } from './span.js';
import { inputByLook, PIPES_TO_CODE } from './unlisted.js';
import { ValueReader } from './value.js';

const SECRET = '(?:password|passphrase|token|secret|(?:api-|access-)key)';
/** `sudo` and the flags that may come before the one that is sought, as in `sudo -u app -p '' -S`. */
const SUDO = `sudo (?:-[ugp] (?:"[^"\\n]{0,99}"|'[^'\\n]{0,99}'|\\w[\\w.-]{0,99}) |-[\\w=-]{1,99} ){0,8}`;
const READS_SECRET = new RegExp(
  [
    `--[\\w-]{0,30}${SECRET}-(?:from-)?stdin|--(?:with|stdin)-(?:access-)?${SECRET}`,
    `--${SECRET}(?:-fd[ =]0|(?:-file)?[ =](?:-|/dev/stdin)(?![^\\s;]))|-pass(?:in|out)? stdin`,
    '-(?:pw|pass|passwd|password)-?file[ =](?:-|/dev/stdin)(?![^\\s;])',
    `\\b${SUDO}(?:-\\w{0,4}S|--stdin)`,
    `--[\\w-]{0,30}${SECRET}-file[ =]<\\(|\\bcreate secret [^\\n]{0,300}=/dev/stdin`,
    '\\b(?:chpasswd|passwd|smbpasswd|htpasswd -\\w{0,4}i\\w{0,4}|kinit|cryptsetup|env add|secret-tool store|keyring set)\\b',
    '\\b(?:(?:vnc|mk|k|g|sasl|ldap|ch?g)passwd2?|htdigest|pdbedit|newusers|realm join|adcli|ssh-add|bw unlock|keepassxc-cli)\\b',
    '\\b(?:zfs load-key|pw user(?:add|mod)|ansible-vault encrypt_string|gopass insert|(?:docker|podman|npm|oc|helm registry) login)\\b',
    `--ask-?pass\\b|--${SECRET}[-_]?(?:stdin|pipe)|-stdinpass\\b|--?(?:pw|pass|passwd)-?(?:on-|from-)?stdin|/from-stdin|password_stdin`,
    '\\b(?:(?:vault|cargo|wandb) login|op signin|pass insert)\\b|\\blogin [^\\n]{0,200}--stdin\\b',
    '\\b(?:wpa_passphrase|ConvertTo-SecureString|(?:p4|devops|svn|cvs|tsh|argocd|podman|skopeo|oras|yarn|pnpm) login)\\b',
    ` \\w{0,30}${SECRET}=-(?!\\S)|\\bconfig set [^\\n]{0,200}--secret\\b|\\bsystemd-creds encrypt|keyring-daemon`,
    '\\brestic\\b(?![^\\n]{0,1000}(?:--stdin|--files-from))',
    '\\bargon2 |\\bsecrets?[ :](?:set|put|create|import|versions add)\\b',
  ].join('|'),
);
/** These may take their input for code or content, whatever flags they are given. */
const USES_INPUT = new RegExp(
  `(?:^|[\\s/"'])(?:(?:ba|da|z|k)?sh|su|ssh|eval|source|xargs|tee|dd|at|crontab|python[\\d.]*|node|perl|ruby|php|psql|mysql|sqlite3)(?:[\\s"']|$)(?!(?<=ssh\\s).*(?:["']| login .{0,200}-stdin\\b| sudo -S ))|(?<!/bin)/passwd|(?:sudo (?:-\\w+ )*|${SUDO})(?:-\\w*[si]|--shell|--login)\\b`,
);

/** These ask for a password. When they need none, they may run their input. */
const MAY_PROMPT = new RegExp(
  `(?:^|\\s)(?:su|log[io]n|signin|(?:--)?unlock|${SUDO}-\\w{0,4}S|sshpass(?: -d ?0)? (?!-)\\S+|(?:mysql|mariadb)\\w* .{0,200}(?:-p|--password)|psql .{0,200}(?:-W|--password))(?!\\S)`,
);
/** With these, the only line of input is not run: sshpass takes it, and su has another command. */
const RUNS_NO_LINE = /^\s*(?:sshpass\b.*|su (?:\S+ ){0,3}(?:-l?c|--command)[ =](.*))/;
const TO_FILE = /\s\d?>>? ?[\w~./$-]{1,200}/g;
/** These read no input unless they are given a device, so it is sudo's alone. */
const IGNORES_INPUT =
  /(?<=\bsudo -S (?:-p (?:''|"") )?)(?:rm|rmdir|mv|cp|ln|chmod|chown|kill|pkill|killall) (?!.*\/(?:dev|proc)\/)/;
/** A user may be named like a program. */
const LOGIN_USER = /(?:-u|--username)(?<= login .{0,200}) \w+/;

const PRINTS =
  /\b(?:yes|Write-Output|echo(?: {1,9}-[neE]{1,3})?|printf(?: (["']?)(?:%s(?:\\{1,2}n|:)?){1,3}\1)?)(?: --)? +(?:\$(?='))?/g;
/** The end of a group, where errors go, and then a pipe and its command. */
const PIPED_TO =
  /(?:\)|; ?\})?(?: 2> ?[\w&/.-]{1,99})?[ \t]*(?:\\\r?\n[ \t]*)?\|(?!\|)&?\s{0,100}((?:[^;&|\n\\]|\\.|\\\r?\n){1,1000})/y;
/** These pass their input on, and keep none of it. */
const FILTER = /^(?:cat|base64(?: -d| -D| --decode)?|head -n? ?1|tr -d [\w"'\\ ]{1,20}?)\s*$/;
const MOST_FILTERS = 3;
/** PowerShell prints a string that stands alone. */
const POWERSHELL_TEXT = /(?<=^|[\s=("'])(["'])([^\s"';&|]{1,200})\1 ?\| ?ConvertTo-SecureString/g;
const HERE_STRING = /<<<[ \t]*/g;
/** A here-document of a few lines: a password is often asked for twice, and the old one first. */
const HERE_DOCUMENT = /(?<!<)<<-?[ \t]?(["']?)(\w{1,40})\1([^\n]{0,1000})\n(?=((?:[^\n]*\n){1,20}?)\t*\2(?:\s|$))/g;
/** The rest of `(echo a; echo a)`, or the further operands of `printf`, up to the pipe. */
const MORE_PRINTED =
  /(?:(?:; ?(?:sleep [\d.]{1,9}; ?)?echo(?: -n)?)? (?:"[^"\n]{0,200}"|'[^'\n]{0,200}'|(?!\\\s|2>)[^\s;&|<>()"'`]{1,200})){1,3}/y;
/** A few lines in one pair of quotes. */
const QUOTED_LINES = /'(?:[^'\n]{0,200}\n){1,20}[^'\n]{0,200}'|"(?:[^"\\\n]{0,200}\n){1,20}[^"\\\n]{0,200}"/y;
const REST_OF_COMMAND = /["']?[^;&|\n]{0,1000}/y;

/** Whether a command takes what it is given on standard input for a secret. */
export function readsSecret(written: string): boolean {
  const command = written.replace(TO_FILE, '').replace(IGNORES_INPUT, '_ ').replace(LOGIN_USER, '');
  return READS_SECRET.test(command) && !USES_INPUT.test(command) && !AMONG_OPERANDS.test(command);
}

/** Whether a word is the password that such a command asks for. `isAll`: the command gets nothing else. */
function answersPrompt(word: string, command: string, isAll: boolean): boolean {
  const at = command.search(MAY_PROMPT);
  if (at < 0 || AMONG_OPERANDS.test(command.slice(0, at + 1))) return false;
  const other = isAll && /^[^\s\\]+$/.test(word) && RUNS_NO_LINE.exec(command);
  return other && !USES_INPUT.test(other[1] ?? '') ? canHideInText(word, 'certain') : isUnlikeCommand(word);
}

/** The command that a pipe at this offset leads to, past any filters. */
function readerAt(text: string, offset: number): string {
  PIPED_TO.lastIndex = offset;
  for (let filters = 0; filters <= MOST_FILTERS; filters++) {
    const command = PIPED_TO.exec(text)?.[1] ?? '';
    if (!FILTER.test(command)) return command;
  }
  return '';
}

/** The secret in what such a command is given. */
function secretIn(text: string, { start, end }: Span, command: string): Span | undefined {
  const given = text.slice(start, end).replace(/\\n$/, '');
  // When sudo needs no password, the input goes to its program.
  if (/\bsudo\b/.test(command) && !READS_SECRET.test(command.replace('sudo', '')) && /\s|\\n/.test(given))
    return undefined;
  const from = /\b(?:chg?passwd|newusers)\b/.test(command) ? given.indexOf(':') + 1 : 0;
  return canHideInText(given.slice(from), 'certain') ? { start: start + from, end: start + given.length } : undefined;
}

/** After an open quote, or in a comment, a quote opens nothing, and the lines that follow it are commands. */
const isSurelyUnquoted = (text: string, offset: number) =>
  offset <= 1000 && !/["'`#\\\n]/.test(text.slice(0, offset).replace(/(?<!\$)'[^'\n]*'|"[^"\\\n$`]*"/g, ''));

/** Secrets that are echoed into a program, or given to it in a here-string or a here-document. */
export function onStandardInput(text: string): Findings | undefined {
  if (!/\||<[<(]/.test(text) || !/yes|echo|printf|Write-Output|<<|SecureString/.test(text)) return undefined;
  const found: Findings = { secrets: [], slots: [] };
  const runsText = PIPES_TO_CODE.test(text);
  const note = (value: Span, command: string, isAll = false) => {
    const word = text.slice(value.start, value.end).replace(/\\n$/, '');
    if (answersPrompt(word, command, isAll)) found.secrets.push({ start: value.start, end: value.start + word.length });
    else if (!runsText && !USES_INPUT.test(command) && !readsSecret(command))
      found.secrets.push(...inputByLook(word, value.start, command));
    const secret = readsSecret(command) && found.slots.push(value.start) && secretIn(text, value, command);
    if (secret) found.secrets.push(secret);
  };
  const noteLines = (lines: string, offset: number, command: string) => {
    // When sudo needs no password, the lines go to its program.
    if (/\n./s.test(lines) && /\bsudo\b/.test(command) && !READS_SECRET.test(command.replace('sudo', ''))) return;
    for (const { 0: line, index } of lines.matchAll(/[^\t\r\n][^\r\n]*/g))
      note({ start: offset + index, end: offset + index + line.length }, command);
  };
  const printed = new ValueReader(text);
  for (const { 0: lead, index } of text.matchAll(PRINTS)) {
    const before = text.slice(Math.max(0, index - 200), index);
    if (isOperandAfter(before)) continue;
    const lines = matchAt(QUOTED_LINES, text, index + lead.length);
    if (lines && isSurelyUnquoted(text, index))
      noteLines(lines.slice(1, -1), index + lead.length + 1, readerAt(text, index + lead.length + lines.length));
    const value = printed.read(index + lead.length, true);
    const closing = value.quoted ? value.start - index - lead.length : 0;
    const isInput =
      /(?:< ?|(?:password|passphrase|token|secret|key)-file[ =])<\($/.test(before) && text[value.end + closing] === ')';
    const end = value.end + closing;
    const more = matchAt(MORE_PRINTED, text, end);
    const command = isInput ? commandBefore(text, index) : readerAt(text, end + more.length);
    // A user's name comes before the colon.
    if (!lead.includes('%s:')) note(value, command, !lead.startsWith('yes') && /^ *\|/.test(text.substr(end, 20)));
    if (more.startsWith(' ') && command) {
      for (const { 1: quote = '', 2: word = '', index: at } of more.matchAll(
        /(?<= )(["']?)((?<=["']).*?|[^\s;]+)\1(?=[ ;]|$)/g,
      )) {
        if (more.lastIndexOf(';', at) < 0)
          note({ start: end + at + quote.length, end: end + at + quote.length + word.length }, command);
      }
    }
  }
  for (const { 2: word = '', index } of matchesOf(POWERSHELL_TEXT, text)) {
    // Any other shell would run the word, unless it follows `$name = `.
    if (isUnlikeCommand(word) || /\$\w+ = \(?$/.test(text.slice(Math.max(0, index - 100), index)))
      note({ start: index + 1, end: index + 1 + word.length }, 'ConvertTo-SecureString');
  }
  const given = new ValueReader(text);
  for (const { 0: lead, index } of text.matchAll(HERE_STRING)) {
    const value = given.read(index + lead.length, true);
    const [before, rest] = [commandBefore(text, index), matchAt(REST_OF_COMMAND, text, value.end)];
    note(
      value,
      FILTER.test(before.trimStart()) ? readerAt(text, value.end + (value.quoted ? 1 : 0)) : before + rest,
      true,
    );
  }
  const quotes = new ValueReader(text);
  for (const { 0: lead, 3: rest = '', 4: body = '', index } of text.matchAll(HERE_DOCUMENT)) {
    const line =
      text
        .slice(Math.max(0, index - 1000), index)
        .split('\n')
        .at(-1) ?? '';
    // In a comment, or in quotes that close on the same line, it begins no here-document.
    const isText =
      /(?:^|[\s;&|(])#/.test(line) || (quotes.isInQuotes(index) && !quotes.isInQuotes(index + lead.length - 1));
    if (!isText) noteLines(body, index + lead.length, commandBefore(text, index) + rest);
  }
  return found;
}
