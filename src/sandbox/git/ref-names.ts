/**
 * git takes a ref's name for a path. When it updates a symbolic ref, it does not check the target: it makes that file,
 * and appends to `logs/<target>` or deletes it, wherever `..` leads. Any file of a git directory can be named as a ref,
 * so whatever names one must keep to `refs/`, where each file is looked at.
 */

/** The refs at the top of a git directory. */
const TOP_REF = /^([A-Z_]*HEAD|AUTO_MERGE|[A-Z_]+_AUTOSTASH|BISECT_EXPECTED_REV|NOTES_MERGE_(PARTIAL|REF))$/;

/** No path is longer, so no more of a ref need be read. */
export const LONGEST_REF = 4096;

const isAmongRefs = (name: string): boolean => name.startsWith('refs/') && !name.includes('..');

/** Whether this text of a ref makes it stand for a file that is no ref. */
export function isStrayRef(text: string): boolean {
  if (!text.startsWith('ref:')) return false;
  const target = text.replace(/^ref:[ \t]*/, '');
  return text.length >= LONGEST_REF || !(isAmongRefs(target) || /^HEAD\n?$/.test(target));
}

/** Whether a refspec keeps to `refs/`. A fetch sees to that itself, but a push updates whatever it names. */
export const storesAmongRefs = (refspec: string): boolean => !/:(?!refs\/|$)/.test(refspec);

/** Packed refs, less those outside `refs/`. git packs no such ref, but would obey one such as `MERGE_AUTOSTASH`. */
export const withoutTopRefs = (packed: string): string =>
  packed.replace(/(?<![^\n])(?![#^]|[0-9a-f]+ refs\/)[^\n]+\n?/g, '');

const linesOf = (text: string) => (text === '' ? [] : text.replace(/\n$/, '').split('\n'));

function testFor(name: string): ((text: string) => boolean) | undefined {
  if (TOP_REF.test(name) || name.startsWith('refs/')) return isStrayRef;
  if (name === 'packed-refs') return (text) => withoutTopRefs(text) !== text;
  if (name === 'rebase-merge/refs-to-delete') return (text) => !linesOf(text).every(isAmongRefs);
  // Two ids follow each name.
  if (name === 'rebase-merge/update-refs')
    return (text) => linesOf(text).some((line, at) => at % 3 === 0 && !isAmongRefs(line));
  // `git bisect reset` hands it to `git checkout`, which would take it for an option.
  return name === 'BISECT_START' ? (text) => /^\s*-/.test(text) : undefined;
}

/** Whether this file of a git directory gives git something else where it expects a ref. One without a text may. */
export function namesStrayRef(name: string, text: () => string | undefined): boolean {
  const isStray = testFor(name);
  if (!isStray) return false;
  const said = text();
  return said === undefined || isStray(said);
}
