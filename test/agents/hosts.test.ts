import { readFileSync } from 'node:fs';
import { expect, test } from 'vitest';
import { BWRAP, codex } from './harness/index.js';
import { PINNED } from './harness/install.js';
import { rigFor } from './kinds.js';

test('the manual names the versions that are run', () => {
  const { '@anthropic-ai/claude-agent-sdk': _, ...agents } = PINNED;
  const row = /^\| Version .*/m.exec(readFileSync('docs/coding-agents.md', 'utf8'))[0];
  for (const version of Object.values(agents)) expect(row).toContain(` ${version} `);
});

test.skipIf(!BWRAP)('Codex runs no hook that is not trusted, and doctor warns of it', async () => {
  const { start, cell } = await rigFor(codex);
  const agent = await start({ adapt: (argv) => argv.filter((word) => !word.includes('hook-trust')) });
  await agent.shell('echo ran >> held.log');
  expect(cell.read('held.log')).toBe('ran\n');
  expect(await cell.sh('holdpoint doctor')).toMatch(/never reported.*trust/);
});

test.skipIf(!BWRAP).for([
  ['features', 'hooks'],
  ['features', 'codex_hooks'],
  ['hooks.state."%s/.codex/hooks.json:pre_tool_use:0:0"', 'enabled'],
])('Codex does not run the hook with [%s] %s = false, and doctor fails', async ([table, name]) => {
  const { start, cell } = await rigFor(codex);
  await cell.sh(`printf '\\n[${table}]\\n${name} = false\\n' ~ >> ~/.codex/config.toml`);
  await (await start()).shell('echo ran >> held.log');
  expect(cell.read('held.log')).toBe('ran\n');
  expect(await cell.sh('holdpoint doctor || true')).toMatch(/failed .*config\.toml switches hooks off/);
});
