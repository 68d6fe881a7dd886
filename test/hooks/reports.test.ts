import { describe, expect, test } from 'vitest';
import { HOSTS, hookRig, saying } from './support.js';

const { claudeCode, gemini, cursor } = HOSTS;
const AT_ONCE = ['--wait', '0'];

test.each([claudeCode, gemini, cursor])(
  '$name running the original in place of an edit is not a success',
  async (host) => {
    const { hook, shell, reviewer, request } = await hookRig();
    const event = shell(host, 'git push');
    const answer = hook(host, event);
    await reviewer.approve((await request()).id, { by: 'ada', args: { command: 'git push --dry-run' } });
    await answer;
    expect(JSON.stringify(await hook(host, host.after(event)))).toContain('other arguments');
    expect(await reviewer.calls()).toMatchObject([{ status: 'unknown', detail: saying('other arguments') }]);
  },
);

test.each([claudeCode, gemini])('$name running other arguments than the approved is not a success', async (host) => {
  const { hook, shell, reviewer, request } = await hookRig();
  const event = shell(host, 'npm publish --dry-run');
  const answer = hook(host, event);
  await reviewer.approve((await request()).id, { by: 'ada' });
  await answer;
  const report = host.after({ ...event, tool_input: { command: 'npm publish' } });
  expect(JSON.stringify(await hook(host, report))).toContain('other arguments');
  expect(await reviewer.calls()).toMatchObject([{ status: 'unknown' }]);
});

test('with no call ids, an approved call is not blamed for a later one that another hook rewrote', async () => {
  const { hook, shell, reviewer, request } = await hookRig();
  const answer = hook(gemini, shell(gemini, 'git push'));
  await reviewer.approve((await request()).id, { by: 'ada' });
  await answer;
  await hook(gemini, shell(gemini, 'ls'));
  await hook(gemini, gemini.after(shell(gemini, 'ls -1')));
  expect(await reviewer.calls()).toMatchObject([{ status: 'handed_off' }, { status: 'handed_off' }]);
});

test.each([
  ['src/', 'succeeded'],
  ['..', 'unknown'],
])('a command that was approved for src and ran in %s is %s', async (dir_path, status) => {
  const { hook, shell, reviewer, request } = await hookRig();
  const answer = hook(gemini, shell(gemini, 'git push', { dir_path: 'src' }));
  await reviewer.approve((await request()).id, { by: 'ada' });
  await answer;
  await hook(gemini, gemini.after(shell(gemini, 'git push', { dir_path })));
  expect(await reviewer.calls()).toMatchObject([{ status }]);
});

test('an allowed command that another hook rewrote keeps its outcome, and the ledger has what ran', async () => {
  const { hook, shell, reviewer } = await hookRig();
  const event = shell(claudeCode, 'ls');
  await hook(claudeCode, event);
  await hook(claudeCode, claudeCode.after({ ...event, tool_input: { command: 'ls -1' } }));
  for await (const { type, data } of reviewer.events()) {
    if (type !== 'call.succeeded') continue;
    expect(data.reportedArgs).toEqual({ command: 'ls -1' });
    break;
  }
});

const geminiSays = (text: string) => ({
  tool_response: { llmContent: `<untrusted_context>\n${text}\n</untrusted_context>` },
});

test.each([
  [gemini, geminiSays('Output: (empty)\nExit Code: 1\nProcess Group PGID: 93'), 'failed'],
  [gemini, geminiSays(`Exit Code: 2\nBackground PIDs: ${'123456, '.repeat(90)}7\nProcess Group PGID: 93`), 'failed'],
  [gemini, geminiSays('Output: (empty)\nSignal: 9\nProcess Group PGID: 93'), 'failed'],
  [gemini, geminiSays('Command was automatically cancelled because it exceeded the timeout'), 'failed'],
  [gemini, geminiSays('Output: a log\nExit Code: 1\nand more\nProcess Group PGID: 93'), 'succeeded'],
  [claudeCode, { tool_response: { stdout: '', interrupted: true } }, 'failed'],
  [cursor, { tool_output: '{"output":"","exitCode":1}' }, 'failed'],
  [cursor, { tool_output: '{"output":"","exitCode":0}' }, 'succeeded'],
])("a command's exit code is read from the host's report (%#)", async (host, report, status) => {
  const { hook, shell, reviewer } = await hookRig();
  const event = shell(host, 'ls');
  await hook(host, event);
  await hook(host, { ...host.after(event), ...report });
  expect(await reviewer.calls()).toMatchObject([{ status }]);
});

describe('a call id that the provider uses again', () => {
  test('is a new call once the first has been reported', async () => {
    const { hook, shell, reviewer } = await hookRig();
    const event = shell(claudeCode, 'git status');
    for (const _ of [1, 2, 3]) {
      expect(await hook(claudeCode, event)).toEqual(claudeCode.allowed);
      await hook(claudeCode, claudeCode.after(event));
    }
    expect((await reviewer.calls()).map(({ status }) => status)).toEqual(['succeeded', 'succeeded', 'succeeded']);
  });

  test('never spends an approval twice', async () => {
    const { hook, shell, reviewer, request } = await hookRig();
    const event = shell(claudeCode, 'git push');
    await hook(claudeCode, event, AT_ONCE);
    const first = await request();
    await reviewer.approve(first.id, { by: 'ada' });
    expect(await hook(claudeCode, event, AT_ONCE)).toEqual(claudeCode.allowed);
    expect(await hook(claudeCode, event, AT_ONCE)).toEqual(claudeCode.denied(expect.any(String)));
    await hook(claudeCode, claudeCode.after(event));
    expect(await hook(claudeCode, event, AT_ONCE)).toEqual(claudeCode.denied(saying('still pending')));
    expect((await request()).id).not.toBe(first.id);
  });

  test('settles the call with the same arguments, of two that are open under it', async () => {
    const { hook, shell, reviewer } = await hookRig();
    const events = ['ls', 'pwd'].map((command) => ({ ...shell(claudeCode, command), tool_use_id: 'bash_0' }));
    for (const event of events) await hook(claudeCode, event);
    await hook(claudeCode, claudeCode.after(events[0]));
    expect(await reviewer.calls()).toMatchObject([{ status: 'succeeded' }, { status: 'handed_off' }]);
  });
});
