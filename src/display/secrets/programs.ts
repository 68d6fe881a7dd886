import { AMONG_OPERANDS, canHideInText } from './meaning.js';
import { type Findings, matchAt, type Span } from './span.js';
import { ValueReader } from './value.js';

const USER = `["']?[^\\s:"';&|]{0,200}["']?`;
export const WORD = '[^\\s;&|<>()`]{1,200}';
const GAP = /(?:[ \t]|\\\r?\n){0,40}/y;

/** A pattern that begins at a word, and in which a space stands for whatever parts two words in a shell. */
export function spaced(source: string, flags?: string): RegExp {
  return new RegExp(`\\b(?:${source.replaceAll(' ', '(?:[ \\t]|\\\\\\r?\\n){1,40}(?![ \\t])')})`, flags);
}

/** After a letter's flag: a gap, or an attached value that a quote or a digit tells from a longer flag. */
const THEN_VALUE = `(?: +|=|(?=["']|[a-zA-Z]{0,200}\\d))`;

/** Flags that mean a secret only to certain programs. A flag's pattern ends where the secret starts. */
const secretFlags = () =>
  [
    [`(?:-[a-zA-Z]{0,4}[uU] *|--(?:proxy-)?user[ =])${USER}:`, 'curl'],
    [`(?:-a|--auth)[ =]${USER}:`, 'https?(?= )|xh'],
    [`-b ["']?[\\w.-]{1,100}=`, 'curl'],
    [`(?:-U *|--user[ =])${USER}%`, 'smbclient|rpcclient'],
    [`-u ${USER},`, 'lftp'],
    ['-p(?=\\S)', 'mysql\\w*|mariadb(?:-\\w+)?|7z[az]?|(?:un)?rar'],
    ['-p[ =]*', 'sshpass(?: -\\w)*(?= $)|mongo\\w*|cqlsh|cypher-shell|twine (?:upload|register)|(?:uv|poetry) publish'],
    [
      '-p[ =]*',
      `(?:docker|podman|buildah|skopeo|nerdctl|oras|az|acr|oc|cf|auth|registry)(?: -${WORD}(?: ${WORD})?){0,3} login`,
    ],
    [
      '-p[ =]*',
      '(?:un)?lock-keychain|create-keychain|(?:vsce|ovsx|maturin) publish|my(?:dumper|loader)|user(?:add|mod)',
    ],
    [`(?:-E *|--cert[ =])${USER}:`, 'curl'],
    [`--from-literal[ =]["']?[\\w.-]{1,100}=`, 'create secret'],
    ['-Dsonar\\.login=', 'sonar-scanner|mvnw?|gradlew?'],
    ['-P *', 'sqlcmd|bcp|(?:un)?zip|mosquitto_[ps]ub|ipmitool|ssh-keygen|(?:hatch|pdm) publish|security import'],
    ['-hp(?=\\S)', '(?:un)?rar'],
    ['--value[ =](?=[^\\n;&|]{1,500}SecureString)', 'put-parameter'],
    ['-new +', 'keytool'],
    ['(?:-p|--plaintext) +', 'doveadm pw|hash-password'],
    ['(?:-k|--key) +', 'choco (?:apikey|push)'],
    ['-N *', 'ssh-keygen'],
    ['-a *', '(?:redis|valkey|keydb)-(?:cli|benchmark)|hatch publish'],
    ['-w *', 'ldap(?:search|add|modify|delete|whoami|passwd)|add-(?:generic|internet)-password'],
    [
      `-t${THEN_VALUE}`,
      'uv publish|vercel|influx|codecov|doctl auth|glab auth login|(?:k3s|rke2) (?:agent|server)|(?:fly|flyctl) deploy',
    ],
    [`-t${THEN_VALUE}`, 'anaconda|gotify|frpc|phrase'],
    ['-T *', 'crowdin|zerotier-cli'],
    [
      `-k${THEN_VALUE}`,
      'nuget push|openssl (?:enc|aes-[\\w-]+)|ss-?(?:local|server)|mcrypt|netbird|ossutil|logdna-agent|ntfy',
    ],
    [`-K${THEN_VALUE}`, 'ccrypt|swift(?= -| $)'],
    ['--key[ =]', 'wakatime(?:-cli)?|hex\\.organization auth'],
    [`-pass(?:in|out|word)? ["']?pass:`, 'openssl'],
    ['-(?:src|dest)?(?:store|key)pass +', 'keytool|jarsigner'],
    [`(?:-b${THEN_VALUE}|--body[ =])`, 'gh secret set'],
    ['--auth[ =]', 'netlify'],
    ['/[st]p:', '[sS]ql[pP]ackage'],
    ['/g?p:', '(?:x|w|wl|sdl-)freerdp3?'],
    ['/(?:[pP]|[rR][pP]) +', 'schtasks|signtool|taskkill|tasklist|systeminfo'],
    [
      '-p[ =]*',
      '[pP]s[eE]xec(?:64)?|rdesktop|racadm|evil-winrm|nxc|(?:crackmap|net)exec|rabbitmqadmin|couchbase-cli|beeline|influx (?:setup|user)',
    ],
    ['-p[ =]*', 'ncftp(?:get|put|ls)?|(?:set|unlock)-key(?:chain)?-password|altool|supabase (?:link|db|migration)'],
    ['-P *', '[ot]sql|freebcp|p4'],
    ['-[AXc] *', 'snmp(?:bulk)?(?:get|walk|set|trap|table)'],
    ['-w *', 'ldap(?:compare|modrdn|exop)|dsconf'],
    [`-[sa]${THEN_VALUE}`, 'ldappasswd|slappasswd'],
    [`-k${THEN_VALUE}`, 'set-key-partition-list'],
    ['-ap +', 'swaks'],
    [`-p${THEN_VALUE}`, 'mutool'],
    [`-[WK]${THEN_VALUE}`, 'pk12util'],
    ['--encrypt +(?!-)', 'qpdf'],
    ['-[uo]pw +', 'pdf(?:to\\w+|info|images|fonts|detach)'],
    // A plain word there is the name of a saved key.
    ['(?:-k +|--key[ =])(?=\\S{0,200}\\d)', 'gem (?:push|yank|owner)'],
    ['-pw +', 'plink|pscp|psftp|putty'],
    ['-String +', 'ConvertTo-SecureString'],
    [`(?:-u *|--user[ =])${USER}:`, 'etcdctl|ctr'],
    [`-[AP] *${USER}:`, 'ab(?= -| $)'],
    [`(?:-U *|--user[ =])${USER}%`, 'smb(?:get|cacls|tree)|net (?:ads|rpc)|samba-tool|winexe|wmic'],
    ['--value[ =]', 'keyvault secret set|SecureString|secrets? (?:set|create)'],
    ['--(?:string|bytes)-value[ =]', 'secrets put(?:-secret)?'],
  ] as const;

