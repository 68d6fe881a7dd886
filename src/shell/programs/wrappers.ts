import { type Argument, literal, quoted, unknown } from '../argument.js';
import { environmentProblem, markExported } from '../environment.js';
import type { Invocation } from '../invocation.js';
import type { Programs } from '../program.js';
import { withPositionals, withVariable } from '../scope.js';
import { HARMLESS_OPTIONS } from './builtins.js';

/** What a plain POSIX shell reads differently from bash. */
const BASH_ONLY =
  /\$['"[]|&>|\[\[|\(\(|\{[^}\s]{0,200}(?:,|\.\.)|=~|\+=|<<<|\\\n|\b(?:time|function|select|coproc|E?UID|RANDOM|SECONDS|LINENO)\b/;
const BASH_BUILTINS = /^(?:declare|typeset|pushd|popd|builtin|source|mapfile|readarray)$/;

/** Analyses a script for a new shell, which has the directory and the environment but none of the functions. */
export function runScript(call: Invocation, script: Argument, args: readonly Argument[] = [], shell = 'sh'): void {
  call.kind = [];
  if (script.text === undefined) {
    call.runUnseen('foreign');
    call.unclear(`the script ${quoted(script.source)} is not known until it runs`);
    return;
  }
  if (
    shell !== 'bash' &&
    (!['sh', 'dash', 'ash'].includes(shell) ? /[^\w\s./:,'"|&;<>-]/ : BASH_ONLY).test(script.text)
  ) {
    call.unclear(`${shell} may read this script differently from bash`);
  }
  // Which variables were inherited as exported is not known.
  const variables = new Map(
    [...call.site.scope.variables.keys()]
      .filter((name) => /^(?:export )?\w+$/.test(name))
      .map((name) => [name, unknown(`$${name}`)]),
  );
  const [zero = literal(shell), ...rest] = args;
  const scope = withVariable({ cwd: call.cwd, variables, functions: new Map() }, '0', zero);
  const { analysis } = call.site;
  const from = analysis.parts.length;
  analysis.inNewShell(() =>
    call.site.fork(withPositionals(scope, zero.splits ? args : rest)).follow(script.text ?? ''),
  );
  if (shell !== 'bash' && analysis.parts.slice(from).some(({ program }) => BASH_BUILTINS.test(program ?? '')))
    call.unclear(`${shell} may not have the builtins that this script uses`);
  call.part.transparent = call.part.effects.length === 0 && call.part.unclear === undefined;
}

function shell(call: Invocation): void {
  const [first, ...rest] = call.operands;
  const odd =
    call.values('-o').find(({ text }) => !HARMLESS_OPTIONS.test(text ?? '')) ??
    (/^[+-]/.test(first?.text ?? '') ? first : undefined);
  if (odd) call.unclear(`${quoted(odd.source)} may change what the script means`);
  const { input } = call;
  if (call.has('-c')) runScript(call, first ?? literal(''), rest, call.name);
  else if (first && !call.has('-s')) call.runFile(first, rest);
  else if (input && 'text' in input) {
    // A command that reads its input takes some of the script, and the shell goes on from wherever that stops.
    call.unclear('a command in the script may read part of the script itself');
    runScript(call, literal(input.text), [literal(call.name), ...call.operands], call.name);
  } else call.runUnseen('foreign');
}

/** Starts the command that follows any `NAME=value` operands. */
function withEnvironment(call: Invocation): void {
  const words = [...call.operands];
  const clears = words[0]?.text === '-' ? words.shift() : call.has('--ignore-environment');
  if (clears) call.site.scope = withVariable(call.site.scope, 'HOME', unknown('$HOME'));
  let unsafeEnvironment: string | undefined;
  for (const { text = '' } of call.values('--unset'))
    unsafeEnvironment ??= environmentProblem(text, unknown(text), call.site);
  for (let word = words[0]; word && !word.splits && (word.text ?? word.prefix)?.includes('='); word = words[0]) {
    const [name = '', ...pieces] = (word.text ?? word.prefix ?? '').split('=');
    const value = word.text === undefined ? unknown(word.source) : literal(pieces.join('='));
    markExported(name, call.site);
    unsafeEnvironment ??= environmentProblem(name, value, call.site);
    call.site.scope = withVariable(call.site.scope, name, value);
    words.shift();
  }
  for (const script of call.values('--split-string')) runScript(call, script);
  call.wrap(words, { unsafeEnvironment });
}

function xargs(call: Invocation): void {
  const { input } = call;
  const placeholder =
    call.value('-I') ?? (call.has('--replace') ? (call.value('--replace') ?? literal('{}')) : undefined);
  let item: Argument = { ...unknown('what xargs reads'), splits: !placeholder };
  if (input && 'names' in input && !call.has('--arg-file', '--delimiter')) {
    const intact = input.separator === '\0' && call.has('--null');
    item = { ...input.names, splits: !placeholder, loose: input.names.loose || !intact };
  }
  const words = call.operands.length > 0 ? call.operands : [literal('echo')];
  if (placeholder && !placeholder.text)
    call.unclear(`the placeholder ${quoted(placeholder.source)} is not known until it runs`);
  // A later flag for the number of items switches the placeholder off.
  const placeholders = call.options.flags.filter(({ name }) => name === '-I' || name === '--replace');
  if (placeholders.length > 1 || (placeholder && call.has('--max-args', '-L', '--max-lines')))
    call.unclear('its flags disagree about where the items go');
  call.wrap(placeholder ? filled(call, words, placeholder.text ?? '{}', item) : [...words, item], { input: undefined });
  call.prints(undefined);
}

/** The words of a command, with an item wherever its placeholder stands. */
export function filled(call: Invocation, words: readonly Argument[], placeholder: string, item: Argument): Argument[] {
  const isShell = /^(?:.*\/)?(?:ba|da|z)?sh$/.test(words[0]?.text ?? '');
  return words.map((word) => {
    if (word.text === placeholder) return item;
    if (!word.text?.includes(placeholder)) return word;
    if (!isShell) return { ...unknown(word.source), prefix: word.text.slice(0, word.text.indexOf(placeholder)) };
    call.unclear('a name that is pasted into a script becomes code');
    return literal(word.text.replaceAll(placeholder, '$_'));
  });
}

export const wrappers: Programs = {
  'nohup unbuffer chronic busybox': { flagsFirst: true, wraps: 0 },
  // On macOS it starts a program for another processor.
  arch: { wholeFlags: true, flags: '-arm64 -arm64e -x86_64 -x86_64h -i386 -32 -64 -arch=', flagsFirst: true, wraps: 0 },
  setsid: { flags: '-c,--ctty -f,--fork -w,--wait', flagsFirst: true, wraps: 0 },
  nice: { flags: '-NUM,-n,--adjustment=', flagsFirst: true, wraps: 0 },
  ionice: { flags: '-c,--class= -n,--classdata= -t', flagsFirst: true, wraps: 0 },
  stdbuf: { flags: '-i,--input= -o,--output= -e,--error=', flagsFirst: true, wraps: 0 },
  caffeinate: { flags: '-d -i -m -s -u -t=', flagsFirst: true, wraps: 0 },
  time: { flags: '-p -v,--verbose -a -f,--format= -o,--output=write', flagsFirst: true, wraps: 0 },
  'timeout gtimeout': {
    flags: '-s,--signal= -k,--kill-after= -v,--verbose --foreground --preserve-status',
    flagsFirst: true,
    wraps: 1,
  },
  taskset: { flags: '-c,--cpu-list', flagsFirst: true, wraps: 1 },
  strace: { flags: '-f -c -t -e= -s= -o=!', flagsFirst: true, effects: ['execute'], wraps: 0 },
  chroot: { flagsFirst: true, effects: ['admin'], wraps: 1 },
  flock: {
    flags: '-s -e,-x -n,--nonblock -w,--wait,--timeout=',
    flagsFirst: true,
    refine(call) {
      const [lock, ...words] = call.operands;
      if (lock && words.length > 0) call.write(lock);
      if (words[1] && ['-c', '--command'].includes(words[0]?.text ?? '')) runScript(call, words[1]);
      else call.wrap(words);
    },
  },
  watch: {
    flags: '-n,--interval= -d,--differences=? -t -c -e -g',
    flagsFirst: true,
    refine: (call) =>
      runScript(
        call,
        call.operands.find(({ text }) => text === undefined) ??
          literal(call.operands.map(({ text }) => text).join(' ')),
      ),
  },
  env: {
    flags: '-i,--ignore-environment -0,--null -u,--unset= -C,--chdir=cd -S,--split-string=!',
    flagsFirst: true,
    refine: withEnvironment,
  },
  'sudo doas pkexec': {
    flags:
      '-u,--user= -g,--group= -E,--preserve-env --preserve-env=? -H -n,--non-interactive -S -k -b -D,--chdir=cd -i,--login! -s,--shell! -e,--edit!',
    flagsFirst: true,
    effects: ['admin'],
    refine: withEnvironment,
  },
  su: {
    flags: '-l,--login -p,-m -c,--command= -s,--shell=!',
    effects: ['admin'],
    unique: true,
    refine(call) {
      for (const script of call.values('--command')) runScript(call, script);
    },
  },
  xargs: {
    flags:
      '-0,--null -r,--no-run-if-empty -t,--verbose -x -I= -i,--replace=? -n,--max-args= -L= -l,--max-lines=? -P,--max-procs= -s= -d,--delimiter= -a,--arg-file=read',
    flagsFirst: true,
    refine: xargs,
  },
  'bash sh dash ash zsh ksh': {
    flags: '-c -s -e -u -x -v -n -l,--login -o= --norc --noprofile -i! -O=! --rcfile,--init-file=!',
    flagsFirst: true,
    refine: shell,
  },
};
