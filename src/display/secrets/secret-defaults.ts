import { commandBefore } from './command.js';
import { COMMAND_START, NO_OP, onlySetsDefault, readMoreThanOnce } from './defaults.js';
import { canHideInText, isUnlikeCommand } from './meaning.js';
import { secrecyOf } from './names.js';
import { execAt, matchesOf, type NamedSecret } from './span.js';
import { mayTakeSecret } from './unlisted/cues.js';
import { ValueReader } from './value.js';
import { OWN_NAME } from './variables.js';

const ANY_DEFAULT = /(\$\{([A-Za-z_]\w{0,100}):?([-=])(["']?))([^"'`$\\{}\n]{1,200})\4\}/g;
const ECHO = /echo [\w :=-]{0,80}(?:"[\w :=-]{0,80})?/.source;
const ASSIGNMENT = /(?:export |local )?(\w{1,100})\+?="?/.source;
/** Captures the command up to an expansion, and the variable that it sets. */
const SIMPLE_LEAD = new RegExp(`(?<=${COMMAND_START}(${NO_OP}|${ECHO}|${ASSIGNMENT}))`, 'y');
const TAKES_OUTPUT = /[|>`]|[$<]\(/;
const IS_OWN_NAME = new RegExp(`^(?:${OWN_NAME})$`);

function isWholeArgument(text: string, start: number, end: number): boolean {
  const command = commandBefore(text, start, 300).replace(/"$/, '');
  return /(?:^|[^<>\s] +|=)$/.test(command) && /^"?(?:$|[\s;&|)])/.test(text.substr(end, 2)) && mayTakeSecret(command);
}

/**
 * The defaults of variables that are named as secrets. Any argument can be dressed so, as in `terraform ${TOKEN:-destroy}`,
 * so the word must reach no program, or be unlike anything that a program acts on.
 */
export function* underSecretVariables(text: string, isUsed: (name: string) => boolean): Iterable<NamedSecret> {
  const quotes = new ValueReader(text);
  let [reused, takesOutput]: [Set<string>?, boolean?] = [];
  for (const { 0: whole, 1: opening = '', 2: name = '', 3: operator, 5: word = '', index } of matchesOf(
    ANY_DEFAULT,
    text,
  )) {
    const secrecy = secrecyOf(name);
    if (!secrecy || !canHideInText(word, secrecy)) continue;
    reused ??= readMoreThanOnce(text);
    takesOutput ??= TAKES_OUTPUT.test(text);
    const [, lead = '', target] = execAt(SIMPLE_LEAD, text, index) ?? [];
    const isKept = target ? IS_OWN_NAME.test(target) || secrecyOf(target) : lead.startsWith(':') || !takesOutput;
    // `$_` is the last argument of the command before.
    if (isUsed(target ?? '_')) continue;
    const isInert = lead && isKept && !quotes.isInQuotes(index - lead.length);
    if (!isInert && !(isUnlikeCommand(word) && isWholeArgument(text, index, index + whole.length))) continue;
    const keepsWord = operator === '=' && (reused.has(name) || onlySetsDefault(text, index));
    if (keepsWord && isUsed(name)) continue;
    const start = index + opening.length;
    yield { start, end: start + word.length, variable: keepsWord ? name : target };
  }
}
