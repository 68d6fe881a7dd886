import { execFileSync } from 'node:child_process';
import { beforeAll, expect, test } from 'vitest';

const WITHOUT_FRAMEWORKS = `
  export function resolve(specifier, context, next) {
    const isFramework = /^(ai|langchain|react)($|\\/)|^@(ai-sdk|openai|langchain|mastra|anthropic-ai)\\//.test(specifier);
    return next(isFramework ? 'not-installed' : specifier, context);
  }`;

const FRAMEWORK_FREE = ['', '/ai', '/mastra', '/claude-agent', '/messages', '/chat'].map((path) => `holdpoint${path}`);
const NEEDING = [
  ['holdpoint/openai-agents', '@openai/agents'],
  ['holdpoint/langchain', '@langchain/langgraph'],
  ['holdpoint/react', 'react'],
];

let imported: Record<string, string>;

beforeAll(() => {
  const script = `
    (await import('node:module')).register(${JSON.stringify(`data:text/javascript,${encodeURIComponent(WITHOUT_FRAMEWORKS)}`)});
    const imported = {};
    for (const entry of ${JSON.stringify([...FRAMEWORK_FREE, ...NEEDING.map(([entry]) => entry)])}) {
      imported[entry] = await import(entry).then(() => 'loaded', (error) => error.code + ': ' + error.message);
    }
    console.log(JSON.stringify(imported));`;
  imported = JSON.parse(execFileSync(process.execPath, ['--input-type=module', '-e', script], { encoding: 'utf8' }));
});

test.each(FRAMEWORK_FREE)('%s loads no framework', (entry) => {
  expect(imported[entry]).toBe('loaded');
});

test.each(NEEDING)('%s says what to install', (entry, name) => {
  expect(imported[entry]).toMatch(new RegExp(`^missing_peer: .*npm install .*${name}`));
});

test('holdpoint/react gives Node the same exports as bundlers, which get static imports', () => {
  const script = `console.log(JSON.stringify([import.meta.resolve('holdpoint/react'), Object.keys(await import('holdpoint/react'))]))`;
  const [node, bundler] = [[], ['--conditions=module']].map((flags) =>
    JSON.parse(execFileSync(process.execPath, [...flags, '--input-type=module', '-e', script], { encoding: 'utf8' })),
  );
  expect(bundler).toEqual([expect.stringMatching(/dist\/react\.js$/), ['ApprovalCard', 'useApprovals']]);
  expect(node).toEqual([expect.stringMatching(/dist\/react-node\.js$/), bundler[1]]);
});
