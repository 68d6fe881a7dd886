import { canHideInText, readsAsOperand } from './meaning.js';
import { commandBefore, isOperandAfter, spaced, WORD } from './programs.js';
import { type Findings, matchAt } from './span.js';
import { ValueReader } from './value.js';

const NAME = `(?:"[^"\\n]{1,100}"|'[^'\\n]{1,100}'|${WORD})`;
const SHARE = `["']?\\\\${WORD}`;
const SECRET_SETTING = `["']?[\\w./:@-]{0,100}(?:[pP]ass(?:word|wd)?|[tT]oken|[sS]ecret|(?:[aA]pi|access)[-_]?[kK]ey|_?auth|PASSWORD|TOKEN|SECRET|_KEY)["']?`;

/** Commands that take a secret by its place, with no flag: their first words, and a pattern from there to the secret. */
const beforeSecret = (): Record<string, string> => ({
  'cargo wandb': ' login ',
  vault: ' (?:login|(?:operator )?unseal) ',
  ansible: `-vault encrypt_string(?: (?:-n|--name|--vault-id|--vault-password-file) ${WORD}){0,3} `,
  snyk: ' auth ',
  ngrok: ' (?:config add-)?authtoken ',
  cloudflared: ' service install ',
  bw: ` (?:unlock|login ${WORD}) `,
  poetry: ` config (?:pypi-token\\.${WORD}|http-basic\\.${WORD} ${WORD}) `,
  cf: ` auth ${WORD} `,
  composer: ` config(?: -g| --global| --auth){0,2} (?:http-basic\\.${WORD} ${WORD}|(?:github-oauth|gitlab-token|bearer)\\.${WORD}) `,
  bundle: ` config(?: set)?(?: --global| --local)? (?:https://)?[\\w-]{1,63}\\.[\\w./-]{1,200} ["']?(?!https?:)[\\w-]{1,100}:`,
  dotnet: ` user-secrets set ${NAME} `,
  pulumi: ` config set --secret ${WORD} `,
  'fly flyctl supabase': ' secrets set \\w{1,100}=',
  rclone: ` (?:obscure|config(?: ${WORD}){3,12}? pass) `,
  mc: ` (?:admin user add|(?:alias set|config host add) ${WORD}) ${WORD} ${WORD} `,

  htpasswd: ` (?:-(?:\\w{0,4}n\\w{0,4}b|\\w{0,4}b\\w{0,4}n)\\w{0,4}|-\\w{0,4}b\\w{0,4} ${WORD}) ${WORD} `,
  mosquitto_passwd: `(?: -c)? -c?bc?(?: -c)? ${WORD} ${WORD} `,
  openssl: ` passwd(?: -salt ${WORD}| -\\w{1,8}){0,4} `,
  mkpasswd: `(?: -[mSR] ${WORD}| --${WORD}){0,3} `,
  x11vnc: ' -storepasswd ',
  dscl: ` ${WORD} -?passwd ${WORD} `,
  samba: `-tool user (?:add|create) ${WORD} `,
  smbclient: ` //${WORD} `,
  ipmitool: `(?: ${WORD}){0,12}? set password \\d+ `,
  rabbitmqctl: ` (?:add_user|change_password|authenticate_user) ${WORD} `,
  'ejabberdctl prosodyctl': ` register ${WORD} ${WORD} `,
  'net NET Net': `(?:\\.exe)? (?:(?:[uU]ser|USER)(?: /\\w{1,20}){0,2} (?!/)${NAME}|(?:use|USE)(?: [A-Za-z*]:?)? ${SHARE}(?: /${WORD}){0,3}) `,
  ConvertTo: '-SecureString(?: -(?:AsPlainText|Force)){0,2} ',

  wpa_passphrase: ` ${NAME} `,
  nmcli: `(?: ${NAME}){1,12}? (?:password|[\\w-]{1,30}\\.psk) `,
  networksetup: ` -setairportnetwork ${WORD} ${NAME} `,
  iwconfig: ` ${WORD}(?: essid ${NAME})? key `,
  netsh: ` wlan(?: ${WORD}){1,6}? key=(?!clear)`,

  redis: `-cli(?: ${WORD}){0,6}? (?:AUTH|auth) (?:${WORD} (?=\\w))?`,
  mysqladmin: `(?: ${WORD}){0,8}? password `,
  'sqlplus expdp impdp sqlldr': '(?: -\\w){0,2} \\w{1,100}/(?![^\\s@]{0,200}@)',
  isql: '(?: -\\w)? \\w{1,100} \\w{1,100} ',
  db2: ` connect to ${WORD} user ${WORD} using `,
  'IDENTIFIED identified': `(?: (?:WITH|with) \\w{1,40})? (?:BY|by) (?=['"]|\\w+;)`,
  'PASSWORD password': `\\((?=')`,

  qpdf: `(?: ${NAME}){0,12}? --encrypt (?!-)(?:""|''|${NAME}) `,
  pdftk: `(?: ${NAME}){1,12}? input_pw [A-Z]=${WORD} [A-Z]=`,

  // Of any program: `config set api.token`, `reset-admin-password`, and a line of `.netrc`.
  'config set setx setenv SET reset change update': `(?:(?: --?\\w{1,20}){0,2} ${SECRET_SETTING}|-[\\w-]{0,20}(?:password|api-key)) `,
  'setapikey setpassword changepassword input_pw owner_pw user_pw': ' ',
  login: ` ${WORD} password `,
});

/** Each pattern is compiled when its word is first met, since every hook loads this file. */
let byFirstWord: Map<string, string | RegExp> | undefined;

function leadAt(text: string, word: string, offset: number): string {
  byFirstWord ??= new Map(
    Object.entries(beforeSecret()).flatMap(([words, rest]) =>
      words.split(' ').map((one) => [one, one + rest] as const),
    ),
  );
  const known = byFirstWord.get(word);
  if (known === undefined) return '';
  const pattern = typeof known === 'string' ? spaced(known, 'y') : known;
  byFirstWord.set(word, pattern);
  return matchAt(pattern, text, offset);
}

/** The command ends, or goes on with a flag. */
const ENDS_COMMAND = /["']?[ \t]{0,40}(?:$|[;&|\r\n]|(?<=\s)(?:[-/]-?[a-zA-Z]|\d?>))/y;

const NEVER_PROSE = /^(?:qpdf|pdftk|\w+_pw)$/;

export function amongProgramOperands(text: string): Findings | undefined {
  let found: Findings | undefined;
  let values: ValueReader | undefined;
  // Every such command has several words, and most texts are one.
  if (!/[ \t(]/.test(text)) return undefined;
  for (const { 0: word, index } of text.matchAll(/\w+/g)) {
    const lead = leadAt(text, word, index);
    if (!lead) continue;
    const command = commandBefore(text, index);
    // To pdftk, `cat` is an operation.
    if (isOperandAfter(command.trimStart().startsWith('pdftk ') ? command.replace(' cat ', ' ') : command)) continue;
    found ??= { secrets: [], slots: [] };
    values ??= new ValueReader(text);
    const { start, end, quoted } = values.read(index + lead.length, true);
    const value = text.slice(start, end);
    // In a sentence, the next word is only a word.
    const isAlone = quoted || NEVER_PROSE.test(word) || end === text.length || matchAt(ENDS_COMMAND, text, end) !== '';
    found.slots.push(start);
    if ((quoted || !readsAsOperand(value)) && canHideInText(value, isAlone ? 'certain' : 'possible'))
      found.secrets.push({ start, end, variable: /(\w+)["']?\s+$/.exec(lead.slice(-120))?.[1] });
  }
  return found;
}
