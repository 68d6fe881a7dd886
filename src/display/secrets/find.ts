import { secretsByContext } from './by-context.js';
import { inDefaults } from './defaults.js';
import { inLists } from './lists.js';
import { underSecretVariables } from './secret-defaults.js';
import { inPgpassLines, shapedSecrets } from './shapes.js';
import { merged, type NamedSecret, type Span } from './span.js';
import { inEncodedUrls } from './urls/encoded.js';
import { withoutHosts } from './urls/hosts.js';
import { passwordEnds } from './urls/password-end.js';
import { quotedPasswords } from './urls/quoted-password.js';
import { isActedOn, passedAsSecrets, RUNS_TEXT, type Uses } from './variables.js';

function secretsAsWritten(text: string, uses: Uses): Span[] {
  const named = [
    ...secretsByContext(text),
    ...inLists(text, secretsByContext),
    ...passedAsSecrets(text, uses),
    ...underSecretVariables(text, (name) => uses.get(name) === 'used'),
  ];
  const runsText = named.length > 0 && RUNS_TEXT.test(text);
  const isInert = ({ start, end, variable = '', isOwnArgument }: NamedSecret) => {
    const value = text.slice(start, end);
    const mayBeRun = runsText && (/\s/.test(value) || (!isOwnArgument && /^[a-z]+$/.test(value)));
    return !isActedOn(value, uses.get(variable)) && !mayBeRun;
  };
  const shaped = withoutHosts(shapedSecrets(text), text);
  return merged([
    ...shaped,
    ...passwordEnds(text),
    ...quotedPasswords(text),
    ...inEncodedUrls(text),
    ...inPgpassLines(text),
    ...named.filter(isInert),
  ]);
}

/** Where the secrets in a text are, in order. */
export function findSecrets(text: string, uses: Uses): Span[] {
  const find = (written: string) => secretsAsWritten(written, uses);
  return merged([...find(text), ...inDefaults(text, find)]);
}
