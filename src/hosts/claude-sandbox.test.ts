import { expect, test } from 'vitest';
import { claudeCode } from './claude-code.js';
import { claudeSandbox } from './claude-sandbox.js';
import { locate } from './locate.js';

const STRICT = { enabled: true, failIfUnavailable: true };
const LEAVES = { dangerouslyDisableSandbox: true };

test.each([
  ['off', {}, {}, {}],
  ['on', STRICT, {}, {}],
  ['partial', { enabled: true }, {}, {}],
  ['partial', { ...STRICT, excludedCommands: ['docker'] }, {}, {}],
  ['partial', STRICT, { filesystem: { allowWrite: ['/'] } }, {}],
  ['off', STRICT, { enabled: false }, {}],
  ['off', STRICT, {}, LEAVES],
  ['on', { ...STRICT, allowUnsandboxedCommands: false }, {}, LEAVES],
])("it is %s with the user's %j, the project's %j and the input %j", (expected, user, project, input) => {
  const settings = { [locate(claudeCode, '~/.claude/settings.json')]: user, '/project/.claude/settings.json': project };
  const read = (file: string) => settings[file] && Buffer.from(JSON.stringify({ sandbox: settings[file] }));
  expect(claudeSandbox(claudeCode, input, '/project', read)).toBe(expected);
});
