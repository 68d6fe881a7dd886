import { mkdirSync, writeFileSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { openPolicy } from '../../src/policy/open.js';
import { scratch } from './scratch.js';

export function writeFiles(directory: string, files: Record<string, string>): string {
  for (const [name, text] of Object.entries(files)) {
    mkdirSync(dirname(join(directory, name)), { recursive: true });
    writeFileSync(join(directory, name), text);
  }
  return directory;
}

/** A policy and a workspace in which to judge calls. Nothing that is judged is ever run. */
export async function judging(source, { workspace = scratch(), protect = [] as string[] } = {}) {
  const policy = await (await openPolicy(source, { protect })).current();
  const call = (tool: string, args = {}, declared = {}, more = {}) =>
    policy.judge({ namespace: 'app', tool, args, declared, workspace, ...more });
  const file = (effect: string, facts = {}) => {
    return (path: unknown) => call('file', { path }, { effects: [effect], paths: ['path'], ...facts });
  };
  return {
    policy,
    workspace,
    call,
    shell: (command: unknown) => call('shell', { command }),
    read: file('read'),
    search: file('read', { recursive: true }),
    write: file('write'),
    remove: file('delete'),
  };
}
