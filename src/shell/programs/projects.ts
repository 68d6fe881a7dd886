import { dirname, join } from 'node:path/posix';
import { literal, quoted } from '../argument.js';
import type { Invocation } from '../invocation.js';
import type { Program, Programs } from '../program.js';
import { checkStaysInProject, checks, RUN_IN_ENVIRONMENT, tool } from './project-tool.js';

/** Its operands are tasks, and each is a command of its own. */
function tasks(flags: string): Program {
  return tool(flags, {
    anyFlags: false,
    named: Infinity,
    refine(call) {
      if (call.operands.some(({ text }) => text?.includes('=')))
        call.unclear('a variable given to it can change what it runs');
      checkStaysInProject(call);
    },
  });
}

/** A report goes to the path after the colon in `xml:out.xml`. */
function pytest(call: Invocation): void {
  checkStaysInProject(call);
  for (const report of call.values('--cov-report')) {
    const path = /^(?!term)\w[\w-]*:(.+)/s.exec(report.text ?? '')?.[1];
    if (path !== undefined) call.write(literal(path));
  }
}

/** Even to print its version, `dotnet` starts the SDK that a `global.json` in or above its directory points to. */
function checkDotnetSdk(call: Invocation): void {
  if (call.part.unknownProgram) return;
  const { disk, changes } = call.site.analysis;
  if (call.cwd === undefined) call.unclear('the directory that it runs in is not known until it runs');
  for (let directory = disk.resolve(call.cwd ?? '/'); directory !== '/'; directory = dirname(directory)) {
    const file = disk.resolve(join(directory, 'global.json'));
    const texts = changes.textsOf(call.part, file);
    const isUnread = texts.length === 0 && disk.entry(file) !== 'missing';
    if (isUnread || texts.some((text) => /paths|[\\\0]/i.test(text)))
      call.unclear(`${quoted(file)} may name a program for it to run`);
  }
}

export const projects: Programs = {
  'pytest py.test': tool(
    `-x,--exitfirst -q,--quiet -v,--verbose -s -l -k= -m= -r= -n= -W= --tb= --lf,--last-failed --ff,--failed-first --co,--collect-only --maxfail= --durations=
    --no-header --disable-warnings --capture= --ignore= --cov=? --cov-report=+ --basetemp=! --junitxml,--junit-xml=write --log-file=write --pastebin=! -c=+ -p=+ -o=+`,
    { refine: pytest },
  ),
  'jest vitest mocha rspec phpunit': tool('-t= -g= -u --run --coverage --verbose --silent --outputFile=write'),
  'tsc eslint prettier biome mypy pyright ruff black isort flake8 pylint rubocop tox nox gofmt goimports staticcheck golangci-lint rustfmt':
    tool('-e= -q -v -l -w+ --check --diff --noEmit --fix+ --write+ --outDir=tree -o,--output-file=write', {
      refine: checks,
    }),
  coverage: {
    subcommands: {
      'report html xml json combine erase': tool('-m -o=write -d,--directory=tree'),
      run: {
        flags: '-a,--append -p --branch --source= --omit= --include= -m=rest',
        flagsFirst: true,
        refine(call) {
          const module = call.values('-m').flatMap((name) => [literal('-m'), name]);
          call.wrap([literal('python'), ...module, ...call.operands]);
        },
      },
    },
  },
  'java javac': {
    anyFlags: true,
    refine(call) {
      if (call.args.length !== 1 || call.args[0]?.text !== '-version') call.unlisted();
    },
  },
  'rustc gcc g++ clang cmake deno rustup': { anyFlags: true, flags: '-V,--version', refine: (call) => call.unlisted() },
  dotnet: { anyFlags: true, refine: (call) => call.unlisted(), always: checkDotnetSdk },
  'terraform tofu': {
    anyFlags: true,
    refine(call) {
      const words = call.args.map(({ text }) => text ?? '?').join(' ');
      if (!/^(?:version(?: -json)?|-v|-version)$/.test(words)) call.unlisted();
    },
  },
  'sphinx-build': tool('-b= -M= -D= -d=tree -w=write -j= -a -E -n -q -v -W -T', {
    refine(call) {
      checkStaysInProject(call);
      for (const output of call.operands.slice(1, 2)) call.write(output);
    },
  }),
  'django-admin': tool('', { named: 1 }),
  'make gmake':
    tasks(`-C,--directory=cd -f,--makefile,--file=+ -j,--jobs=? -k,--keep-going -s,--silent -B,--always-make -w
    -n,--just-print,--recon,--dry-run --no-print-directory`),
  'just ninja rake task': tasks('-C,--directory=cd -j,--jobs=? -k -s -B -n,--dry-run -l,--list -T -v,--verbose'),
  mise: {
    flags: '-C,--cd=cd -q,--quiet -v,--verbose',
    subcommands: {
      'run,r': { ...tasks('-q,--quiet -v,--verbose -f,--force -n,--dry-run -j,--jobs='), passesFlagsOn: true },
      'exec,x': { ...RUN_IN_ENVIRONMENT, flags: '-q,--quiet' },
    },
  },
};
