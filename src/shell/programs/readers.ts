import { expandBraces } from '../../files/glob/braces.js';
import { namesInFilter } from '../../files/glob/search.js';
import { type Argument, HERE, quoted } from '../argument.js';
import type { Invocation } from '../invocation.js';
import type { Programs } from '../program.js';

/** The flags that every program of the grep family has. Each lists all its own, since which operand is the pattern hangs on them. */
export const SEARCHING = `-e,--regexp= -f,--file=read -A,--after-context= -B,--before-context= -m,--max-count= -l,--files-with-matches
  -i,--ignore-case -v,--invert-match -n,--line-number -w,--word-regexp -x,--line-regexp -F,--fixed-strings -o,--only-matching -c,--count
  -q,--silent,--quiet -a,--text -H,--with-filename`;
export const SYNTAXES = '-E,--extended-regexp -G,--basic-regexp -P,--perl-regexp';

/** The files of a search, whose first operand is the pattern unless a flag gave one. */
function search(call: Invocation, recursive: boolean, patternGiven: boolean): Argument[] {
  const [first] = call.operands;
  // A wildcard in the pattern's place may become a pattern and files.
  const files = call.operands.slice(patternGiven || first?.splits ? 0 : 1);
  if (recursive && call.operands.length <= (patternGiven ? 0 : 1)) files.push(HERE);
  for (const file of files) if (file.text !== '-') call.read(file, recursive ? 'tree' : 'one');
  for (const name of recursive ? soughtNames(call) : [])
    for (const file of files) call.access('read', file, 'some', name);
  return files;
}

/** The names that a search is narrowed to. One that looks in `.env` files on purpose is no ordinary search. */
function soughtNames(call: Invocation): string[] {
  return call
    .values('--include', '--glob', '--iglob')
    .flatMap(({ text }) => (text === undefined || text.startsWith('!') ? [] : (expandBraces(text) ?? [text])))
    .flatMap(namesInFilter);
}

/** A filter that prints whole lines of its input prints names if it is given names. */
function passesNames(call: Invocation, files: readonly Argument[], flags: RegExp): void {
  const { input } = call;
  const names = input && 'names' in input && input.separator === '\n';
  if (names && files.length === 0 && call.part.flags.every((flag) => flags.test(flag))) call.prints(input);
}

function printsNames(call: Invocation, under: Argument[]): void {
  if (under.length === 0 || under.some(({ text, wildcard }) => text === '-' || (text ?? wildcard) === undefined))
    return;
  call.prints({
    names: { text: undefined, source: 'the files found', found: { under } },
    separator: call.has('--null') ? '\0' : '\n',
  });
}

/** Listing shows names and not what is in the files, so it reads the directory and no more. */
function list(call: Invocation): void {
  for (const operand of call.operands.length > 0 ? call.operands : [HERE]) call.inspect(operand);
}

function readsThenWrites(call: Invocation): void {
  const [input, ...outputs] = call.operands;
  if (input && input.text !== '-') call.read(input);
  for (const output of input?.splits ? call.operands : outputs) if (output.text !== '-') call.write(output);
}

/** The number of processors, as in `make -j$(nproc)`. */
function countProcessors(call: Invocation): void {
  const line = [call.name, ...call.args.map(({ text = '?' }) => text)].join(' ');
  if (/^(?:nproc(?: --all| --ignore=\d+)*|getconf _?NPROCESSORS_(?:ONLN|CONF))$/.test(line))
    call.prints({ number: true });
}

/** Whether one of these words fits the pattern, or is not known. */
function mayHold(call: Invocation, words: readonly Argument[], pattern: RegExp): boolean {
  return words.some((word) => {
    const texts = call.textsOf(word);
    return texts.length === 0 ? !word.numeric : texts.some((text) => pattern.test(text));
  });
}

/** On macOS, `whereis` pastes each name into a command for the shell. */
function checkPlainNames(call: Invocation): void {
  if (mayHold(call, call.args, /[^\w.+/@:,=-]/)) call.unclear('on macOS it hands its arguments to a shell');
}

function checkArgumentFiles(call: Invocation): void {
  if (call.args.some((word) => call.textsOf(word).some((text) => text.startsWith('@'))))
    call.unclear('it takes its arguments from a file');
}

/** `tree` takes a value from the next word even in the middle of a cluster, so `-Lo 1 x` writes `x`. */
function tree(call: Invocation): void {
  const odd = call.options.flags.find(({ word = '' }) => /^-[^-LIPo]*(?:[IPo].|L\d*\D)/s.test(word));
  if (odd) call.unclear(`the letters of ${quoted(odd.word ?? '')} may all be flags`);
  list(call);
}

/** Whatever follows the format is a time to set, to BusyBox, and to macOS if `-f` says how to read it. */
function date(call: Invocation): void {
  const words = call.has('--file') ? call.fromFirstOperand() : call.operands;
  if (words.length > 1 || words.some(({ text }) => !text?.startsWith('+'))) call.does('admin');
}

