import * as fs from 'node:fs';
import { join } from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import { beforeEach, expect, test, vi } from 'vitest';
import { removePlanted } from '../../src/sandbox/git/planted-links.js';
import { SweptDirectories } from '../../src/sandbox/git/swept-directories.js';
import { scratch } from '../support/scratch.js';
import { BWRAP, machine } from './support.js';

/** Stands in for the file system's clock, and for a process that acts just after a directory is listed. */
const disk = vi.hoisted(() => ({ time: (real: number) => real, listed: (_names: string[]) => {} }));

vi.mock('node:fs', async (original) => {
  const real = await original<any>();
  const timed =
    (stat: any) =>
    (...args: unknown[]) => {
      const stats = stat(...args);
      return stats && Object.assign(stats, { ctimeMs: disk.time(stats.ctimeMs) });
    };
  function readdirSync(...args: unknown[]) {
    const entries = real.readdirSync(...args);
    disk.listed(entries.map((entry: any) => entry.name ?? entry));
    return entries;
  }
  return { ...real, lstatSync: timed(real.lstatSync), fstatSync: timed(real.fstatSync), readdirSync };
});

beforeEach(() => void Object.assign(disk, { time: (real: number) => real, listed() {} }));

async function objects(directory = 'ab') {
  const [git, file] = [fs.realpathSync(scratch()), join(scratch(), 'swept')];
  const link = join(git, 'objects', directory, 'link');
  fs.mkdirSync(join(link, '..'), { recursive: true });
  fs.writeFileSync(join(git, 'objects/ab/object'), '');
  await sleep(30);
  const plant = () => fs.symlinkSync('missing', link);
  /** Says whether it listed the loose objects. */
  function sweep(meanwhile = () => {}): boolean {
    let isListed = false;
    disk.listed = (names) => {
      if (!names.includes('object')) return;
      isListed = true;
      meanwhile();
    };
    const swept = new SweptDirectories(file, git);
    removePlanted(git, 'objects', { swept });
    swept.save();
    disk.listed = () => {};
    return isListed;
  }
  return { git, plant, sweep, hasLink: () => !!fs.lstatSync(link, { throwIfNoEntry: false }) };
}

const onLinux = test.skipIf(process.platform !== 'linux');

onLinux.each([0, 3_600_000, -3_600_000])(
  'unchanged loose objects are swept once, by a clock %d ms off',
  async (skew) => {
    disk.time = (real) => real + skew;
    const { git, sweep } = await objects();
    expect([sweep(), sweep(), sweep(), fs.readdirSync(git)]).toEqual([true, false, false, ['objects']]);
  },
);

onLinux.each([
  ['a fine clock', (real: number) => real],
  ['a clock that has not ticked', () => 1000],
])('a link that is planted during a sweep is removed by the next, with %s', async (_, time) => {
  disk.time = time;
  const { plant, sweep, hasLink } = await objects();
  sweep(plant);
  expect(hasLink()).toBe(true);
  sweep();
  expect(hasLink()).toBe(false);
});

onLinux.each([
  ['among them', 'ab', 0],
  ['in a directory below them', 'ab/below', 0],
  ['after the clock was set back', 'ab', 5000],
])('a link that is planted between sweeps is removed: %s', async (_, directory, back) => {
  const { plant, sweep, hasLink } = await objects(directory);
  sweep();
  disk.time = (real) => real - back;
  plant();
  sweep();
  expect(hasLink()).toBe(false);
});

test.skipIf(!BWRAP)('a command leaves no link among objects that the last one left clear', async () => {
  const { run, sh } = await machine();
  await run('true');
  const { stdout } = await run('for each in .git/objects/??; do ln -s missing $each/link && echo made; done');
  expect([stdout, sh('find .git -type l')]).toEqual(['made\n'.repeat(3), '']);
});
