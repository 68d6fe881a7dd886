import type { CommandLine } from './facts.js';
import { isFamiliarVerb } from './terms.js';

// Other names for the same command. Only deny and ask rules see them, so a wrong one lets nothing through.

const each = (names: string, group: (name: string) => string) => names.split(' ').map(group);

/** Those that npm's entry does not list. */
const NPM_ALIASES = `version verison; owner author; ci ic install-clean isntall-clean; init create innit; config c; org ogr;
  install ins inst insta instal isnt isnta isntal isntall; install-test it; install-ci-test cit sit clean-install-test;
  uninstall unlink; update u udpate; link ln; rebuild rb; dedupe ddp; test tst; dist-tag dist-tags; adduser add-user;
  explain why; docs home; bugs issues; search s se find; view v; ll la; help hlep`;
const PNPM_ALIASES = 'config c; install install-test it; uninstall uni; rebuild rb; test tst';

const aliasesIn = (program: string, aliases: string) =>
  aliases.split(/;\s+/).map((names) => each(names, (name) => `${program} ${name}`).join(', '));

/** A group is the first words of commands that mean the same, with commas between them. */
const GROUPS = [
  ...['docker', 'podman'].flatMap((it) => [
    ...each(
      'run exec stop kill start restart create cp commit export pause rename update',
      (verb) => `${it} ${verb}, ${it} container ${verb}`,
    ),
    ...each('push pull tag save load import', (verb) => `${it} ${verb}, ${it} image ${verb}`),
    ...each('volume network', (kind) => `${it} ${kind} rm, ${it} ${kind} remove`),
    `${it} rm, ${it} container rm, ${it} container remove`,
    `${it} build, ${it} image build, ${it} builder build, ${it} buildx build, ${it} buildx b`,
    `${it} ps, ${it} container ls, ${it} container list, ${it} container ps`,
    `${it} images, ${it} image ls, ${it} image list`,
    `${it} stack rm, ${it} stack remove, ${it} stack down`,
    `${it} stack deploy, ${it} stack up`,
    `${it} buildx prune, ${it} builder prune`,
    `${it} rmi, ${it} image rm, ${it} image remove`,
    `${it} compose, ${it}-compose`,
  ]),
  ...each('pr issue repo release gist', (kind) => `gh ${kind} create, gh ${kind} new`),
  ...each('secret variable', (kind) => `gh ${kind} delete, gh ${kind} remove`),
  'gh extension, gh extensions, gh ext',
  'gh codespace, gh cs',
  'gh pr checkout, gh co',
  'git init, git init-db',
  'git stash push, git stash save',
  'helm pull, helm fetch',
  'helm uninstall, helm delete, helm del, helm un',
  'pulumi destroy, pulumi down, pulumi dn',
  'pulumi up, pulumi update',
  'fly, flyctl',
  'http, https',
  'xh, xhs',
  'vercel, vc',
  'serverless, sls',
  'netlify, ntl',
  ...['npm', 'pnpm'].flatMap((it) => each('set get', (verb) => `${it} config ${verb}, ${it} c ${verb}, ${it} ${verb}`)),
  ...aliasesIn('npm', NPM_ALIASES),
  ...aliasesIn('pnpm', PNPM_ALIASES),
  'bun install, bun a',
  'uv venv, uv virtualenv',
  'uv tool run, uvx',
  'bundle, bundler',
  'apt-get dist-upgrade, apt-get full-upgrade, apt dist-upgrade, apt full-upgrade',
  'kubectl config use-context, kubectl config use',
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

/** What a program does when it is given no subcommand. */
const DEFAULTS = new Map([
  ['yarn', 'install'],
  ['bundle', 'install'],
  ['vercel', 'deploy'],
]);

const MOST_SKIPPED = 16;

const byProgram = new Map<string, { words: string[]; others: string[][] }[]>();

/** The words after this program in each of its names, with the rest of that group. Most commands need none. */
function namesOf(program: string) {
  const known = byProgram.get(program);
  if (known) return known;
  const found = GROUPS.filter((group) => group.includes(program)).flatMap((group) => {
    const names = group.split(', ').map((name) => name.split(' '));
    return names
      .filter(([first]) => first === program)
      .map((name) => ({ words: name.slice(1), others: names.filter((other) => other !== name) }));
  });
  if (found.length > 0) byProgram.set(program, found);
  return found;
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

export const synonymsOf = (line: CommandLine): CommandLine[] => [
  ...byFlag(line),
  ...byName(line),
  ...byWorkflowFile(line),
  ...byDefault(line),
  ...byPackageSuffix(line),
];

const APT_CHANGES = /^(?:(?:re)?install|(?:auto-?)?(?:remove|purge)|(?:dist-|full-)?upgrade)$/;

/** Whatever apt is asked to do, it removes `nginx-` and installs `nginx+`. */
function byPackageSuffix(line: CommandLine): CommandLine[] {
  const { program, words, flags } = line;
  const verb =
    program === 'apt' || program === 'apt-get' ? words.findIndex((word) => APT_CHANGES.test(word ?? '')) : -1;
  if (verb < 0) return [];
  const as = (subcommand: string, suffix: string) => {
    const marked = words.slice(verb + 1).filter((word) => word === undefined || word.endsWith(suffix));
    if (marked.length === 0) return [];
    const other = {
      ...reworded(line, words.length, [subcommand, ...marked.map((word) => word?.slice(0, -1))]),
      subcommands: 1,
    };
    // An unknown word may have no suffix, and `g++` is a package's own name, so those only ask.
    return marked.some((word) => word && !word.endsWith('++')) ? other : { ...other, ambiguous: [0] };
  };
  return [as('install', '+'), as('remove', '-'), flags.includes('--purge') ? as('purge', '-') : []].flat();
}

function byDefault(line: CommandLine): CommandLine[] {
  const { program = '', words, flags, ambiguous = [] } = line;
  const subcommand = DEFAULTS.get(program);
  if (!subcommand || flags.some((flag) => /^(?:-[hvV]|--help|--version)$/.test(flag))) return [];
  const mayBeOperand = (word = '', at = 0) => /^[./]/.test(word) || (ambiguous.includes(at) && !isFamiliarVerb(word));
  if (!words.every(mayBeOperand)) return [];
  const whole = reworded(line, 0, [subcommand]);
  // One of its words may be a subcommand after all, so it only asks.
  return [words.length === 0 ? whole : { ...whole, ambiguous: [0, ...(whole.ambiguous ?? [])] }];
}

/** `gh` takes a workflow's name or its file, and the file is usually called after the name. */
function byWorkflowFile(line: CommandLine): CommandLine[] {
  const [group, verb, workflow] = line.words;
  if (line.program !== 'gh' || group !== 'workflow' || !workflow) return [];
  const stem = workflow
    .toLowerCase()
    .replace(/\.ya?ml$/, '')
    .replaceAll(' ', '-');
  const words = (name: string) => [group, verb, name, ...line.words.slice(3)];
  return [stem, `${stem}.yml`, `${stem}.yaml`].map((name) => ({ ...line, words: words(name) }));
}

function byFlag(line: CommandLine): CommandLine[] {
  const { program, words, given = [] } = line;
  const has = (flag: RegExp) =>
    given.some(({ word = '', next }) => flag.test(word) || flag.test(`${word} ${next?.text}`));
  return WITH_FLAG.flatMap(([command, flag, other]) =>
    command.test(`${program} ${words[0]}`) && has(flag) ? reworded(line, 1, other.split(' ')) : [],
  );
}

function byName(line: CommandLine): CommandLine[] {
  const { program, words } = line;
  if (!program) return [];
  if (program.startsWith('git-')) return [reworded(line, 0, [program.slice('git-'.length)], 'git')];
  const names = namesOf(program);
  // The first words may be the values of flags that are not listed, as in `helm -n app un`.
  for (let skipped = 0; skipped < MOST_SKIPPED; skipped++) {
    const used = names.find((name) => name.words.every((word, at) => word === words[skipped + at]));
    if (used) return used.others.map(([other, ...start]) => reworded(line, skipped + used.words.length, start, other));
    if (!line.ambiguous?.includes(skipped)) break;
  }
  return [];
}

/** Maven's `org.apache.maven.plugins:maven-release-plugin:3.0.1:perform` is `release:perform`. */
const PLUGIN = /^[\w.-]+:(?:maven-(\w+)|([\w-]{1,60})-maven)-plugin(?::\d[\w.-]*)?(?=:)/;

/** A task with its project or its variant, as in `:app:publish` and `db:drop:all`. In git, a colon parts two refs. */
export const qualifiesTask = ({ program }: CommandLine, wanted: string, given: string) =>
  program !== 'git' && /^[a-z]/.test(wanted) && `:${given.replace(PLUGIN, '$1$2')}:`.includes(`:${wanted}:`);
