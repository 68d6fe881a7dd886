import { isWithin } from '../../files/paths.js';
import { literal, quoted } from '../argument.js';
import type { Invocation } from '../invocation.js';
import { namesOutput, placesIn } from '../named-places.js';
import type { Program } from '../program.js';

/** Only a hidden name makes it a write here, so part of a word is enough, as in `--htmlcov`. */
const HINTS_AT_OUTPUT = /^--.*(?:out|report|html|coverage)/i;

/** Files that run later lie under hidden names, so a report that is sent to one counts as a write. */
function noteHiddenOutputs(call: Invocation): void {
  for (const { name, value, next } of call.options.flags) {
    const places = namesOutput(name) || HINTS_AT_OUTPUT.test(name) ? placesIn((value ?? next)?.text ?? '') : [];
    for (const place of new Set(places)) if (/^(?:[^=:]*\/)?\.\w/.test(place)) call.write(literal(place));
  }
}

/** A tool that runs the project's code runs that of any other place that it is pointed at, or writes there. */
export function checkStaysInProject(call: Invocation): void {
  const { disk, setting } = call.site.analysis;
  noteHiddenOutputs(call);
  const marked = call.options.flags.filter(({ mark }) => mark);
  const clusters = marked.flatMap(({ name, word, mark }) => (mark === '?' && name.length === 2 && word) || []);
  const values = marked.flatMap(({ value }) => value ?? []);
  for (const operand of [...call.operands, ...values, ...[...new Set(clusters)].map(literal)]) {
    const text = operand.text ?? operand.wildcard;
    if (text === undefined && !operand.numeric) call.unclear(`${quoted(operand.source)} is not known until it runs`);
    for (const place of placesIn(text ?? '.')) {
      // Many tools expand these by themselves.
      const path = /^(?:~|\$\{?HOME)/.test(place) ? undefined : call.locate(literal(place));
      const isInside = [call.cwd ?? '/', setting.cwd].some((directory) =>
        isWithin(path ?? '', disk.resolve(directory)),
      );
      if (!isInside) call.runUnseen('foreign');
    }
  }
}

export function tool(flags = '', more: Program = {}): Program {
  return { anyFlags: true, flags, code: 'project', operands: 'mention', refine: checkStaysInProject, ...more };
}

function rewrites(call: Invocation): boolean {
  const formats = /^(?:black|isort|rustfmt)$/.test(call.name) || call.part.words.includes('format');
  return call.has('--fix', '--write', '-w') || (formats && !call.has('--check', '--diff'));
}

/** A checker or a formatter, which may rewrite the files that it is given. */
export function checks(call: Invocation): void {
  checkStaysInProject(call);
  const { disk, setting } = call.site.analysis;
  for (const operand of rewrites(call) ? call.operands : []) {
    // To format the whole project singles out no file.
    if (call.isDirectory(operand))
      call.write(operand, call.locate(operand) === disk.resolve(setting.cwd) ? 'one' : 'tree');
    else if (operand.text === undefined || /[./]/.test(operand.text)) call.write(operand);
  }
}

export const INSTALLS: Program = {
  anyFlags: true,
  flags: `-D,--dev,--save-dev -U,--upgrade -q,--quiet --silent --no-audit --no-fund --no-cache-dir
    -e,--editable+ -r,--requirement+ -g,--global+`,
  // Each package brings its own code, so a grant for one is no grant for another.
  named: Infinity,
  effects: ['network', 'write'],
  code: 'foreign',
  operands: 'mention',
};
export const PUBLISHES: Program = { anyFlags: true, effects: ['network', 'send'], unique: true };
export const QUERIES: Program = {
  flags:
    '-a,--all -g,--global -v,--verbose -l,--long -r,--recursive -f --parseable --prod --json --depth= --format= --omit= --local',
  flagsVary: true,
  refine: (call) => call.loadsModules(),
};
/** Runs a command in the project's environment. */
export const RUN_IN_ENVIRONMENT: Program = {
  flags:
    '-q,--quiet -v,--verbose --no-sync --dev --no-dev --all-groups --frozen --locked --offline --all-extras --extra= --group= --python=+',
  flagsFirst: true,
  refine: (call) => {
    call.kind.push(call.operands[0]?.text);
    if (call.values('--python').some(({ text }) => !/^[\d.]+$/.test(text ?? ''))) call.runUnseen('foreign');
    call.runProject();
    call.start(call.operands, { launcher: call.part, input: call.input });
  },
};