// These are compiled when first needed, since every hook loads this file.
let anyFlag: RegExp | undefined;
let anyProgram: RegExp | undefined;
let knownFlags: { flag: RegExp; program: RegExp }[] | undefined;

/** Quick ways past most text. The flags come first, since their pattern compiles in a tenth of the time. */
function mayGiveSecret(text: string): boolean {
  anyFlag ??= new RegExp(
    `\\s(?:${secretFlags()
      .map(([flag]) => flag)
      .join('|')})`,
  );
  if (!anyFlag.test(text)) return false;
  if (!anyProgram) {
    const names = secretFlags().map(([, name]) => name.replace('(?= $)', ''));
    anyProgram = new RegExp(`\\b(?:${names.join('|').replaceAll(' ', '\\s[\\s\\\\]*')})\\b`);
  }
  return anyProgram.test(text);
}

const FLAG = /(?<=\s)(?:-[a-zA-Z-]|\/[a-zA-Z]{1,2}[: ])/g;
const END_OF_COMMAND = /;\s(?![\w.-]{1,100}=)|&&|[|\n]/;
/** What is inside one, such as a pipe, is no part of the command around it. */
const SUBSTITUTION = /[$<]\((?:[^()"'\\\n]|"[^"\\\n]*"|'[^'\n]*')*\)/g;

/** The command that an offset is in, up to there. */
export function commandBefore(text: string, offset: number, longest = 1000): string {
  const before = text.slice(Math.max(0, offset - longest), offset).replace(/\\\r?\n/g, ' ');
  return before.replace(SUBSTITUTION, '$_').split(END_OF_COMMAND).at(-1) ?? '';
}

const QUOTED = /\\[^\r\n]|'[^']*'|"(?:[^"\\]|\\.)*"/gs;
/** Quotes pair up only when read from the start of the text, so this bounds the work. */
const FARTHEST_PAIRED = 5000;

/** As `commandBefore`, where an argument in quotes holds a semicolon, a pipe or several lines. */
function commandAroundQuotes(text: string, offset: number): string {
  const before = offset > FARTHEST_PAIRED ? '' : text.slice(0, offset).replace(QUOTED, '_');
  return /["']/.test(before) ? '' : commandBefore(before, before.length);
}

/** A substitution, or rsync's remote shell, starts a command of its own among another's operands. */
const STARTS_COMMAND = /(?:\$\( ?|[\s"=]`)$|^\s*(?:sudo )?rsync .*(?:-\w*e|--rsh)[ =]["']$/;

/** Whether the word after this text is an operand of a program such as `rm`, though it looks like a program's name. */
export const isOperandAfter = (before: string) => AMONG_OPERANDS.test(before) && !STARTS_COMMAND.test(before);

/** In `-u "ada:my pass"` the secret goes on to the end of a quote that began before it. */
function restOfQuote(flag: number, lead: string, values: ValueReader): Span | undefined {
  const opening = lead.search(/["']/);
  const [whole, start] = [opening < 0 ? undefined : values.read(flag + opening), flag + lead.length];
  // A cookie ends at its semicolon.
  return whole?.quoted && whole.end > start && !lead.startsWith('-b') ? { start, end: whole.end } : undefined;
}

export function afterProgramFlags(text: string): Findings | undefined {
  if (text.search(FLAG) < 0 || !mayGiveSecret(text)) return undefined;
  knownFlags ??= secretFlags().map(([flag, name]) => ({
    flag: new RegExp(flag, 'y'),
    program: spaced(`(?:${name})\\b`),
  }));
  const found: Findings = { secrets: [], slots: [] };
  const values = new ValueReader(text);
  for (const { index } of text.matchAll(FLAG)) {
    const candidates = knownFlags.filter(({ flag }) => matchAt(flag, text, index));
    if (candidates.length === 0) continue;
    const knownIn = (command: string) => candidates.find(({ program }) => program.test(command));
    const near = commandBefore(text, index);
    const command = knownIn(near) ? near : commandAroundQuotes(text, index);
    const known = knownIn(command);
    if (!known) continue;
    const at = command.search(known.program);
    const own = STARTS_COMMAND.test(command.slice(0, at)) ? command.slice(at) : command;
    // The program's own arguments may be named like programs, as in `mysql -u mail`.
    const isFirst = own.replace(/^\s*(?:sudo )?/, '').search(known.program) === 0 && !/[;&(`]/.test(own);
    if (!isFirst && AMONG_OPERANDS.test(own.replace(/\bzip /, ''))) continue;
    const flag = matchAt(known.flag, text, index);
    const lead = /^-[\w-]+ *$/.test(flag) ? flag + matchAt(GAP, text, index + flag.length) : flag;
    // Without a value, such a flag makes the program prompt.
    if (/\s$/.test(lead) && /^-(?:-[a-z]|\w(?:\s|$))/.test(text.substr(index + lead.length, 3))) continue;
    const { start, end } = restOfQuote(index, lead, values) ?? values.read(index + lead.length, true);
    found.slots.push(start);
    if (canHideInText(text.slice(start, end), 'certain')) found.secrets.push({ start, end });
  }
  return found;
}
