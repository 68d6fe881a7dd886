import { basename, dirname } from 'node:path/posix';
import { escapeWildcard } from '../../files/glob/syntax.js';
import { absolute, backtracks } from '../../files/paths.js';
import { type Argument, HERE, literal, quoted } from '../argument.js';
import type { Invocation } from '../invocation.js';
import type { Extent } from '../part.js';
import type { Programs } from '../program.js';

const PLACING =
  '-f,--force -i,--interactive -n,--no-clobber -v,--verbose -t,--target-directory= -T,--no-target-directory';

/** Each source of a copy, move or link, with each place where it may end up. */
function destinations(call: Invocation): [source: Argument, destination: Argument][] {
  const directory =
    call.value('--target-directory') ?? (call.name === 'ln' && call.operands.length === 1 ? HERE : undefined);
  const sources = directory ? call.operands : call.operands.slice(0, -1);
  const target = directory ?? call.operands.at(-1);
  if (!target) return [];
  const late = call.fromFirstOperand();
  // On macOS a flag after an operand is one more source, and the last word is the destination.
  if (directory && late.slice(0, -1).includes(directory) && late.at(-1)?.text?.startsWith('-') !== true)
    call.unclear(`whether ${quoted(directory.source)} is the destination depends on the system`);
  if (target.splits) call.unclear(`which of ${quoted(target.source)} is the destination is not known until it runs`);
  const path = call.locate(target);
  const surely = directory !== undefined || sources.length > 1 || call.isDirectory(target);
  const changing = path !== undefined && call.site.analysis.changes.touches(path);
  const into =
    !call.has('--no-target-directory') && (surely || changing || target.text?.endsWith('/') || sources[0]?.splits);
  const onto = !into || !surely || changing || call.has('--no-dereference');
  return sources.flatMap((source) =>
    [...(into ? [inside(target, source)] : []), ...(onto ? [target] : [])].map((place): [Argument, Argument] => [
      source,
      place,
    ]),
  );
}

function inside(directory: Argument, source: Argument): Argument {
  if (directory.text === undefined) return directory;
  if (source.text !== undefined) return literal(`${directory.text}/${basename(source.text)}`);
  const name = basename(source.wildcard ?? source.found?.name ?? '*');
  return { text: undefined, source: directory.source, wildcard: `${escapeWildcard(directory.text)}/${name}` };
}

function transfer(call: Invocation, extentOf: (source: Argument) => Extent, keepsLinks: boolean): void {
  for (const [source, destination] of destinations(call)) {
    const extent = extentOf(source);
    call.read(source, extent);
    call.write(destination, extent);
    if (call.name === 'mv') call.access('delete', source, extent);
    if (!keepsLinks) continue;
    const [from, at] = [call.locate(source, false), call.locate(destination, false)];
    if (from !== undefined && at !== undefined) call.site.analysis.changes.places(call.part, at, { from });
    else if (destination.wildcard !== undefined || at !== undefined) {
      call.site.analysis.changes.places(
        call.part,
        at ?? call.locate(literal(dirname(destination.wildcard ?? ''))) ?? '/',
        'unseen',
      );
    }
  }
}

/** A move takes a whole directory, if that is what the source is or may become. */
function movedExtent(call: Invocation, source: Argument): Extent {
  const path = call.locate(source, false);
  if (path === undefined) return 'tree';
  const { disk, parts } = call.site.analysis;
  const made = parts.some((part) =>
    part.paths.some(
      (other) =>
        other.access === 'write' &&
        (other.path.startsWith(`${path}/`) || (other.path === path && other.extent === 'tree')),
    ),
  );
  return made || disk.entry(path) === 'directory' ? 'tree' : 'one';
}

function link(call: Invocation): void {
  for (const [source, destination] of destinations(call)) {
    call.write(destination);
    // A hard link is the file itself under another name, which no later look at the path can tell.
    if (!call.has('--symbolic')) {
      call.read(source);
      call.write(source);
    }
    const at = call.locate(destination, false);
    const resolved = call.has('--symbolic') && !call.has('--relative') ? source.text : call.locate(source);
    if (at === undefined || resolved === undefined)
      call.unclear(`where the link to ${quoted(source.source)} leads is not known until it runs`);
    else {
      call.site.analysis.changes.places(call.part, at, { link: resolved });
      // A later search that follows links reads whatever this one leads to.
      call.read(literal(absolute(resolved, dirname(at))), 'tree');
    }
  }
}