function uniq(call: Invocation): void {
  readsThenWrites(call);
  // On macOS the second of two words is the output, even if it looks like a flag.
  const [, output, ...more] = call.fromFirstOperand();
  if (output && more.length === 0 && call.operands.length === 1) call.write(output);
}

export const readers: Programs = {
  'nproc getconf': { anyFlags: true, refine: countProcessors },
  'basename dirname seq sleep yes tr expr numfmt factor uname whoami id groups uptime free ps pgrep pidof printenv locale tty which who w clear cal lscpu sw_vers':
    { anyFlags: true },
  whereis: { anyFlags: true, refine: checkPlainNames },
  // On FreeBSD, this flag resets the counters.
  netstat: { anyFlags: true, refine: (call) => call.has('-z') && call.does('admin') },
  'tac rev nl od paste comm join fold fmt expand unexpand column cmp cksum sum md5 md5sum sha1sum sha256sum sha512sum shasum b2sum':
    { anyFlags: true, operands: 'read' },
  'stat readlink realpath df': { anyFlags: true, refine: list },
  'zcat bzcat xzcat': {
    onlyReads: true,
    flags: '-f -q',
    operands: 'read',
  },
  strings: { flags: '-a -n= -t= -e= -NUM', operands: 'read', refine: checkArgumentFiles },
  nm: { flags: '-a -g -u -C -D -n -e -t=', operands: 'read', refine: checkArgumentFiles },
  // Both look up a host's name, which tells that name to whoever serves it.
  ss: {
    flags: '-a -e -l -n -p -s -t -u -x -4 -6',
    refine: (call) => mayHold(call, call.operands, /\.[a-z]/i) && call.does('network'),
  },
  lsof: {
    flags: '-i=? -n -P -t -p= -s=?',
    refine(call) {
      // Nothing is looked up after the colon that starts a port.
      const addresses = [...call.values('-i'), ...call.operands].filter(
        ({ prefix = '', splits }) => splits || !/^\w*:/.test(prefix),
      );
      if (call.has('-i') && mayHold(call, addresses, /@(?!(?:localhost|[\d.]+|\[[\da-f:]+\])(?::|$))/i))
        call.does('network');
    },
  },
  iconv: { flags: '-c -l -f,--from-code= -t,--to-code= -o,--output=write', operands: 'read' },
  'fd fdfind': {
    flags: `-H,--hidden -I,--no-ignore -u -i -s -g,--glob -F -a -p,--full-path -0 -e,--extension= -t,--type= -d,--max-depth=
      -E,--exclude= --color= -x,--exec=! -X,--exec-batch=!`,
    refine(call) {
      for (const root of call.operands.length > 1 ? call.operands.slice(1) : [HERE]) call.read(root);
    },
  },
  'base32 base64': { flags: '-D,-d,--decode -i -w,--wrap= -o,--output=write', flagsVary: true, operands: 'read' },
  cat: {
    anyFlags: true,
    operands: 'read',
    refine(call) {
      const [file, ...others] = call.operands;
      if (call.part.flags.length === 0 && others.length === 0)
        call.prints(file && file.text !== '-' ? { file } : call.input);
    },
  },
  'head tail': {
    onlyReads: true,
    flags: '-NUM,-n,--lines= -c,--bytes= -q,--silent,--quiet -v,--verbose -z -f -F --follow=? --retry --pid= -s=',
    operands: 'read',
    refine: (call) => passesNames(call, call.operands, /^--lines$/),
  },
  cut: {
    onlyReads: true,
    flags: '-d,--delimiter= -f,--fields= -c,--characters= -b,--bytes= -n -s -z --complement --output-delimiter=',
    operands: 'read',
  },
  wc: { anyFlags: true, flags: '--files0-from=!', operands: 'read' },
  'less more': {
    flags: '-N -R -S -F -X -n -r',
    operands: 'read',
    refine: (call) =>
      call.operands.some((word) => call.textsOf(word).some((text) => text.startsWith('+'))) &&
      call.unclear('it is given a command to run'),
  },
  hexdump: { flags: '-C -b -c -d -o -v -x -e= -n= -s=', operands: 'read' },
  file: { flags: '-b,--brief -i,--mime --mime-type --mime-encoding -L,--dereference -h -k -s', operands: 'read' },
  'ls dir': { anyFlags: true, flags: '-a -A -h -l -R -t -1 -I,--ignore= -w,--width=', refine: list },
  du: {
    anyFlags: true,
    flags: '-a -c -h -s -d,--max-depth= --exclude= -X,--exclude-from=read --files0-from=!',
    refine: list,
  },
  tree: {
    flags:
      '-a -d -f -i -h -s -p -C -F -J -n -t -L= -I= -P= -o=write --dirsfirst --noreport --prune --gitignore --charset= --filelimit= --du',
    refine: tree,
  },
  date: {
    flags:
      '-u,--universal,--utc -R -I,--iso-8601=? --rfc-3339= -d,--date= -v= -r,--reference= -f,--file=read -s,--set=!',
    refine: date,
  },
  hostname: { flags: '-f -s -i -I -d', refine: (call) => call.operands.length > 0 && call.does('admin') },
  sort: {
    flags: `-b -d -f,--ignore-case -g -h,--human-numeric-sort -i -M -n,--numeric-sort -R -r,--reverse -V,--version-sort -c,--check --check=? -C -m -s,--stable
      -u,--unique -z -k,--key= -t,--field-separator= -S= --parallel= -o,--output=write -T=tree --compress-program=! --files0-from=!`,
    operands: 'read',
    refine: (call) => passesNames(call, call.operands, /^--(?:unique|reverse|version-sort|ignore-case)$/),
  },
  uniq: { flags: '-c,--count -d,--repeated -D -i,--ignore-case -u,--unique -z -f= -s= -w=', refine: uniq },
  xxd: {
    wholeFlags: true,
    flagsFirst: true,
    flags: '-a -b -e -i -p -ps -r -u -c= -g= -l= -s=',
    refine: readsThenWrites,
  },
  diff: {
    onlyReads: true,
    flags: `-r,--recursive -N,--new-file -q,--brief -s -u,--unified --unified=? -U= -c -C= -y,--side-by-side -W,--width= -p -a,--text -t -d
      -i,--ignore-case -b,--ignore-space-change -w,--ignore-all-space -B,--ignore-blank-lines -E -Z -I= --strip-trailing-cr --color=?
      --suppress-common-lines -x,--exclude= -X,--exclude-from=read --from-file= --to-file= -L,--label=`,
    refine(call) {
      for (const operand of [...call.operands, ...call.values('--from-file', '--to-file')])
        if (operand.text !== '-')
          call.read(operand, call.has('--recursive') || call.isDirectory(operand) ? 'tree' : 'one');
    },
  },
  'grep egrep fgrep': {
    onlyReads: true,
    flags: `${SEARCHING} ${SYNTAXES} -r,--recursive -R,--dereference-recursive -d,--directories= -D,--devices= -NUM,-C,--context= --include=
      --exclude= --exclude-dir= --exclude-from=read --label= -U,--binary --binary-files= --colour,--color=? -Z,--null -z,--null-data
      -L,--files-without-match -h,--no-filename -s,--no-messages -b,--byte-offset -I -T -V --group-separator= --no-group-separator --line-buffered`,
    refine(call) {
      const recursive = call.has('--recursive', '--dereference-recursive', '--directories');
      const files = search(call, recursive, call.has('--regexp', '--file'));
      if (call.has('--files-with-matches') && !call.has('--color')) printsNames(call, files);
      // Picking names out by a pattern could single out credentials. Leaving some out is a search like any other.
      if (call.has('--invert-match'))
        passesNames(call, files, /^(?:--invert-match|--ignore-case|--regexp|--extended-regexp|--fixed-strings)$/);
    },
  },
  rg: {
    flags: `${SEARCHING} --ignore-file=read -g,--glob= --iglob= -t,--type= -T,--type-not= --type-list -C,--context= -M,--max-columns=
      -d,--max-depth= --max-filesize= -r,--replace= -j,--threads= -E,--encoding= --color= --sort= --sortr= --files --files-without-match
      -0,--null -P,--pcre2 -S,--smart-case -s,--case-sensitive -U,--multiline --multiline-dotall -L,--follow -.,--hidden -u,--unrestricted
      --no-ignore --no-ignore-vcs --heading --no-heading -N,--no-line-number -I,--no-filename --no-messages --no-config --column --vimgrep
      --json --stats --count-matches --trim --passthru -p,--pretty -b,--byte-offset -h -V --binary --pre=! --hostname-bin=! -z,--search-zip!`,
    refine(call) {
      const files = search(call, true, call.has('--regexp', '--file', '--files'));
      if (call.has('--files-with-matches', '--files') && !call.has('--color')) printsNames(call, files);
    },
  },
  jq: {
    flags: `-r,--raw-output -c,--compact-output -n,--null-input -e,--exit-status -s,--slurp -S,--sort-keys -R,--raw-input -j -a -C -M --tab
      --indent= --join-output --arg=pair --argjson=pair --slurpfile=pair --rawfile=pair`,
    refine(call) {
      const files = call.operands.slice(call.operands[0]?.splits ? 0 : 1);
      for (const file of [...files, ...call.values('--slurpfile', '--rawfile')]) call.read(file);
      const loads = ({ text, prefix = '', wildcard, found }: Argument) =>
        text === undefined
          ? !wildcard && !found && !/^\s*[.[{]/.test(prefix)
          : /\b(?:import|include)\s*["#@]/.test(text);
      if (call.operands.some(loads)) call.unclear('its filter may load other files');
    },
  },
};
