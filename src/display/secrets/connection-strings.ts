import { hasCasesAndDigit } from './meaning.js';
import { piecesOf } from './pieces.js';
import { type Findings, matchesOf } from './span.js';

const BRACED = /(;\s?(pwd|password)=\{)([^\s"'`$\\{}]+)\}(?![^\s;"'\\])/gi;
/** What a template fills in, as in `{dbPassword2}` or `{config.Db2}`. */
const FIELD = /^[a-z_]\w*[.[(]|^(?=[a-z_]\w*$)\w*(?:[pP](?:ass|wd)|[sS]ecret)/;

/** The passwords that ODBC's and JDBC's connection strings quote with braces. */
export function inBraces(text: string): Findings {
  const secrets = [...matchesOf(BRACED, text)].flatMap(({ 1: lead = '', 2: variable, 3: password = '', index }) =>
    hasCasesAndDigit(password) && !FIELD.test(password)
      ? [...piecesOf(password, index + lead.length)].map((span) => ({ ...span, variable }))
      : [],
  );
  return { secrets, slots: [] };
}
