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

const OUTPUT_FLAG =
  /^(?:--(?:out|output|dest|destination|dist|report)(?:[-_]?(?:dir|directory|folder|file|path))?(?:=|$)|-o(?=[./~]|$))/i;

/** The paths that are given to a flag such as `--out`. */
export function outputsAmong(args: readonly Argument[], home: string): Set<string> {
  const values = args.flatMap(({ text = '' }, at) =>
    OUTPUT_FLAG.test(text) ? text.replace(OUTPUT_FLAG, '') || (args[at + 1]?.text ?? []) : [],
  );
  return new Set(values.flatMap((value) => pathsIn(value, home)));
}
