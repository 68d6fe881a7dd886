// A URL's password with a space or a quote in it. These also end a word, so what follows them may be part of the action.
import { AMONG_OPERANDS } from '../command.js';
import { canHideInText } from '../meaning.js';
import { execAt, matchAt, type Span } from '../span.js';

const LONGEST_LINE = 300;
const TO_FIRST_AT = /[^@\n]{1,200}(?=@[\w[$])/y;
/** It passes an `@` only if no host seems to follow that one. */
const TO_LAST_AT = /[^@\n]{1,200}(?:@[^@\n/?#\\.:]{1,100}){1,4}(?=@[\w[$])/y;
/** The URL is all of the text, or the value in a line of YAML. */
const STANDS_ALONE = /^(?:[ \t+-]*[\w.-]+: +)?$/;
const VARIABLE_FLAG = / (?:-e|--env) ["'](\w+=)$/;
const NEXT_IN_LIST = /["'] ?[,:+] ?\\?["']|["'][\]}]/;
const SCHEME_BEFORE = /(?<=([\w+:.-]{0,40}))/y;

/** How often a shell would part the password into words. Quotes around a longer text do not join it: that may be a script. */
function gapsIn(line: string, url: number, password: number): number {
  let [gaps, openedAt] = [0, -1];
  for (let at = 0; at < line.length; at++) {
    const [character = '', open] = [line[at], line[openedAt]];
    if (character === '\\' && open !== "'") at++;
    else if (character === open) openedAt = -1;
    else if (!open && (character === '"' || character === "'")) openedAt = at;
    else if (at >= password && /\s/.test(character) && (!open || openedAt < url - 1)) gaps++;
  }
  return gaps;
}

function firstAndLastWord(password: string, start: number): Span[] {
  const [first = '', last = ''] = [/^[^\s;&|<>()]*/, /[^\s;&|<>()]*$/].map((word) => word.exec(password)?.[0]);
  const end = start + password.length;
  return [
    { start, end: start + first.length },
    { start: end - last.length, end },
  ].filter((span) => span.end > span.start);
}

/** `colon` ends the scheme, and `start` begins the password. `mayBePort`: the user may rather be a host. */
export function loosePassword(text: string, colon: number, start: number, mayBePort: boolean): Span[] {
  for (const pattern of [TO_LAST_AT, TO_FIRST_AT]) {
    const password = matchAt(pattern, text, start);
    if (!/[\s"']/.test(password) || /:\/\/|\$[({]|`|\[masked\]/.test(password) || NEXT_IN_LIST.test(password)) continue;
    const isQuoted = /^["']/.test(password) || /["']\w+$/.test(text.slice(Math.max(0, colon - 20), colon));
    if (mayBePort && (!isQuoted || /[/?#\\]| .* /.test(password))) continue;
    const nearby = text.slice(Math.max(0, colon - LONGEST_LINE), colon);
    const before = nearby.slice(nearby.lastIndexOf('\n') + 1);
    const lead = before.slice(0, before.length - (execAt(SCHEME_BEFORE, before, before.length)?.[1]?.length ?? 0));
    const line = before + text.slice(colon, start + password.length);
    const [url, from] = [
      lead.length - (VARIABLE_FLAG.exec(lead.slice(-100))?.[1]?.length ?? 0),
      line.length - password.length,
    ];
    // Without the start of the line, nothing says which quotes are open.
    const isCutOff = before.length === LONGEST_LINE;
    const gaps = isCutOff ? password.split(/\s/).length - 1 : STANDS_ALONE.test(lead) ? 0 : gapsIn(line, url, from);
    const bare = password.replace(/\\?["']/g, '');
    if (gaps === 0 && !/[;&|<>()]/.test(bare))
      return canHideInText(bare, 'certain') ? [{ start, end: start + password.length }] : [];
    if (pattern === TO_LAST_AT || mayBePort || AMONG_OPERANDS.test(lead)) continue;
    if (gaps === 0 || (gaps === 1 && /^[^\s;&|<>()/$]+ [^\s;&|<>()/$-][^\s;&|<>()/$]*$/.test(password)))
      return firstAndLastWord(password, start).filter(({ start, end }) => !/[/$]/.test(text.slice(start, end)));
  }
  return [];
}
