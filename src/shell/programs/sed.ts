import { dirname } from 'node:path/posix';
import { isWithin } from '../../files/paths.js';
import { type Argument, literal, quoted } from '../argument.js';
import type { ShellPart } from '../facts.js';
import type { Invocation } from '../invocation.js';
import { parseOptions } from '../options.js';
import type { Access } from '../part.js';
import type { Program } from '../program.js';

/** Goes through a script as one form of sed does. Gives false at the first thing that it does not understand. */
function readScript(script: string, form: 'GNU' | 'BSD', reaches: (access: Access, file: Argument) => void): boolean {
  let at = 0;
  const take = (pattern: RegExp): string | undefined => {
    pattern.lastIndex = at;
    const taken = pattern.exec(script)?.[0];
    at += taken?.length ?? 0;
    return taken;
  };
  const upTo = (delimiter: string | undefined, isPattern: boolean): boolean => {
    if (delimiter === undefined || /[\\\n[\]]/.test(delimiter)) return false;
    while (at < script.length && script[at] !== '\n') {
      // Inside brackets the delimiter is a plain character.
      if (isPattern && script[at] === '[') {
        if (!take(/\[\^?\]?(?:\[:\w+:\]|\[(?![:.=])|[^[\]\n])*\]/y)) return false;
      } else if (script[at] === '\\') at += 2;
      else if (script[at++] === delimiter) return true;
    }
    return false;
  };
  const address = (): boolean => {
    const opening = take(/\/|\\./y);
    if (opening && !upTo(opening.at(-1), true)) return false;
    take(opening ? /[ \tIM]*/y : /(?:\$|[+~]?\d+(?:~\d+)?)?[ \t]*/y);
    return true;
  };
  const file = (access: 'read' | 'write'): boolean => {
    const name = take(/[^\n]*/y)?.replace(/^[ \t]+/, '');
    if (name) reaches(access, literal(name));
    return Boolean(name);
  };

  for (take(/[\s;]*/y); at < script.length; take(/[\s;]*/y)) {
    if (!address() || (take(/,[ \t]*/y) && !address())) return false;
    take(/[! \t]*/y);
    const command = script[at++] ?? '';
    if (/[{}=dDgGhHnNpPxzF]/.test(command)) continue;
    // BSD has no commands in these capitals, and no text on a command's own line.
    if (form === 'BSD' && (/[RWT]/.test(command) || (/[aic]/.test(command) && !take(/[ \t]*\\[ \t]*\n/y))))
      return false;
    if (form === 'BSD' && /[:bt]/.test(command)) take(/[^\n]*/y);
    else if (/[lqQ]/.test(command)) take(/[ \t]*\d*/y);
    else if (/[:btT]/.test(command)) {
      take(/[ \t]*/y);
      // Versions disagree about where any other label ends.
      if (take(/[\w.-]*(?=[ \t\n;}]|$)/y) === undefined) return false;
    } else if (command === '#') take(/[^\n]*/y);
    else if (/[aic]/.test(command)) take(/(?:\\.|[^\n])*/sy);
    else if (/[rRwW]/.test(command)) {
      if (!file(/[rR]/.test(command) ? 'read' : 'write')) return false;
    } else if (command === 's' || command === 'y') {
      const delimiter = script[at++];
      if (!upTo(delimiter, command === 's') || !upTo(delimiter, false)) return false;
      take(/[gpiImM\d \t]*/y);
      const ends = take(/w/y) ? file('write') : take(/#[^\n]*|[;}\n]|$/y) !== undefined;
      if (!ends) return false;
    } else return false;
  }
  return true;
}

