import { type Argument, HERE, literal, quoted } from '../argument.js';
import type { Invocation } from '../invocation.js';
import type { Program, Programs } from '../program.js';
import { applyPatch } from './archives.js';
import {
  checkout,
  discardsNamed,
  fetches,
  HEAD,
  INDEX,
  onlyBranches,
  push,
  REFS,
  reset,
  writeEach,
} from './git-changing.js';
import {
  checkEscapes,
  HISTORY,
  history,
  LOG,
  listFiles,
  printsRevision,
  REVISION_LIST,
  readNamed,
} from './git-reading.js';
import { SEARCHING, SYNTAXES } from './readers.js';
import { findRepository } from './repository.js';
import { runScript } from './wrappers.js';

/** A subcommand that only lists, unless `changes` says otherwise. */
function listing(flags: string, changes: (call: Invocation) => boolean): Program {
  return { flags, refine: (call) => changes(call) && call.does('write') };
}

const WRITES: Program = { anyFlags: true, effects: ['write'] };
const DISCARDS: Program = { anyFlags: true, effects: ['delete'], unique: true };
const APPLIES_COMMITS: Program = {
  flags: `-m= -q,--quiet -v,--verbose -n --no-edit --ff --no-ff --ff-only --squash --no-commit --signoff --stat --no-stat --autostash
    --autosquash --update-refs --allow-empty --allow-unrelated-histories+ -X,--strategy-option=+ --no-verify+ --continue --abort+ --skip+ --quit+ --onto=`,
  takesRevisions: true,
  effects: ['write'],
  code: 'project',
  refine: (call) => call.does('delete'),
};

const FETCHES: Program = {
  flags: `-q,--quiet -v,--verbose --all -t,--tags --no-tags -p,--prune -P,--prune-tags --depth= --deepen= --unshallow --shallow-since=
    --filter= -j,--jobs= --progress --dry-run --recurse-submodules=? --no-recurse-submodules -r,--rebase --rebase=? --no-rebase --ff
    --no-ff --ff-only --no-edit --autostash -f,--force+`,
  effects: ['network', 'write'],
  named: 1,
};

const CLONES: Program = {
  ...FETCHES,
  flags: `${FETCHES.flags} -b,--branch= --init --recursive --remote --single-branch --no-checkout --bare --sparse`,
  unique: true,
};

const FOR_EACH: Program = {
  flags: '--recursive',
  flagsFirst: true,
  refine(call) {
    call.unclear('the directories that it runs a command in are not known');
    call.cwd = undefined;
    runScript(call, literal(call.operands.map(({ text }) => text ?? '$_').join(' ')));
  },
};

/** Settings that change only how output looks, or whose name is on a commit. */
const PLAIN_SETTING =
  /^(?:(?:color\.[\w.]+|advice\.\w+|core\.(?:quotepath|abbrev)|user\.(?:name|email)|log\.(?:date|decorate)|diff\.(?:renames|noprefix|algorithm|context))=|core\.pager=(?:cat)?$)/i;

const PUSH_SETTING = /^config (?:set )?remote\.\S+\.(?:push|mirror) [^-]|^remote add .*--mirror/i;
const ANY_GIT_COMMAND = { program: 'git', words: [undefined], flags: [], moreFlags: true };

function checkSetUp(call: Invocation): void {
  for (const setting of call.values('--setting')) {
    if (!PLAIN_SETTING.test(setting.text ?? '')) call.unclear(`the setting ${quoted(setting.source)} can run programs`);
  }
  const top = findRepository(call);
  const line = [...call.part.words.map((word) => word ?? '?'), ...call.part.flags].join(' ');
  if (top && line === 'rev-parse --show-toplevel') call.prints({ text: `${top}\n` });
  if (line === 'branch --show-current' || line === 'rev-parse HEAD --abbrev-ref') call.prints({ branch: true });
  // A later push does what such a setting says, with no flag of its own.
  if (PUSH_SETTING.test(line)) call.part.synonyms = [...(call.part.synonyms ?? []), ANY_GIT_COMMAND];
}

const FILTERS = '--contains=? --no-contains=? --merged=? --no-merged=? --points-at=?';
const isFiltered = (call: Invocation) =>
  call.has('--list', '-n', '--contains', '--no-contains', '--merged', '--no-merged', '--points-at');
const DISPLAY_FLAGS = '--sort= --format= --color=? --no-color --column=? --no-column -i,--ignore-case';

const STASHING = '-q,--quiet -u,--include-untracked -a,--all+ -k,--keep-index -S,--staged -p,--patch -m,--message=';

const STASH_LISTING: Program = {
  ...HISTORY,
  refine(call) {
    HISTORY.refine?.(call);
    // After a flag, as in `git stash -p show`, the word is a path to stash.
    const isAfterFlag = ({ text }: Argument, at: number) =>
      text === 'stash' && call.args[at + 1]?.text?.startsWith('-');
    if (call.args.some(isAfterFlag)) call.does('write');
  },
};

