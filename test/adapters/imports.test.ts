import { spawnSync } from 'node:child_process';
import { expect, test } from 'vitest';

const WITHOUT_FRAMEWORKS = `
  export function resolve(specifier, context, next) {
    const isFramework = /^(ai|langchain|react)($|\\/)|^@(ai-sdk|openai|langchain|mastra|anthropic-ai)\\//.test(specifier);
    return next(isFramework ? 'not-installed' : specifier, context);
  }`;

function importWithoutFrameworks(entry: string): string {
  const script = `
    (await import('node:module')).register(${JSON.stringify(`data:text/javascript,${encodeURIComponent(WITHOUT_FRAMEWORKS)}`)});
    console.log(await import('${entry}').then(() => 'loaded', (error) => error.code + ': ' + error.message));`;
  return spawnSync(process.execPath, ['--input-type=module', '-e', script], { encoding: 'utf8' }).stdout.trim();
}

test.each(['holdpoint', 'holdpoint/ai', 'holdpoint/mastra', 'holdpoint/claude-agent'])(
  '%s loads no framework',
  (entry) => {
    expect(importWithoutFrameworks(entry)).toBe('loaded');
  },
);

test.each([
  ['holdpoint/openai-agents', '@openai/agents'],
  ['holdpoint/langchain', '@langchain/langgraph'],
])('%s says what to install', (entry, name) => {
  expect(importWithoutFrameworks(entry)).toMatch(new RegExp(`^missing_peer: .*npm install .*${name}`));
});
