import { literal } from '../argument.js';
import type { Invocation } from '../invocation.js';
import type { Program, Programs } from '../program.js';
import { lookUp } from '../signature.js';
import { checks, INSTALLS, PUBLISHES, QUERIES, RUN_IN_ENVIRONMENT, tool } from './project-tool.js';

const SCRIPT: Program = {
  flags:
    '-s,--silent -q,--quiet --watch=? --if-present --ignore-scripts -w,--workspace=+ --workspaces+ --prefix=cd --fix+ --run --coverage --verbose',
  code: 'project',
  operands: 'mention',
  refine: checks,
};

/** Runs a package's program: the project's own copy if there is one, else one that is downloaded. */
function launcher(downloads: boolean): Program {
  return {
    flags: '-y,--yes --no,--no-install -q,--quiet -p,--package,--from=+',
    flagsFirst: true,
    refine(call) {
      const [target, ...args] = call.operands;
      if (!target) return call.runUnseen('foreign');
      const local =
        !downloads &&
        !call.has('--from') &&
        /^\w[\w.-]*$/.test(target.text ?? '') &&
        call.locate(literal(`node_modules/.bin/${target.text}`), false);
      call.kind.push(target.text);
      if (local && call.site.analysis.disk.entry(local) !== 'missing') call.runProject();
      else {
        call.does('network');
        call.runs({ kind: 'foreign' });
      }
      const name = target.text?.replace(/^npm:/, '').replace(/(?<=.)@.*/, '');
      call.start([name === undefined ? target : literal(name), ...args], { launcher: call.part, input: call.input });
    },
  };
}

const common: Programs = {
  'run,run-script,rum,urn': { ...SCRIPT, named: 1 },
  'test,t start build lint': SCRIPT,
  'install,i,in,add ci,clean-install update,up,upgrade uninstall,remove,rm,un,r rebuild link prune dedupe': INSTALLS,
  'publish unpublish deprecate login owner access dist-tag': PUBLISHES,
  audit: { ...INSTALLS, flags: '--json --omit= --audit-level= --prod -f,--force+', anyFlags: false },
  pack: { ...SCRIPT, flags: '--dry-run --json --pack-destination=write' },
  'exec,x': launcher(false),
  dlx: launcher(true),
};

function queries(more: Program = {}): Programs {
  return {
    'list,ls why explain root prefix': { ...QUERIES, ...more },
    'view,info,show outdated search whoami': { ...QUERIES, ...more, effects: ['network'] },
  };
}

const npm: Programs = { ...common, ...queries() };

/** No command of a package manager has a colon in its name, or is a file. Any other name may be either. */
function byBareName(call: Invocation): void {
  const name = call.options.subcommands.at(-1) ?? '';
  if (call.name === 'bun' && /\.[cm]?[jt]sx?$/.test(name)) call.runFile(literal(name), call.operands);
  else if (/^\w[\w-]*:[\w:-]+$/.test(name)) {
    call.runProject();
    call.mention(call.operands);
    checks(call);
  } else call.unlisted();
}

function npmSynonyms(call: Invocation): void {
  const [subcommand, script] = call.part.words;
  if (call.args.some(({ text }) => /^--location(?:=global)?$/.test(text ?? ''))) call.implies('--global');
  if (subcommand === 'run' && /^(?:test|start)$/.test(script ?? '')) call.alsoMeans([], 1);
  else if (/^(?:test|start)$/.test(subcommand ?? '')) call.alsoMeans(['run'], 0);
}

/** `pnpm x` may be `pnpm run x` or the program `x`. */
function shorthandSynonyms(call: Invocation): void {
  const [subcommand] = call.part.words;
  if (subcommand === undefined) return;
  if (subcommand === 'run') call.alsoMeans([], 1);
  else call.alsoMeans(['run'], 0);
  // pnpm runs every script that fits a regular expression.
  if (subcommand === 'run' && /^\/.+\/\w*$/.test(call.part.words[1] ?? '')) call.alsoMeans(['run', undefined], 2);
  if (!lookUp(npm, subcommand)) call.alsoMeans([], 1, subcommand);
}

/** Unlike npm, these run a script or a package's program by its bare name, and hand it the flags that follow. */
const shorthands: Programs = {
  ...common,
  'run,run-script': { ...SCRIPT, named: 1, passesFlagsOn: true },
  // Which of these names is built in, and which is left to a script, depends on the program and its version.
  ...queries({ code: 'project' }),
  'typecheck type-check format fmt dev test:unit test:e2e lint:fix vitest jest tsc eslint prettier biome': tool(
    '--fix+ --write+',
    { refine: checks },
  ),
  '*': { anyFlags: true, flags: '--fix+ --write+', refine: byBareName },
};

const bun: Programs = {
  ...shorthands,
  'test,t': tool('-t,--test-name-pattern= --timeout= --bail=? --coverage --watch --preload=+'),
  build: tool('--outdir=tree --outfile=write --target= --minify'),
  pm: { subcommands: { ls: QUERIES } },
};

export const nodePackages: Programs = {
  // They share no flag that takes a value: one that a program does not know takes none, and its subcommand comes next.
  npm: {
    flags: '-v,--version -s,--silent -C,--prefix=cd -w,--workspace=+',
    subcommands: npm,
    always: npmSynonyms,
  },
  pnpm: {
    flags:
      '-v,--version -s,--silent -C,--dir=cd -r,--recursive+ -w,--workspace-root+ -F,--filter=+ --parallel --stream',
    subcommands: { ...shorthands, exec: RUN_IN_ENVIRONMENT },
    always: shorthandSynonyms,
  },
  yarn: { flags: '-v,--version -s,--silent --cwd=cd', subcommands: shorthands, always: shorthandSynonyms },
  bun: {
    flags: '-v,--version --silent -b,--bun --cwd=cd --filter=+ -e,--eval,-p,--print=',
    subcommands: bun,
    always(call) {
      shorthandSynonyms(call);
      const code = call.values('--print');
      if (code.length > 0) call.runUnseen(code.every(({ text }) => text !== undefined) ? 'inline' : 'foreign');
    },
    refine: (call) => (call.has('--print') ? call.mention(call.operands) : call.unlisted()),
  },
  'npx bunx': launcher(false),
  'pnpx uvx': launcher(true),
};
