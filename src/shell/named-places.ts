// A program that is not known may find a path anywhere in a word.
import type { Argument } from './argument.js';

/** The places that a word may name, as in `xml:out.xml`, `cache=../x`, `a,b` and `test.py::case`. */
export function placesIn(word: string): string[] {
  // An address with no host names a file, as `sqlite:///../a.db` does.
  const text = word.replace(/\bfile:\/\/|\b[a-z][a-z\d+]{0,30}:\/\/\//g, '').replace(/\b[a-z][a-z\d+]*:\/\/\S*/g, '');
  const attached = /^-[A-Za-z]+([./~].*)/s.exec(text)?.[1] ?? '';
  const pieces = text.split('::')[0]?.split(/[:=,;]|^@/) ?? [];
  return [text, attached, ...pieces.slice(0, 100)].filter(Boolean);
}

/** Those that begin as only a path does. Many programs expand `~` by themselves. */
export function pathsIn(word: string, home: string): string[] {
  if (word.length >= 1024 || /\s/.test(word)) return [];
  const paths = placesIn(word).filter((place) => /^(?:\.\.?\/|~\/|[./]\.?\w)/.test(place));
  return paths.map((path) => path.replace(/^~/, () => home));
}

const OUTPUT_WORD =
  /^(?:out|output|dest|destination|dist|build|target|cache|log|report|result|artifact|coverage|html|junit|xml|save|export|write|dump|te?mp)s?(?:dir|directory|folder|file|path|xml)?$/;
const INPUT_WORD = /^(?:config|from|template)$/;

/** Whether a flag's name says that something is written where it points, as `--out-dir` and `--coverageDirectory` do. */
export function namesOutput(flag: string): boolean {
  // Gradle and Java join a property to `-P` or `-D`.
  const words = flag
    .replace(/^-[PD](?=[a-z]\w*[A-Z.])/, '')
    .split(/[-_.]|(?<=[a-z])(?=[A-Z])/)
    .map((word) => word.toLowerCase());
  return words.some((word) => OUTPUT_WORD.test(word)) && !words.some((word) => INPUT_WORD.test(word));
}

/** The paths that are given to such a flag, or to `-o`. */
export function outputsAmong(args: readonly Argument[], home: string): Set<string> {
  const values = args.flatMap(({ text = '' }, at) => {
    const [, flag = '', attached] = /^(-o(?=[./~]|$)|--?[\w.-]{1,100}(?==|$))=?(.*)/s.exec(text) ?? [];
    return flag === '-o' || namesOutput(flag) ? attached || (args[at + 1]?.text ?? []) : [];
  });
  return new Set(values.flatMap((value) => pathsIn(value, home)));
}
