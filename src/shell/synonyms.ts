import type { CommandLine } from './facts.js';

// Other names for the same command. Only deny and ask rules see them, so a wrong one lets nothing through.

const each = (names: string, group: (name: string) => string) => names.split(' ').map(group);

/** A group is the first words of commands that mean the same, with commas between them. */
const GROUPS = [
  ...['docker', 'podman'].flatMap((it) => [
    ...each('run exec stop kill start restart create cp', (verb) => `${it} ${verb}, ${it} container ${verb}`),
    ...each('push pull build tag', (verb) => `${it} ${verb}, ${it} image ${verb}`),
    ...each('volume network', (kind) => `${it} ${kind} rm, ${it} ${kind} remove`),
    `${it} rm, ${it} container rm, ${it} container remove`,
    `${it} rmi, ${it} image rm, ${it} image remove`,
    `${it} compose, ${it}-compose`,
  ]),
  ...each('pr issue repo release gist', (kind) => `gh ${kind} create, gh ${kind} new`),
  ...each('secret variable', (kind) => `gh ${kind} delete, gh ${kind} remove`),
  'helm uninstall, helm delete, helm del, helm un',
  'pulumi destroy, pulumi down, pulumi dn',
  'pulumi up, pulumi update',
  'fly, flyctl',
  'vercel, vc',
  'serverless, sls',
  'netlify, ntl',
  'npm version, npm verison',
  'pip, uv pip',
  'aws s3 rb, aws s3api delete-bucket',
  'aws s3 rm, aws s3api delete-object, aws s3api delete-objects',
];

/** A program and its verb, a flag with or without the word after it, and the words of another command that they then also are. */
const WITH_FLAG: [RegExp, RegExp, string][] = [
  [/^(?:terraform|tofu|terragrunt) apply$/, /^--?destroy(?:=true)?$/, 'destroy'],
  [/^systemctl (?:disable|mask)$/, /^--now$/, 'stop'],
  [/^systemctl enable$/, /^--now$/, 'start'],
  [/^(?:conda|(?:micro)?mamba) (?:remove|uninstall)$/, /^(?:--all|-a)$/, 'env remove'],
  [/^helm upgrade$/, /^(?:--install|-i)$/, 'install'],
  [/^(?:docker|podman) (?:build|buildx|builder|image)$/, /^(?:-o|--output|--set).*(?:type=registry|push=true)/, 'push'],
];

const MOST_SKIPPED = 16;

const byProgram = new Map<string | undefined, { words: string[]; others: string[][] }[]>();
for (const group of GROUPS) {
  const names = group.split(', ').map((name) => name.split(' '));
  for (const name of names) {
    const [program, ...words] = name;
    const others = names.filter((other) => other !== name);
    byProgram.set(program, [...(byProgram.get(program) ?? []), { words, others }]);
  }
}

/** The line with its first `count` words replaced, and perhaps its program. Its flags stay. */
export function reworded(
  line: CommandLine,
  count: number,
  words: CommandLine['words'],
  program = line.program,
): CommandLine {
  const { flags, values, given, moreFlags } = line;
  const ambiguous = line.ambiguous?.filter((at) => at >= count).map((at) => at - count + words.length);
  return {
    program,
    words: [...words, ...line.words.slice(count)],
    subcommands: words.length,
    flags,
    values,
    given,
    moreFlags,
    ambiguous,
  };
}

export const synonymsOf = (line: CommandLine): CommandLine[] => [...byFlag(line), ...byName(line)];

function byFlag(line: CommandLine): CommandLine[] {
  const { program, words, given = [] } = line;
  const has = (flag: RegExp) =>
    given.some(({ word = '', next }) => flag.test(word) || flag.test(`${word} ${next?.text}`));
  return WITH_FLAG.flatMap(([command, flag, other]) =>
    command.test(`${program} ${words[0]}`) && has(flag) ? reworded(line, 1, other.split(' ')) : [],
  );
}

function byName(line: CommandLine): CommandLine[] {
  const { program = '', words } = line;
  if (program.startsWith('git-')) return [reworded(line, 0, [program.slice('git-'.length)], 'git')];
  // The first words may be the values of flags that are not listed, as in `helm -n app un`.
  for (let skipped = 0; skipped < MOST_SKIPPED; skipped++) {
    const used = byProgram.get(program)?.find((name) => name.words.every((word, at) => word === words[skipped + at]));
    if (used) return used.others.map(([other, ...start]) => reworded(line, skipped + used.words.length, start, other));
    if (!line.ambiguous?.includes(skipped)) break;
  }
  return [];
}

/** A task with its project or its variant, as in `:app:publish` and `db:drop:all`. In git, a colon parts two refs. */
export const qualifiesTask = ({ program }: CommandLine, wanted: string, given: string) =>
  program !== 'git' && /^[a-z]/.test(wanted) && `:${given}:`.includes(`:${wanted}:`);