const CONFIG: Program = {
  flags:
    '-l,--list --get --get-all --get-regexp --global --local --system --show-origin --show-scope --name-only --bool --add --unset',
  // Git takes what follows the name as a value, even if it looks like a flag.
  flagsFirst: true,
  refine(call) {
    const [first, ...rest] = call.operands;
    const verb = call.options.subcommands[1];
    // The subcommands were flags first, and both forms work.
    const flag = call.part.flags.find((name) => /^--(?:list|get|unset|edit|\w+-section)/.test(name));
    const action = flag?.slice(2).replace(/-(?:all|regexp)$/, '') ?? (rest.length > 0 ? 'set' : 'get');
    if (verb) call.alsoMeansFlag(`--${verb}`, ['config'], 2);
    else call.alsoMeans(['config', action], 1);
    const gets =
      call.has('--list', '--get', '--get-all', '--get-regexp') ||
      (verb ? /^(?:get|list)$/.test(verb) : rest.length === 0 && first?.text?.includes('.'));
    if (gets && !call.has('--unset', '--add')) return;
    call.kind = [];
    call.write(
      literal(
        call.has('--global')
          ? `${call.site.analysis.setting.home}/.gitconfig`
          : call.has('--system')
            ? '/etc/gitconfig'
            : '.git/config',
      ),
    );
  },
};

