import { literal } from '../argument.js';
import type { Program, Programs } from '../program.js';
import { INSTALLS, PUBLISHES, QUERIES, RUN_IN_ENVIRONMENT, tool } from './project-tool.js';

const pip: Program = {
  flags: '-q,--quiet -V,--version',
  subcommands: {
    'install uninstall download wheel sync compile': INSTALLS,
    'list show freeze check': {
      flags: `${QUERIES.flags} -e,--editable --user --files -o,--outdated -u,--uptodate --not-required`,
      flagsVary: true,
      refine(call) {
        // To `freeze`, `-r` names a file whose lines it prints.
        if (call.has('--recursive')) for (const file of call.operands) call.read(file);
        call.loadsModules();
        if (call.has('--outdated', '--uptodate')) call.does('network');
      },
    },
  },
};

const CARGO_CHOICES =
  '-p,--package= -q,--quiet -v,--verbose -r,--release --all,--workspace --locked --frozen --offline --profile= --target=+';

const cargo: Programs = {
  'build,b check,c test,t clippy fmt run,r bench doc tree metadata nextest': tool(
    `${CARGO_CHOICES} --lib --bins --tests --examples --doc --all-targets --no-fail-fast --no-run --no-deps
      --bin= --test= --example= --all-features --no-default-features -F,--features= --config=! --target-dir=tree`,
  ),
  clean: {
    flags: `${CARGO_CHOICES} --doc -n,--dry-run --target-dir=+`,
    code: 'project',
    refine: (call) =>
      call.has('--dry-run') || call.access('delete', call.value('--target-dir') ?? literal('target'), 'tree'),
  },
  'add remove,rm install uninstall update fetch generate-lockfile': INSTALLS,
  'publish yank login owner': PUBLISHES,
};

const go: Programs = {
  'build test vet fmt list doc generate': tool(
    '-v -race -cover -run= -count= -o=write -coverprofile=write -exec=! -toolexec=! -vettool=!',
    { wholeFlags: true },
  ),
  run: {
    flags: '-v -race -trimpath -tags= -mod= -exec=! -toolexec=!',
    wholeFlags: true,
    flagsFirst: true,
    named: 1,
    operands: 'mention',
    // Any other name is a package to download.
    refine: (call) =>
      /^\.(?:\/(?!.*\.\.)|$)|^\w[\w/-]*\.go$/.test(call.operands[0]?.text ?? '')
        ? call.runProject()
        : call.runUnseen('foreign'),
  },
  // A project can make these fetch a toolchain, but only an official one, whose checksum is verified.
  env: { flags: '-json -changed', wholeFlags: true },
  version: { flags: '-m -v', wholeFlags: true, operands: 'read' },
  clean: {
    flags: '-testcache+ -cache+ -modcache+ -fuzzcache+ -i+ -r -n -x',
    wholeFlags: true,
    effects: ['delete'],
    named: Infinity,
  },
  // Other installers' flags would be taken for these: `--u` is `-u`, and not short for `--upgrade`.
  'get install mod': { ...INSTALLS, flags: '', wholeFlags: true },
};

export const packages: Programs = {
  pip,
  'uv poetry pipenv bundle': {
    flags: '-V,--version -q,--quiet',
    subcommands: {
      'run exec': RUN_IN_ENVIRONMENT,
      'add install sync lock update remove build venv': INSTALLS,
      publish: PUBLISHES,
      'tree show check': tool(),
      pip,
    },
  },
  twine: PUBLISHES,
  cargo: { flags: '-V,--version -q,--quiet -v,--verbose --locked --offline', subcommands: cargo },
  go: { subcommands: go },
  'apt apt-get dnf yum apk brew conda gem': {
    flags: '-y -q',
    subcommands: {
      'install,add remove purge uninstall update upgrade': {
        ...INSTALLS,
        flags: '-y -q',
        effects: ['network', 'write', 'admin'],
      },
    },
  },
};
