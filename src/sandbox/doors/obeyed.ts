/** The files that a program outside will use, and that a command inside could have arranged. */
import { createHash } from 'node:crypto';
import { createReadStream } from 'node:fs';
import { dirname, resolve } from 'node:path';
import { pipeline } from 'node:stream/promises';
import { absolute, backtracks, isWithin } from '../../files/paths.js';
import { directoryOf, filesObeyed, pathsSpelt } from '../../policy/doors/index.js';
import { isWithinAny, mayBeWritten, trace } from '../programs.js';
import { isFaithful, readText, realPath, statOf } from '../safe-files.js';
import type { DoorContext } from './context.js';

/** What is there depends on which process looks, so Holdpoint would check one file and the program open another. */
export const OF_PROCESS = /^\/(proc|dev\/fd)(\/|$)/;

/** A writable place shows even if it lies in a hidden directory. */
export const isHidden = ({ hidden, writable }: DoorContext, real: string): boolean =>
  hidden.some(
    (each) => isWithin(real, each) && !writable.some((place) => isWithin(place, each) && isWithin(real, place)),
  );

/** Whether a path leads into something hidden, even if it comes out again. Where it ends would tell what is in there. */
export const entersHidden = (context: DoorContext, path: string): boolean =>
  trace(path).way.some((each) => isHidden(context, each) && !context.writable.some((place) => isWithin(place, each)));

/** A file's text, unless it is hidden. A command could learn that from what is done with it. */
export function readShown(context: DoorContext, path: string): string | undefined {
  const real = realPath(path);
  return real && !isHidden(context, real) ? readText(real) : undefined;
}

async function hashOf(path: string): Promise<string> {
  const real = realPath(path);
  if (!real || !statOf(real)?.isFile()) return real ? 'not a file' : 'missing';
  const hash = createHash('sha256');
  await pipeline(createReadStream(real), hash);
  return hash.digest('hex');
}

export const withHashes = (paths: string[]) =>
  Promise.all(paths.map(async (path) => ({ path: realPath(path) ?? path, hash: await hashOf(path) })));

/** The card would name a harmless path, and the program would send a secret, or read what nobody is watching. */
function refuseMisleading(context: DoorContext, path: string): void {
  const { end, way } = trace(path);
  const isWritable = (each: string) => isWithinAny(each, context.writable);
  const isLinked = way.some((each) => statOf(each)?.isSymbolicLink() && mayBeWritten(dirname(each), context.writable));
  const holdsHidden = !isWritable(end) && context.hidden.some((each) => isWithin(each, end));
  if (isLinked && (isHidden(context, end) || holdsHidden || entersHidden(context, path)))
    throw new Error(`${path} is a link to something that the sandbox hides.`);
  const isUnwatched = isLinked
    ? way.some((each) => !isFaithful(each) || OF_PROCESS.test(each))
    : way.some((each) => /^\/proc\/.+\/cwd$/.test(each));
  if (isUnwatched) throw new Error(`${path} leads through a link that cannot be checked. Name the file itself.`);
}

/** Those that a command could have written, as they are now. It throws if a link would make the card mislead. */
export function filesOf(context: DoorContext, argv: string[], cwd: string) {
  const isPipe = (real?: string) => real && isWithinAny(real, context.writable) && statOf(real)?.isFIFO();
  const bases = [...new Set([cwd, directoryOf(argv, cwd)])];
  for (const [base, spelt] of bases.flatMap((base) => pathsSpelt(argv).map((each) => [base, each] as const))) {
    const path = resolve(base, spelt);
    refuseMisleading(context, absolute(spelt, base));
    if (backtracks(spelt) && entersHidden(context, absolute(spelt, base)))
      throw new Error(`${spelt} leads through something that the sandbox hides. Name it without "..".`);
    // The kernel follows a link before the `..` after it, and so gets to a file that nobody is watching.
    const reached = spelt.includes('/..') && realPath(absolute(spelt, base));
    if (reached && reached !== realPath(path))
      throw new Error(`${spelt} goes up through a link. Name ${reached} itself.`);
    if (isPipe(realPath(path))) throw new Error(`${spelt} is a pipe, whose content cannot be checked. Use a file.`);
  }
  const paths = filesObeyed(argv, cwd, (file) => readShown(context, file)).filter((path) =>
    mayBeWritten(path, context.writable),
  );
  for (const path of paths) refuseMisleading(context, path);
  return withHashes(paths);
}