const subcommands: Programs = {
  log: LOG,
  'show diff whatchanged diff-tree diff-index diff-files range-diff': HISTORY,
  'rev-list': REVISION_LIST,
  'blame annotate': history(
    '-e -l -n -s -w -C=? -M=? --porcelain --line-porcelain -S=read --contents=read --ignore-revs-file=read',
  ),
  'shortlog cat-file': history(''),
  'rev-parse merge-base': { anyFlags: true, takesRevisions: true, refine: printsRevision },
  'hash-object': { flags: '-t= --stdin --no-filters', operands: 'read' },
  'status describe ls-tree name-rev show-ref show-branch for-each-ref count-objects check-ignore check-attr check-ref-format cherry var version':
    { anyFlags: true },
  'ls-files': { anyFlags: true, flags: '-o -m -z -X,--exclude-from=read --exclude=', refine: listFiles },
  'symbolic-ref': listing('-q,--quiet --short', (call) => call.operands.length > 1 || !!call.operands[0]?.splits),
  fsck: { flags: '--full --strict --unreachable --dangling --no-dangling --no-reflogs --connectivity-only' },
  notes: { listsAlone: true, subcommands: { 'list show': {}, '*': { ...WRITES, unique: true } } },
  grep: {
    flags: `${SEARCHING} ${SYNTAXES} -NUM,-C,--context= -r -h -I -L -p -W -z --name-only --full-name --heading --break --color=? --no-color
      --max-depth= --cached --no-index --and --or --not --all-match -O,--open-files-in-pager=?! --untracked!`,
    refine(call) {
      const [pattern] = call.has('--regexp', '--file') ? [] : call.operands;
      const named = call.operands.slice(pattern && !pattern.splits ? 1 : 0);
      // What is named may all be revisions.
      readNamed(call, [HERE, ...named]);
    },
  },
  branch: {
    flags: `-a,--all -r,--remotes -v,--verbose -l,--list --show-current ${FILTERS} ${DISPLAY_FLAGS} -d,--delete+ -D+ -f,--force+ -m,--move+ -M+ -u,--set-upstream-to=+ --unset-upstream+ -t,--track --no-track -q,--quiet`,
    refine(call) {
      for (const [forced, plain] of Object.entries({ '-D': '--delete', '-M': '--move' })) {
        if (call.has(forced)) for (const flag of [plain, '--force']) call.implies(flag);
        if (call.has(plain) && call.has('--force')) call.implies(forced);
      }
      if (call.has('--delete')) call.does('delete');
      if (call.options.flags.some(({ mark }) => mark) || call.has('--track')) call.does('write');
      else if (call.operands.length > 0 && !isFiltered(call)) call.write(REFS);
    },
  },
  tag: listing(
    `-l,--list -n=? ${FILTERS} ${DISPLAY_FLAGS} -a,--annotate -s,--sign -m,--message= -F,--file=read -d,--delete+ -f,--force+`,
    (call) =>
      call.has('--delete', '--force', '--annotate', '--sign', '--message') ||
      (call.operands.length > 0 && !isFiltered(call)),
  ),
  config: { ...CONFIG, subcommands: { 'get list set unset edit rename-section remove-section': CONFIG } },
  remote: {
    flags: '-v,--verbose',
    listsAlone: true,
    subcommands: { 'get-url': {}, 'show update prune': { effects: ['network'] }, '*': { ...WRITES, unique: true } },
  },
  reflog: { ...HISTORY, subcommands: { show: HISTORY, 'expire delete drop write': DISCARDS } },
  stash: {
    flags: STASHING,
    refine(call) {
      call.does('write');
      call.alsoMeans(['stash', 'push'], 1);
    },
    subcommands: {
      'list show': STASH_LISTING,
      'drop clear': DISCARDS,
      '*': { ...WRITES, flags: `${STASHING} --index` },
    },
  },
  worktree: {
    subcommands: {
      list: { anyFlags: true },
      add: {
        flags: '-b= -d,--detach -q,--quiet --track --no-track --no-checkout --orphan',
        unique: true,
        refine: (call) => writeEach(call, call.operands.slice(0, 1)),
      },
      '*': { ...DISCARDS, refine: discardsNamed },
    },
  },
  'add,stage': {
    flags:
      '-A,--all -u,--update -f,--force -N,--intent-to-add -v,--verbose -n,--dry-run -p,--patch --renormalize --chmod=',
    refine(call) {
      readNamed(call);
      call.write(INDEX);
    },
  },
  // A commit runs the repository's hooks.
  commit: {
    flags:
      '-m,--message= -a,--all -o,--only -i,--include -p,--patch -S,--gpg-sign=? -C,--reuse-message= --squash= --trailer= --cleanup= --reset-author --dry-run -q,--quiet -v,--verbose -s,--signoff -F,--file=read --author= --date= --allow-empty --no-gpg-sign --no-edit --fixup= --amend+ -n,--no-verify+',
    code: 'project',
    refine(call) {
      readNamed(call);
      call.write(INDEX);
      if (call.has('--amend')) call.does('delete');
    },
  },
  checkout: {
    flags:
      '-q,--quiet -b= -B=+ -t,--track --no-track --detach --orphan=+ -f,--force+ -p,--patch -m,--merge --ours --theirs',
    refine: checkout,
  },
  restore: {
    flags: '-S,--staged -W,--worktree -s,--source=+ -q,--quiet -p,--patch --ours --theirs',
    refine: (call) => (call.has('--staged') && !call.has('--worktree') ? call.write(INDEX) : discardsNamed(call)),
  },
  switch: {
    flags:
      '-c,--create= -C,--force-create=+ -d,--detach -q,--quiet -t,--track --no-track --orphan=+ -f,--discard-changes,--force+',
    refine: (call) => (onlyBranches(call, '--create') ? call.write(HEAD) : call.does('write')),
  },
  reset: {
    flags: '-q,--quiet -p,--patch --soft --mixed --hard+ --merge+ --keep+',
    takesRevisions: true,
    refine: reset,
  },
  clean: {
    flags: '-f,--force -d -x -X -q,--quiet -e,--exclude= -n,--dry-run',
    unique: true,
    refine: (call) => call.has('--dry-run') || call.does('delete'),
  },
  rm: {
    flags: '-r -f,--force -q,--quiet --cached --ignore-unmatch',
    refine(call) {
      call.write(INDEX);
      for (const operand of call.has('--cached') ? [] : call.operands) {
        checkEscapes(call, operand);
        if (/^:|[*?[]/.test(operand.text ?? '')) call.access('delete', literal('.'), 'some');
        else call.access('delete', operand, call.has('-r') ? 'tree' : 'one');
      }
    },
  },
  mv: { flags: '-f,--force -k -v,--verbose', refine: discardsNamed },
  apply: {
    flags:
      '-p= -R,--reverse -v,--verbose -3,--3way --index --check --stat --apply --reject --recount --whitespace= --ignore-whitespace --ignore-space-change',
    operands: 'read',
    refine(call) {
      if (call.has('--check', '--stat') && !call.has('--apply')) return;
      for (const file of call.operands.length > 0 ? call.operands : [undefined])
        applyPatch(call, file, call.value('-p') ?? literal('1'));
    },
  },
  'merge rebase revert': APPLIES_COMMITS,
  // To `rebase`, this flag means a command to run.
  'cherry-pick': { ...APPLIES_COMMITS, flags: `${APPLIES_COMMITS.flags} -x` },
  'fetch pull': { ...FETCHES, refine: fetches },
  'ls-remote': {
    flags: '--heads,--branches -t,--tags --refs --symref --exit-code -q,--quiet',
    effects: ['network'],
    named: 1,
  },
  clone: { ...CLONES, refine: (call) => writeEach(call, call.operands.slice(1)) },
  submodule: {
    listsAlone: true,
    subcommands: { status: { flags: '--recursive --cached' }, foreach: FOR_EACH, '*': CLONES },
  },
  push: {
    flags:
      '-u,--set-upstream -q,--quiet -v,--verbose --porcelain --progress --atomic --follow-tags+ -o,--push-option=+ --force-if-includes+ --tags+ --all+ -n,--dry-run -f,--force+ --force-with-lease=?+ -d,--delete+ --mirror+ --prune+ --no-verify+',
    effects: ['network', 'send'],
    named: 1,
    refine: push,
  },
  init: {
    anyFlags: true,
    effects: ['write', 'execute'],
    unique: true,
    refine: (call) => writeEach(call, call.operands),
  },
  'am gc prune update-ref filter-branch': { anyFlags: true, effects: ['write', 'execute'], unique: true },
};

export const git: Programs = {
  git: {
    flags:
      '-C=cd -P,--no-pager --no-optional-locks --literal-pathspecs -c,--setting= --config-env=! --git-dir=! --work-tree=! --namespace=! --exec-path=?! -p,--paginate!',
    subcommands,
    always: checkSetUp,
  },
};
