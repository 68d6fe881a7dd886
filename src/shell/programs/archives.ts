import { type Argument, HERE, literal, quoted } from '../argument.js';
import type { Invocation } from '../invocation.js';
import { fillLine, parseOptions } from '../options.js';
import type { Program, Programs } from '../program.js';

/** Reports the files that a patch names. `strip` is how many leading names are dropped; if unsaid, all but the last. */
export function applyPatch(
  call: Invocation,
  file: Argument | undefined,
  strip: Argument | undefined,
  only?: Argument,
): void {
  const { input } = call;
  const { changes, disk } = call.site.analysis;
  const redirected = input && 'file' in input && call.cwd === call.site.scope.cwd ? input.file : undefined;
  const source = file && file.text !== '-' ? file : redirected;
  const path = source && call.locate(source);
  const texts =
    path !== undefined ? changes.textsOf(call.part, path) : !source && input && 'text' in input ? [input.text] : [];
  const text = texts.join('\n');
  if (only) call.write(only);
  if (texts.length === 0 || (strip && !/^\d+$/.test(strip.text ?? '')))
    call.unclear('what the patch changes is not known until it runs');
  if (/(?:(?:file|old|new) mode|^[ \tX]*index \S+)[ \t]+(?!100(?:644|755)\s)\d/m.test(`${text}\n`))
    call.unclear('the patch may make a link');
  if (only && /(?:rename|copy) (?:to|new) /.test(text))
    call.unclear('the patch makes files other than the one that is named');
  if (only) return;
  const headers = [
    ...text.matchAll(
      /^[ \tX]*(?:- )*(---|\+\+\+|\*\*\*|Index:|diff --git|(?:rename|copy) (?:from|to|old|new))[ \t]*([^\t\r\n]+)/gm,
    ),
  ];
  if (headers.length === 0) call.unclear('the patch names no file');
  const removes = /^\+\+\+ \/dev\/null|^rename /m.test(text);
  for (const [, kind = '', line = ''] of headers) {
    if (/^\d+(?:,\d+)? [-*]{4}$|^[-*]+$/.test(line)) continue;
    const names = line.trim().split(' ');
    if (line.includes('"') || names.length > (kind === 'diff --git' ? 2 : 1))
      call.unclear(`the name ${quoted(line)} in the patch is not understood`);
    for (const name of names.filter((name) => name !== '/dev/null')) {
      const dropped = /^(?:rename|copy)/.test(kind)
        ? Math.max(0, Number(strip?.text ?? 1) - 1)
        : Number(strip?.text ?? -1);
      const segments = name.split(/\/+/);
      // Git takes some names from the top of the repository, and others from where it is run.
      const target = literal(segments.slice(Math.min(dropped, segments.length - 1)).join('/'));
      call.write(target);
      // Given no number, git guesses one from the first file.
      if (call.name === 'git' && !call.has('-p') && !/^[ab]\//.test(name)) call.write(literal(name));
      if (kind.startsWith('copy')) call.read(target);
      if (removes) call.access('delete', target);
    }
  }
  const below = call.cwd !== undefined && disk.resolve(call.cwd) !== disk.resolve(call.site.analysis.setting.cwd);
  if (call.name === 'git' && below && disk.entry(disk.resolve(`${call.cwd}/.git`)) === 'missing')
    call.unclear('where the names in the patch start is not known');
}

function extract(call: Invocation, directory: Argument): void {
  call.write(directory, 'tree');
  call.unclear('which files the archive holds is not known until it runs');
}

const TAR: Program = {
  flags: `-c,--create -x,--get,--extract -t,--list -r,--append -u,--update -z,--gunzip,--ungzip,--gzip -j,--bzip2 -J,--xz --zstd -a -v,--verbose -p -k
    -O,--to-stdout -f,--file= -C,--directory= --exclude= --strip-components=`,
};

/** A first word with no dash is a cluster of flags, and their values are the words that follow it, in order. */
function withDashes(call: Invocation): readonly Argument[] {
  const [first, ...rest] = call.args;
  if (!first || (first.text ?? first.prefix)?.startsWith('-')) return call.args;
  if (first.text === undefined) call.unclear(`the flags ${quoted(first.source)} are not known until it runs`);
  const flags = [...(first.text ?? '')].flatMap((letter) => [
    literal(`-${letter}`),
    ...rest.splice(0, /[fC]/.test(letter) ? 1 : 0),
  ]);
  return [...flags, ...rest];
}

function tar(call: Invocation): void {
  const options = parseOptions(TAR, withDashes(call));
  const { flags, operands, problem } = options;
  if (problem) call.unclear(problem);
  fillLine(Object.assign(call.part, { flags: [], words: [] }), options);
  const given = (wanted: string) => flags.flatMap(({ name, value }) => (name === wanted && value ? [value] : []));
  const packs = call.has('--create', '--append', '--update');
  for (const archive of given('--file')) {
    if (archive.text?.includes(':') !== false) call.does('network');
    if (archive.text !== '-') call.access(packs ? 'write' : 'read', archive);
  }
  if (call.args.some(({ text, wildcard }) => (text ?? wildcard)?.includes('\\')))
    call.unclear('it takes a backslash in a name for an escape');
  if (packs) for (const operand of operands) call.read(operand, 'tree');
  for (const directory of given('--directory')) {
    call.enter(directory);
    if (packs) for (const operand of operands) call.read(operand, 'tree');
  }
  if (call.has('--extract') && !call.has('--to-stdout')) extract(call, HERE);
}

const UNZIP: Program = { flags: '-l -t -p -o -n -q -j -d=', flagsFirst: true };

function unzip(call: Invocation): void {
  // After the archive's name, `-l` is the name of a file in it.
  const onlyLooks = parseOptions(UNZIP, call.args).flags.some(({ name }) => /^-[ltp]$/.test(name));
  // Here `--` does not end the flags, but turns the next one off.
  if (!onlyLooks || call.args.some(({ text }) => text === '--')) extract(call, call.value('-d') ?? HERE);
  // BusyBox makes the directory even for a listing.
  else for (const directory of call.values('-d')) call.write(directory);
}

export const archives: Programs = {
  tar: { freeForm: true, refine: tar },
  patch: {
    flags:
      '-p,--strip= -i,--input=read -d,--directory=cd -R,--reverse -N,--forward -f,--force -t -s,--silent -u -l,--ignore-whitespace -F,--fuzz= --verbose --dry-run --no-backup-if-mismatch',
    refine(call) {
      const [only, file] = call.operands;
      if (only?.splits) call.unclear(`${quoted(only.source)} is not known until it runs`);
      call.mention(call.operands);
      if (!call.has('--dry-run')) applyPatch(call, file ?? call.value('--input'), call.value('--strip'), only);
    },
  },
  unzip: { flags: UNZIP.flags, operands: 'read', refine: unzip },
  zip: {
    flags: '-r -q -j -NUM',
    refine(call) {
      for (const [index, operand] of call.operands.entries())
        call.access(index === 0 || call.operands[0]?.splits ? 'write' : 'read', operand, index === 0 ? 'one' : 'tree');
    },
  },
  'gzip gunzip': {
    flags: '-c,--stdout -d,--decompress -k,--keep -f -l -t -q -v -NUM',
    operands: 'read',
    refine(call) {
      for (const file of call.has('--stdout', '-l', '-t') ? [] : call.operands) {
        const packs = call.name === 'gzip' && !call.has('--decompress');
        if (file.text === undefined || !(packs || file.text.endsWith('.gz')))
          call.unclear(`what becomes of ${quoted(file.source)} is not known`);
        else call.write(literal(packs ? `${file.text}.gz` : file.text.slice(0, -3)));
        if (!call.has('--keep')) call.access('delete', file);
      }
    },
  },
};
