import picomatch from 'picomatch';

export type NameTest = (name: string) => boolean;

export const isGlob = (text: string): boolean => /[*?[{\\]/.test(text);

// Stands in for characters that picomatch would not let a wildcard cross.
const plain = (text: string) => text.replace(/[/\n\r\u2028\u2029]/g, '\ufffd');

/** Tests one name against a pattern with `*`, `?`, `[a-z]` and `{a,b}`. */
export function nameTest(pattern: string, options: { anyCase?: boolean } = {}): NameTest {
  const fold = (text: string) => (options.anyCase ? text.toLowerCase() : text);
  const wanted = fold(pattern);
  if (!isGlob(pattern)) return (name) => fold(name) === wanted;
  if (pattern === '*') return () => true;
  const start = /^[^*?[{\\]*/.exec(wanted)?.[0] ?? '';
  let compiled: RegExp | undefined;
  return (name) => {
    const given = fold(name);
    if (!given.startsWith(start)) return false;
    // Compiled late, because a hook's process meets few of the patterns that it loads.
    compiled ??= picomatch.makeRe(plain(wanted).replace(/[()|]/g, '\\$&'), { dot: true, nonegate: true, posix: true });
    return given === wanted || compiled.test(plain(given));
  };
}

/** The same for a wildcard that an agent wrote. One that could take long to match is taken to match everything. */
export function wildcardTest(pattern: string): NameTest {
  const costly = pattern.length > 200 || pattern.split('*').length > 4 || /[({]/.test(pattern);
  return costly ? () => true : nameTest(pattern, { anyCase: true });
}
