import { type Argument, HERE, literal, quoted } from '../argument.js';
import type { Invocation } from '../invocation.js';
import type { Program } from '../program.js';

export function checkEscapes(call: Invocation, { text, source }: Argument): void {
  if (text?.includes('\\')) call.unclear(`git takes the backslashes out of ${quoted(source)}`);
}

/** An operand may be a revision, a path, a pattern of paths, or `revision:path`. Each is taken as read. */
export function readNamed(call: Invocation, operands: Argument[] = call.operands): void {
  for (const operand of operands) {
    if (operand.revision || /^:(?:[!^]|\(exclude\))/.test(operand.text ?? '')) continue;
    checkEscapes(call, operand);
    const text = operand.text?.replace(/^:\([^)]*\)|^:\d:|^[^:]*:\/?/, '');
    if (text === undefined) call.read(operand);
    else if (/[*?[]/.test(text)) call.access('read', literal('.'), 'some', text.split('/').at(-1));
    else call.read(literal(text), call.has('--no-index') || call.isDirectory(literal(text)) ? 'tree' : 'one');
  }
}

export function history(flags: string): Program {
  return {
    anyFlags: true,
    takesRevisions: true,
    flags: `--output=write --output-indicator-new= --ext-diff! --show-signature! --no-index --cached -O=read -L= ${flags}`,
    refine(call) {
      // `blame` and `stash list` hand their words on, less the `--`.
      const odd = call.operands.find(({ text }) => text?.startsWith('-'));
      if (odd) call.unclear(`${quoted(odd.source)} may be taken for a flag`);
      readNamed(call, [...call.operands, ...call.values('-L')]);
    },
  };
}

/** The usual flags that take no value, so that what follows one is beyond doubt. */
const PLAIN_LOG =
  '--oneline --decorate=? --first-parent --graph --all --reverse --follow --no-merges --name-only --name-status -u,-p -i -w --stat=?';
export const HISTORY = history(`${PLAIN_LOG} -NUM,-n,--max-count= -S= -G=`);

/** These say which commits are listed, and not what is printed of each. */
const CHOOSES_COMMITS =
  /^(?:--|-\d+|-n\d*|--(?:max-count|skip|(?:max|min)-parents|before|until|after|since)(?:=.*)?|--(?:all|reverse|first-parent|(?:no-)?merges))$/;
const HASH_FORMAT = /^--(?:format|pretty)=(?:t?format:)?%[Hh]$/;
/** After `--since` or `--`, what looks like a flag may be a value or a path. */
const MAY_TAKE_WORDS = /^--[^=]*$/;

const onlyChoosesCommits = (args: readonly Argument[]) =>
  args.every(({ text, revision }) => revision || (text && (text[0] !== '-' || CHOOSES_COMMITS.test(text))));

export const REVISION_LIST: Program = {
  ...HISTORY,
  refine(call) {
    HISTORY.refine?.(call);
    if (onlyChoosesCommits(call.args)) call.prints({ revision: true });
  },
};

/** With `--format=%H`, it prints what `rev-list` does. */
export const LOG: Program = {
  ...HISTORY,
  refine(call) {
    HISTORY.refine?.(call);
    const format = call.args.findIndex(({ text = '' }) => HASH_FORMAT.test(text));
    if (format < 0 || call.args.slice(0, format).some(({ text = '' }) => MAY_TAKE_WORDS.test(text))) return;
    if (onlyChoosesCommits(call.args.filter((_, at) => at !== format))) call.prints({ revision: true });
  },
};

/** These print one hash, or nothing. Names of branches and tags are not followed, since one may look like a flag. */
export function printsRevision(call: Invocation): void {
  const { flags } = call.part;
  const isPlain = flags.every((flag) => /^(?:--short|--verify|--quiet|-q|--fork-point)$/.test(flag));
  // `rev-parse` prints a word that is no revision as it is.
  const printable =
    call.options.subcommands[0] === 'merge-base' ? /^[\w@]/ : /^(?:HEAD|@|main|master|origin\/[\w-]+)[~^\d]*$/;
  const areRevisions = call.operands.every(({ text, revision }) => revision || printable.test(text ?? ''));
  if (isPlain && areRevisions && call.operands.length > 0) call.prints({ revision: true });
}

export function listFiles(call: Invocation): void {
  const plain = call.part.flags.every((flag) =>
    /^(?:-[zmo]|-C|--(?:cached|others|modified|exclude-standard))$/.test(flag),
  );
  if (!plain || call.cwd !== call.site.scope.cwd) return;
  const named = call.operands.flatMap(({ text }) => text?.split('/').at(-1) ?? []);
  // Git lists links like files, and an operand can lead it to any part of the work tree.
  if (call.operands.some(({ text }) => text === undefined || /^[/:]|\.\./.test(text))) return;
  const names = { text: undefined, source: 'the files listed', found: { under: [HERE], sought: named }, loose: true };
  call.prints({ names, separator: call.has('-z') ? '\0' : '\n' });
}