export function sed(call: Invocation): void {
  const files = [...call.operands];
  const inPlace = call.has('--in-place');
  // On macOS the suffix is a word of its own. GNU sed takes it for the script, and rewrites a file named like the script.
  if (inPlace && files[0]?.text === '') {
    files.shift();
    const namesake = files[0] && call.locate(files[0]);
    if (namesake && call.site.analysis.disk.entry(namesake) === 'file') call.write(literal(namesake));
  }
  const pieces = call.has('--expression', '--file') ? call.values('--expression') : files.splice(0, 1);
  const vague = pieces.find(({ text }) => text === undefined);
  if (vague) call.unclear(`the script ${quoted(vague.source)} is not known until it runs`);
  else if (!readScript(pieces.map(({ text }) => text).join('\n'), 'GNU', (access, file) => call.access(access, file)))
    call.unclear('its script runs a command, or is not understood');
  const suffix = call.value('--in-place');
  if (suffix && !/^[\w.~-]*$/.test(suffix.text ?? '*'))
    call.unclear(`the backup ${quoted(suffix.source)} may be put anywhere`);
  for (const file of files) {
    if (file.text !== '-' || inPlace) call.access(inPlace ? 'write' : 'read', file);
    if (inPlace) call.read(file);
    if (!suffix?.text) continue;
    if (file.text !== undefined) call.write(literal(file.text + suffix.text));
    else if (!/^(?:\.bak|\.orig|~)$/.test(suffix.text))
      call.unclear('the names of its backups are not known until it runs');
  }
  if (call.name === 'sed') bsdSed(call);
}

const BSD_SED: Program = { flags: '-n -r -E -u -l -e= -f= -i=', flagsFirst: true };
/** What BSD sed takes in a script and `readScript` does not: brackets as delimiters or within brackets, and odd spaces. */
const BSD_ONLY = /[sy\\][[\]]|\[[^[\]]*\]?\[|[\r\f\v]/;

/**
 * On macOS `-i` always takes a value, `-l` takes none and flags end at the first operand, so another word may be the
 * script: `sed -i p w/x` empties `/x`. Most such readings fail at once, so only what they could reach is added.
 */
function bsdSed(call: Invocation): void {
  const { flags, operands } = parseOptions(BSD_SED, call.args);
  // It refuses any other flag.
  if (flags.some(({ mark }) => mark === '?')) return;
  const given = (wanted: string) => flags.flatMap(({ name, value }) => (name === wanted && value ? [value] : []));
  const reaches = (access: Access, file: Argument, makes = access === 'write') => {
    const path = call.locate(file);
    if (call.part.paths.some((known) => known.access === access && known.path === path)) return;
    if (path === undefined || mayExist(call, makes ? dirname(path) : path)) call.access(access, file);
  };
  const pieces = given('-e');
  const [first] = pieces.length > 0 ? [] : operands.splice(0, 1);
  if (given('-f').length > 0) call.unclear('on macOS it takes its script from a file');
  const scripts = first ? call.textsOf(first) : [pieces.map(({ text }) => text).join('\n')];
  // Names that a search finds are let through, or `find -exec sed -i` would always ask.
  if ([first ?? [], pieces].flat().some((word) => !word.found && call.textsOf(word).length === 0))
    call.unclear('on macOS its script is not known until it runs');
  const understood = scripts.filter((script) => {
    if (readScript(script, 'BSD', reaches)) return true;
    if (script.includes('w') && BSD_ONLY.test(script))
      call.unclear(`on macOS ${quoted(script)} may be a script that writes`);
    return false;
  });
  if (understood.length === 0) return;
  const suffix = given('-i').at(-1)?.text;
  for (const name of operands.flatMap((operand) => (operand.text === undefined ? [] : [operand.text]))) {
    reaches(suffix === undefined ? 'read' : 'write', literal(name), false);
    // `sed -i -e` leaves a stray copy whose name ends in `-e`, which nothing loads.
    if (suffix && /^[\w.~][\w.~-]*$/.test(suffix)) reaches('write', literal(name + suffix));
  }
}

/** Whether something is at this path, or may be once the earlier parts have run. */
function mayExist(call: Invocation, path: string): boolean {
  const { disk, changes, parts } = call.site.analysis;
  const makes = (part: ShellPart) => part.program === 'mkdir' && part.paths.some((other) => isWithin(other.path, path));
  return disk.entry(path) !== 'missing' || changes.touches(path) || parts.some(makes);
}
