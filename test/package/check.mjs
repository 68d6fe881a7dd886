// Installs the package outside the checkout, from `npm pack` and from a git URL, and uses it as a stranger would.
// It is apart from the tests because each install may compile better-sqlite3. The git URL has only what is committed.
import assert from 'node:assert/strict';
import { execFileSync } from 'node:child_process';
import { mkdirSync, mkdtempSync, readFileSync, rmSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { pathToFileURL } from 'node:url';
import { USES } from './uses.mjs';

const scratch = mkdtempSync(join(tmpdir(), 'holdpoint-package-'));
const run = (command, args, cwd) => execFileSync(command, args, { cwd, stdio: ['ignore', 'inherit', 'inherit'] });

async function installAndUse(name, source) {
  const cwd = join(scratch, name);
  mkdirSync(cwd);
  writeFileSync(join(cwd, 'package.json'), '{ "type": "module" }');
  console.log(`Installing from ${source}`);
  run('npm', ['install', '--no-audit', '--no-fund', source], cwd);

  const env = { PATH: process.env.PATH, HOME: join(scratch, `${name}-home`) };
  const project = { bin: join(cwd, 'node_modules/.bin/holdpoint'), options: { cwd, env, encoding: 'utf8' } };
  for (const [title, use] of Object.entries(USES)) {
    await use(project);
    console.log(`  ok  ${title}`);
  }
}

console.log(`Working in ${scratch}, which is kept if a check fails.`);
assert.doesNotMatch(readFileSync('package-lock.json', 'utf8'), /"resolved":/, 'The lock file names a registry.');

const { name, version } = JSON.parse(readFileSync('package.json', 'utf8'));
const packed = join(scratch, `${name}-${version}.tgz`);
run('npm', ['pack', '--silent', '--pack-destination', scratch]);
run('npx', ['publint', '--strict', packed]);
run('npx', ['attw', '--profile', 'esm-only', '--format', 'table-flipped', packed]);

await installAndUse('pack', packed);
await installAndUse('git', `git+${pathToFileURL(process.cwd())}`);
rmSync(scratch, { recursive: true });
