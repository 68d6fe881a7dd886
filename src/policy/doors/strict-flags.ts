export interface StrictArguments {
  operands: string[];
  /** Each flag by the last of its spellings, with its value, which is empty if it takes none. */
  flags: [name: string, value: string][];
}

/**
 * Reads arguments only if every flag is spelt exactly as listed: `-R,--repo=` takes a value, and `--draft` none.
 * Clusters, abbreviations and values that look like flags are refused, since programs differ on what those mean.
 * It pops the words off `rest`, until it has `most` operands.
 */
function readStrictly(listed: string, rest: string[], most = Number.POSITIVE_INFINITY): StrictArguments | undefined {
  const entries = listed
    .split(/\s+/)
    .map((entry) => ({ names: entry.replace(/=$/, '').split(','), valued: entry.endsWith('=') }));
  const read: StrictArguments = { operands: [], flags: [] };
  while (rest.length > 0 && read.operands.length < most) {
    const word = rest.pop() as string;
    if (!word.startsWith('-')) {
      read.operands.push(word);
      continue;
    }
    const [, spelling = word, attached] = /^(--[^=]+)=(.*)$/s.exec(word) ?? /^(-[a-zA-Z])(\d+)$/.exec(word) ?? [];
    const entry = entries.find(({ names }) => names.includes(spelling));
    if (!entry) return undefined;
    const value = attached ?? (entry.valued ? rest.pop() : '');
    if (value === undefined || (attached === undefined && /^-[^\s\d]/.test(value))) return undefined;
    if (!entry.valued && !/^(true|false|)$/.test(value)) return undefined;
    read.flags.push([entry.names.at(-1) ?? spelling, value]);
  }
  return read;
}

export const valuesOf = ({ flags }: StrictArguments, ...names: string[]): string[] =>
  flags.filter(([name]) => names.includes(name)).map(([, value]) => value);

/** Forms whose words and flags are all known. A key is a program and its subcommands, with `|` between alternatives. */
export type StrictForms<Entry> = Record<string, Entry & { flags: string }>;

/**
 * The flags that may stand before a subcommand. Each takes a value: a program that meets any other flag there may take
 * the next word for its value, so that `gh pr -d list merge` is a merge.
 */
const LEADING: Record<string, string> = {
  gh: '-R,--repo=',
  docker: '-f,--file= -p,--project-name= --profile=',
  'docker-compose': '-f,--file= -p,--project-name= --profile=',
  kubectl: '-n,--namespace= --context=',
  aws: '--profile= --region=',
};

/**
 * Older Go programs drop the first word that spells their subcommand, even a flag's value. So kubectl 1.25 lists secrets
 * for `-n get --context secrets get`, and docker-compose 2.18 takes `--profile compose ps down` for a `down`.
 */
const hasValueLikeSubcommand = ({ flags, operands }: StrictArguments): boolean =>
  flags.some(([, value]) => value === 'compose' || operands.includes(value));

/** The form that a command has, with its flags and the operands that follow its subcommands. */
export function strictForm<Entry>(forms: StrictForms<Entry>, [program = '', ...args]: readonly string[]) {
  for (const [key, entry] of Object.entries(forms)) {
    const [programs = '', ...subcommands] = key.split(' ');
    if (!programs.split('|').includes(program)) continue;
    const rest = args.toReversed();
    const head = readStrictly(LEADING[program] ?? '', rest, subcommands.length);
    if (!head || !subcommands.every((names, at) => names.split('|').includes(head.operands[at] ?? ''))) continue;
    if (hasValueLikeSubcommand(head)) return undefined;
    const tail = readStrictly(entry.flags, rest);
    return tail && { entry, operands: tail.operands, flags: [...head.flags, ...tail.flags] };
  }
  return undefined;
}
