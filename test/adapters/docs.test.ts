import { spawnSync } from 'node:child_process';
import { readdirSync, readFileSync, symlinkSync, writeFileSync } from 'node:fs';
import { join, resolve } from 'node:path';
import { expect, test } from 'vitest';
import { scratch } from '../support/scratch.js';

// The Claude Agent SDK is not installed, because its package brings all of Claude Code. This much of it is used.
const CLAUDE_SDK = `declare module '@anthropic-ai/claude-agent-sdk' {
  type Result = { behavior: 'allow'; updatedInput?: Record<string, unknown> } | { behavior: 'deny'; message: string };
  type Request = { signal: AbortSignal; toolUseID: string; requestId: string; agentID?: string };
  type CanUseTool = (tool: string, input: Record<string, unknown>, request: Request) => Promise<Result | null>;
  type Message = { type: 'assistant'; message: { id: string } } | { type: 'user' | 'result' | 'system' };
  export function query(input: {
    prompt: string;
    options?: { cwd?: string; maxTurns?: number; canUseTool?: CanUseTool };
  }): AsyncIterable<Message>;
}`;

test("the code on each framework's page type-checks", () => {
  const directory = scratch();
  const write = (name: string, text: string) => writeFileSync(join(directory, name), text);
  for (const page of readdirSync('docs/frameworks')) {
    const blocks = [...readFileSync(join('docs/frameworks', page), 'utf8').matchAll(/^```ts\n(.*?)^```/gms)];
    expect(blocks, page).not.toEqual([]);
    const code = blocks.map(([, block]) => block).join('\n');
    write(`${page}.mts`, code);
    if (page === 'ai.md') {
      write(
        'ai-6.mts',
        code.replace("from 'ai'", "from 'ai-v6'").replaceAll('.responseMessages', '.response.messages'),
      );
    }
  }
  write('claude.d.ts', CLAUDE_SDK);
  symlinkSync(resolve('node_modules'), join(directory, 'node_modules'), 'junction');
  const paths = { holdpoint: [resolve('src/index.ts')], 'holdpoint/*': [resolve('src/adapters/*/index.ts')] };
  write(
    'tsconfig.json',
    JSON.stringify({ extends: resolve('tsconfig.json'), compilerOptions: { paths }, include: ['*'] }),
  );

  const { stdout, status } = spawnSync('npx', ['tsc', '-p', directory], { encoding: 'utf8' });
  expect([stdout, status]).toEqual(['', 0]);
}, 300_000);
