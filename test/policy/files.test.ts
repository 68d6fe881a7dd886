import { rmSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { describe, expect, onTestFinished, test, vi } from 'vitest';
import { openPolicy } from '../../src/policy/open.js';
import { policyJsonSchema } from '../../src/policy/schema.js';
import { judging, writeFiles } from '../support/policy.js';
import { scratch } from '../support/scratch.js';

const fileOf = (text: string, others = {}) => join(writeFiles(scratch(), { 'p.yaml': text, ...others }), 'p.yaml');
const CALL = { namespace: 'app', tool: 't', args: {}, declared: {}, workspace: '/work' };

describe('mistakes', () => {
  test.each(
    [
      ['rules:\n  - allow:\n      effect: wirte', '3: unknown effect "wirte". Did you mean "write"?'],
      ['rules:\n  - allow:\n      effect:\n        - read\n        - Write', '5: unknown effect "Write". Did you mean'],
      ['default: ask\nrule: []', '2: unknown key "rule". Did you mean "rules"?'],
      ['rules:\n  - deny: { tool: a, except: [{ pth: b }] }', '2: unknown key "pth". Did you mean "path"?'],
      ['rules:\n  - deny: { tool: a }\n    when: args.a', '3: unknown key "when". It belongs inside the matcher'],
      ['tools:\n  t: { effects: read }', '2: "effects" must be a list, such as [read].'],
      ['\nextends: [codign]', '2: unknown pack "codign". Did you mean "coding"?'],
      [
        'extends: coding\ndisable: [credential]',
        '2: no inherited rule is named "credential". Did you mean "credentials"?',
      ],
      ['disable: [built-in]', '1: no inherited rule is named "built-in". The built-in rule cannot be disabled.'],
      ['rules:\n  - deny: git push', '2: "deny" must be a mapping of keys to values, such as { command: git push }.'],
      ['rules:\n  - deny: { command: “rm” }', '2: “rm” has curly quotes.'],
      ['rules:\n  - deny: { path: “a” }', 'has curly quotes.'],
      ['rules:\n  - deny: { tool: "Bash(rm:*)" }', 'Put a command under "command"'],
      ['rules:\n  - deny:\n      tool: a, b', '3: the tool "a, b" looks like a list. Write [a, b].'],
      ['rules:\n  - deny: { when: args.a and args.b }', 'The operators are'],
      ['extends: ./p.yaml', 'extends itself'],
      ['extends: ./gone.yaml', 'it does not exist'],
      ['rules:\n  - allow: { when: arg.n > 1 }', '2: unknown variable "arg". Did you mean "args"?'],
      ['rules:\n  - allow: { when: "args.n >" }', '2: "when" is not a valid expression.'],
      ['rules:\n  - allow: { when: 1 + 1 }', 'not true or false'],
      [`rules:\n  - allow: { when: 'tool.matches("(")' }`, '2: "when" is not a valid expression.'],
      ['rules:\n  - allow: { tool: a }\n    deny: { tool: b }', '2: a rule needs exactly one of'],
      ['rules:\n  - allow: {}', '2: this matcher is empty.'],
      ['rules:\n  - deny: { tool: [] }', '2: "tool" must not be empty.'],
      ['rules:\n  - deny:\n      tool:', '3: "tool" must be text.'],
      ['rules:\n  - allow: { tool: a }\n    quorum: 2', '3: "quorum" belongs on an ask rule'],
      ['rules:\n  - ask: { tool: a }\n    approvers: [a, a]\n    quorum: 2', '4: a quorum of 2 needs'],
      ['rules:\n  - allow: { tool: a }\n    limit: { sum: args.n, per: 1d }', '3: a limit is'],
      ['rules:\n  - allow: { tool: a }\n    limit: { count: 1 }', '3: "per" is missing.'],
      ['rules:\n  - deny: { command: "a | b" }', '2: "a | b" must be one program'],
      ['rules:\n  - deny: { path: $HOME/a }', '2: the path "$HOME/a" is not expanded.'],
      ['rules:\n  - deny:\n      path: **/.env', 'needs quotes'],
      ['default: ask\nmode:\u00a0observe\nrules: []', '2: remove the no-break space.'],
      ['rules:\n  - deny: { tool: pay\u00a0 }', '2: "tool" must not be empty, nor start or end with a space.'],
      ['expires: soon', '1: "expires" must be a duration'],
      ['default: ask\ndefault: allow', '2: Map keys must be unique'],
      ['default: ask\n---\ndefault: allow', '2: a policy is one document.'],
      ['# nothing', '1: the policy is empty.'],
      ['just text', '1: the policy must be a mapping'],
      [`#${' '.repeat(1 << 20)}`, 'larger than the limit of 1 MiB'],
    ].map(([text, message]) => ({ text, message })),
  )('$message', async ({ text, message }) => {
    const error = await judging(fileOf(text)).catch((thrown) => thrown);
    expect(error.code).toBe('invalid_policy');
    expect(error.message).toContain(/^\d/.test(message) ? `p.yaml:${message}` : message);
  });

  test('in an object, the keys show the way', async () => {
    await expect(judging({ rules: [{ alow: { tool: 'a' } }] })).rejects.toThrow(
      'policy.rules[0].alow: unknown key "alow". Did you mean "allow"?',
    );
  });
});

test('a file means the same however it was saved', async () => {
  const clean = 'default: deny\nrules:\n  - allow:\n      when: |\n        args.n > 1\n        && args.n < 5\n';
  const document = { default: 'deny', rules: [{ allow: { when: 'args.n > 1\n&& args.n < 5\n' } }] };
  const { hash } = (await judging(document)).policy;
  const saved = [
    clean,
    `# mine\r${clean.replaceAll('\n', '\r')}`,
    `\ufeff${clean.replaceAll('\n', '\r\n')}`,
    `---\n# mine\n\n${clean}\n\ntests:\n  # - none yet\n`,
    JSON.stringify(document, null, '\t'),
  ];
  for (const text of saved) expect((await judging(fileOf(text))).policy.hash).toBe(hash);
});

test('extends takes files beside the file, and disable drops rules by name', async () => {
  const { call, read } = await judging(
    fileOf('extends: [team/base.yaml, coding]\ndisable: [credentials, no b]\ntools: { a: { risk: critical } }', {
      'team/base.yaml': 'extends: [more.yaml, read-only]\ndefault: allow\ntools: { a: { effects: [send] } }',
      'team/more.yaml': 'rules:\n  - deny: { effect: send }\n  - { name: no b, deny: { tool: b } }',
    }),
  );
  expect(call('a')).toMatchObject({ decision: 'deny', risk: 'critical', rule: 'rule 1 of more.yaml' });
  expect([call('b').decision, read('.env').decision]).toEqual(['allow', 'allow']);
});

describe('a live policy', () => {
  test('follows every file, and keeps the last good policy through a bad edit', async () => {
    const file = fileOf('extends: base.yaml', { 'base.yaml': 'default: allow' });
    const base = join(file, '../base.yaml');
    const errors: string[] = [];
    const live = await openPolicy(file, { protect: [], onError: (error) => errors.push(error.message) });
    const decide = async (fresh = true) => (await live.current({ fresh })).judge(CALL).decision;

    writeFileSync(base, 'default: deny');
    expect(await decide()).toBe('deny');
    writeFileSync(base, 'default: alow');
    expect([await decide(), await decide()]).toEqual(['deny', 'deny']);
    expect(errors).toEqual([expect.stringContaining('base.yaml:1: unknown default "alow"')]);
    rmSync(base);
    expect([await decide(), await decide()]).toEqual(['deny', 'deny']);
    expect(errors).toHaveLength(2);
    writeFileSync(base, 'default: ask');
    await expect.poll(() => decide(false), { timeout: 5000 }).toBe('ask');
  });

  test("is the read-only pack until the user's own file appears, and stays that file's once it has", async () => {
    const config = scratch();
    vi.stubEnv('XDG_CONFIG_HOME', config);
    onTestFinished(() => void vi.unstubAllEnvs());
    const live = await openPolicy(undefined, { protect: [], onError: () => {} });
    expect((await live.current()).hash).toBe((await judging('read-only')).policy.hash);
    writeFiles(config, { 'holdpoint/policy.yaml': 'default: deny' });
    expect((await live.current({ fresh: true })).judge(CALL).decision).toBe('deny');
    rmSync(join(config, 'holdpoint/policy.yaml'));
    expect((await live.current({ fresh: true })).judge(CALL).decision).toBe('deny');
  });
});

test('the published JSON Schema is current (vitest -u writes it)', async () => {
  await expect(`${JSON.stringify(policyJsonSchema(), null, 2)}\n`).toMatchFileSnapshot('../../schema/policy.json');
});