function changeAttributes(call: Invocation): void {
  const modeIsFlag = call.has('--reference', '-r', '-w', '-x') || call.operands[0]?.splits;
  for (const file of call.operands.slice(modeIsFlag ? 0 : 1))
    call.write(file, call.has('--recursive') ? 'tree' : 'one');
  if (
    call.name !== 'chmod' ||
    call.has('--reference') ||
    /[+=][rwxXt]*s|(?:^|[+=])0*[2-7][0-7]{3}/.test(call.operands[0]?.text ?? '+s')
  )
    call.does('admin');
}

function copyBlocks(call: Invocation): void {
  for (const operand of call.operands) {
    const [, key, path] = /^(\w+)=(.*)$/s.exec(operand.text ?? '') ?? [];
    if (path === undefined) call.unclear(`${quoted(operand.source)} is not understood`);
    else if (key === 'if') call.read(literal(path));
    else if (key === 'of') call.write(literal(path));
  }
}

function makeTemporary(call: Invocation): void {
  const { operands } = call;
  const directory = call.value('-p') ?? (operands.length > 0 ? HERE : literal('/tmp'));
  // On macOS it takes any number of templates, and a flag after the first is one of them.
  const isLate = call.fromFirstOperand().includes(directory);
  for (const name of operands.length > 0 ? operands : [literal('tmp.XXXXXXXXXX')]) {
    if (directory.text === undefined || name.text === undefined)
      call.write(directory.text === undefined ? directory : name);
    else call.write(literal(name.text.startsWith('/') ? name.text : `${directory.text}/${name.text}`));
    if (isLate) call.write(name);
  }
}

export const files: Programs = {
  touch: { flags: '-a -c,--no-create -m -h -d,--date= -t= -r,--reference=', operands: 'write' },
  mkdir: {
    flags: '-p,--parents -v,--verbose -m,--mode=',
    operands: 'write',
    refine: (call) =>
      call.operands.some(({ text }) => backtracks(text ?? '')) &&
      call.unclear('it may make directories on its way elsewhere'),
  },
  mkfifo: { flags: '-m,--mode=', operands: 'write' },
  mktemp: { flags: '-d,--directory -q,--quiet -u,--dry-run -p=', refine: makeTemporary },
  tee: { flags: '-a,--append -i -p', operands: 'write' },
  truncate: { flags: '-c -s,--size= -r,--reference=', operands: 'write' },
  unlink: { operands: 'delete' },
  rmdir: { flags: '-v,--verbose --ignore-fail-on-non-empty', operands: 'delete' },
  shred: {
    flags: '-f -u,--remove --remove=? -v -z -n= -s=',
    operands: 'write',
    effects: ['delete'],
    unique: true,
    refine(call) {
      for (const operand of call.operands) if (operand.text === undefined) call.access('delete', operand);
    },
  },
  rm: {
    flags:
      '-f,--force -r,-R,--recursive -d,--dir -i -I --interactive=? -v,--verbose --one-file-system --preserve-root=? --no-preserve-root',
    refine(call) {
      for (const operand of call.operands) call.access('delete', operand, call.has('--recursive') ? 'tree' : 'one');
    },
  },
  cp: {
    flags: `${PLACING} -r,-R,--recursive -a,--archive -p --preserve=? -u,--update --update=? -d -P,--no-dereference -L,--dereference -x -l,--link! -s,--symbolic-link!`,
    refine(call) {
      const recursive = call.has('--recursive', '--archive');
      transfer(call, () => (recursive ? 'tree' : 'one'), recursive || call.has('-d', '--no-dereference', '--preserve'));
    },
  },
  mv: {
    flags: `${PLACING} -u,--update --update=?`,
    refine: (call) => transfer(call, (source) => movedExtent(call, source), true),
  },
  ln: { flags: `${PLACING} -s,--symbolic -r,--relative -n,--no-dereference`, refine: link },
  'chmod chown chgrp': {
    flags: '-R,--recursive -v,--verbose -c -f -h -r -w -x --reference=',
    refine: changeAttributes,
  },
  dd: { refine: copyBlocks },
  'mkfs newfs mke2fs mkswap wipefs blkdiscard fdisk sfdisk sgdisk parted': {
    anyFlags: true,
    effects: ['admin', 'write'],
    unique: true,
    refine(call) {
      for (const operand of call.operands) if (operand.text?.includes('/') !== false) call.write(operand);
    },
  },
};
