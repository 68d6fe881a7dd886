import { basename } from 'node:path/posix';
import { type Argument, literal } from '../argument.js';
import type { Invocation } from '../invocation.js';
import type { Program, Programs } from '../program.js';
import { checkStaysInProject } from './project-tool.js';

/** Modules that are programs in their own right. */
const PROGRAM_MODULE = /^(?:pip|pytest|tox|nox|mypy|ruff|black|isort|flake8|pylint|twine|uv|poetry|coverage)$/;
const TESTING_MODULE = /^(?:unittest|doctest|compileall|py_compile)$/;
/** Modules of Python's own that serve, fetch, install, unpack, or run what their arguments say. */
const POWERFUL_MODULE =
  /^(?:http|smtpd|smtplib|imaplib|poplib|xmlrpc|asyncio|IPython|zipapp|ftplib|telnetlib|urllib|webbrowser|ensurepip|pip|venv|zipfile|tarfile|gzip|json|timeit|pdb|code|runpy|cProfile|profile|trace|pydoc|sqlite3)\b/;

/** An interpreter that takes its code from one of these flags, else from a file, else from its input. */
function interpret(call: Invocation, inline: string[]): void {
  const [script, ...args] = call.operands;
  const code = call.values(...inline);
  const { input } = call;
  if (code.length > 0) {
    call.runUnseen(code.every(({ text }) => text !== undefined) ? 'inline' : 'foreign');
    call.mention(call.operands);
  } else if (script && script.text !== '-') {
    call.runFile(script, args);
    if (
      /\/holdpoint\/dist\/cli\.c?js$|\/holdpoint$/.test(call.locate(script) ?? '') ||
      basename(script.text ?? '') === 'holdpoint'
    )
      call.start([literal('holdpoint'), ...args]);
  } else if (input && 'file' in input) call.runFile(input.file, args);
  else call.runUnseen(input && 'text' in input ? 'inline' : 'foreign');
}

function python(call: Invocation): void {
  const module = call.value('-m');
  if (!module) {
    interpret(call, ['-c']);
  } else if (PROGRAM_MODULE.test(module.text ?? '')) {
    launch(call, module);
  } else if (module.text === 'json.tool') {
    call.kind = ['python', '-m', module.text];
    call.runProject();
    const [input, ...outputs] = call.operands.filter(({ text }) => !/^-|^\d$/.test(text ?? ''));
    if (input) call.read(input);
    for (const output of input?.splits ? [input, ...outputs] : outputs) call.write(output);
  } else if (module.text === undefined || POWERFUL_MODULE.test(module.text)) {
    call.runUnseen('foreign');
  } else {
    call.kind = ['python', '-m', module.text];
    call.mention(call.operands);
    if (TESTING_MODULE.test(module.text)) {
      call.runProject();
      checkStaysInProject(call);
    } else if (isProjects(module.text, call)) call.runProject();
    else {
      // Its operands may name packages to install.
      call.kind.push(...call.operands.map(({ text }) => text));
      call.runs({ kind: 'foreign' });
    }
  }
}

/** Any other module was installed, and may publish or install as `hatch` and `pipx` do. */
function isProjects(module: string, call: Invocation): boolean {
  const [top = ''] = module.split('.');
  return [top, `${top}.py`, `src/${top}`].some((name) => (call.entryOf(literal(name)) ?? 'missing') !== 'missing');
}

function launch(call: Invocation, module: Argument): void {
  call.wrap([module, ...call.operands], { launcher: call.part });
  // Python looks for the module in the working directory first.
  if (!call.innermost.part.code) call.innermost.runProject();
}

/** With `-i`, the files that follow the code are rewritten. */
function filtering(flags: string): Program {
  return {
    flags,
    flagsFirst: true,
    refine(call) {
      if (call.args.length === 1 && call.args[0]?.text === '-v') return;
      interpret(call, ['-e']);
      if (call.has('-i')) for (const file of call.operands.slice(call.has('-e') ? 0 : 1)) call.write(file);
    },
  };
}

export const interpreters: Programs = {
  'python pypy': {
    flags: '-V,--version -u -B -O -E -I -s -S -b -q -v -W= -X= -c=rest -m=rest',
    flagsFirst: true,
    refine: python,
  },
  'node nodejs tsx ts-node': {
    flags:
      '-v,--version -e,--eval= -p,--print= -c,--check --test --no-warnings --enable-source-maps --experimental-strip-types --input-type= --max-old-space-size= --env-file=! -r,--require=! --import=!',
    flagsFirst: true,
    refine(call) {
      if (!call.has('--test') || call.has('--eval', '--print')) interpret(call, ['--eval', '--print']);
      else {
        call.kind.push('--test');
        call.runProject();
        call.mention(call.operands);
        checkStaysInProject(call);
        // After a file, these may be taken for flags all the same.
        if (call.operands.some(({ text }) => text?.startsWith('-'))) call.unclear('a flag follows its files');
      }
    },
  },
  'perl ruby': filtering('-E,-e= -n -p -a -l -w -v -0 -7 -i=? -F=?'),
  php: { flags: '-v,--version -r= -l', flagsFirst: true, refine: (call) => interpret(call, ['-r']) },
  'lua Rscript': { flags: '-e=', flagsFirst: true, refine: (call) => interpret(call, ['-e']) },
  sqlite3: {
    wholeFlags: true,
    flags: '-header -column -csv -json -line -readonly',
    refine(call) {
      // Its statements can start programs, so they count as code.
      call.runUnseen(
        call.operands.length > 1 && call.operands.every(({ text }) => text !== undefined) ? 'inline' : 'foreign',
      );
      for (const database of call.operands.slice(0, 1)) call.access(call.has('-readonly') ? 'read' : 'write', database);
    },
  },
};
