// Ways to give a password that many programs share, so that they need not be listed.
import { AMONG_OPERANDS, commandBefore } from '../command.js';
import { canHideInText, isSurelyOperand, readsAsOperand } from '../meaning.js';
import { either, inOrder } from '../patterns.js';
import { MEANS_OTHER } from '../programs/other-programs.js';
import { type Findings, matchAt, matchesOf, noFindings } from '../span.js';
import { ValueReader } from '../value.js';

const UNIX_FLAG = /-[pPw](?:[ \t]{1,40}|=|(?=[^\s-]{6}))/;
const WINDOWS_FLAG = /\/(?:[pP]|[rR][pP])(?::|[ \t]{1,40})/;
const PASSWORD_FLAG = inOrder([/(?<=\s)/, either(UNIX_FLAG, WINDOWS_FLAG), /(?![\s-])/], 'g');
const USER_FLAG = /(?:-[uUl] *|--?(?:[uU]ser(?:-?[nN]ame)?|login)[ =]|\/[rR]?[uU](?:ser)?[: ])(?!-)[^\s;&|]{1,200}/;
const USER_BEFORE = new RegExp(`\\s${USER_FLAG.source}\\s{1,40}$`);
const USER_AFTER = new RegExp(`["']?[ \\t]{1,40}${USER_FLAG.source}`, 'y');
const LOGS_IN = /\s(?:log-?in|logon|sign-?in|authenticate)(?: [^\s;&|]+){0,8} +$/;
/** A number, ports, or a name as people give it to a project or a profile. */
const PLAIN = /^(?:[\d.:,-]+(?:\/\w+)?|[a-z]+(?:[-_][a-z\d]+)*|[A-Z][a-z]+|\w+=.*)$/;

/** `-p` beside a flag for a user, or after `login`. */
export function besideUser(text: string): Findings {
  const found = noFindings();
  const values = new ValueReader(text);
  for (const { 0: flag, index } of matchesOf(PASSWORD_FLAG, text)) {
    const { start, end, quoted } = values.read(index + flag.length, true);
    const [command, value] = [commandBefore(text, index, 300), text.slice(start, end)];
    const logsIn = /^-p\b/.test(flag) && LOGS_IN.test(command);
    if (!logsIn && !USER_BEFORE.test(command) && !matchAt(USER_AFTER, text, end)) continue;
    // In `-path`, the letters after the first are no value.
    if (
      MEANS_OTHER.test(command) ||
      AMONG_OPERANDS.test(command) ||
      (flag.length === 2 && /^[a-z]+(?:$|[-=])/i.test(value))
    )
      continue;
    const isPlain = logsIn ? /^\d{1,5}$/.test(value) : PLAIN.test(value);
    if (logsIn) found.slots.push(start);
    if (!isPlain && (quoted || !(logsIn ? isSurelyOperand : readsAsOperand)(value)) && canHideInText(value, 'certain'))
      found.secrets.push({ start, end });
  }
  return found;
}

const KEY_AS_USER = inOrder(
  [
    /(\s(?:-[a-zA-Z]{0,4}u ?|--user[ =]|-a |--auth[ =])["']?)/, // The flag.
    /((?=[\w+=-]{0,200}\d)[\w+=-]{8,200})/, // A user name with a digit.
    /:(?:[xX]|api_token|x-oauth-basic)?(?![^\s"';&|)])/, // No password, or a stand-in for one.
  ],
  'g',
);
const HTTP_CLIENT = /(?:^|[\s/("'])(?:curl|https?|xh)(?:\s|$)/;

/** `curl -u KEY:`, as many APIs take their key. */
export function keyAsUser(text: string): Findings {
  const secrets = [...matchesOf(KEY_AS_USER, text)].flatMap(({ 1: lead = '', 2: key = '', index }) => {
    const [command, start] = [commandBefore(text, index + 1), index + lead.length];
    const isSecret = HTTP_CLIENT.test(command) && !AMONG_OPERANDS.test(command) && !key.startsWith('-');
    return isSecret ? { start, end: start + key.length } : [];
  });
  return { secrets, slots: [] };
}
