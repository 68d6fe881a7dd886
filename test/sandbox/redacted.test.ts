import { spawnSync } from 'node:child_process';
import { readFileSync } from 'node:fs';
import { expect, onTestFinished, test, vi } from 'vitest';
import { redactedSettings } from '../../src/sandbox/redacted.js';
import { writeFiles } from '../support/policy.js';
import { scratch } from '../support/scratch.js';

const SECRET = 'standin5f2c91';

function copyOf(name: string, text: string): string {
  const home = writeFiles(scratch(), { [name]: text.replaceAll('§', SECRET) });
  vi.stubEnv('HOME', home).stubEnv('ZDOTDIR', '').stubEnv('XDG_CONFIG_HOME', '').stubEnv('CARGO_HOME', '');
  onTestFinished(() => void vi.unstubAllEnvs());
  const copy = readFileSync(redactedSettings(scratch(), {})[0]?.source ?? '', 'utf8');
  expect(copy).not.toContain(SECRET);
  return copy;
}

test.each([
  'if true; then export A_TOKEN=§\n  echo kept\nfi',
  'if false; then A_TOKEN=§\n  echo wrong\nelse B_TOKEN=§; echo kept; fi',
  'f() { local A_TOKEN=§\n  echo kept\n}; f',
  'if true; then # was A_TOKEN=§\n  echo kept\nfi',
  'case a in\n# A_TOKEN=§\nA_TOKEN=§) ;;\na) A_TOKEN="a\n§"; echo kept;; esac',
  'for a in A_TOKEN=§; do\n  echo kept\ndone',
  'if [[ $A == A_TOKEN=§ ]] || true; then\n  echo kept\nfi',
  'export A=ke A_TOKEN=§ B=pt; echo $A$B',
  'export A_TOKEN=§ B_TOKEN=§; echo kept',
  'export A=1 "A_TOKEN=§"; echo kept',
  'A_TOKEN=(\n§\n); echo kept',
  'A_TOKEN=(§); B_TOKEN=( "§" ); A=(kept); echo $A',
  "A_TOKEN=$(cat <<'END'\n§\nEND\n); echo kept",
  '{ A_TOKEN=$(cat) true <<END; echo kept\n§\nEND\n}',
  '{ true <<-END | true\n\tA_TOKEN=§\n\tEND\necho kept; }',
  '{ true; } <<END\nA_TOKEN=§\nEND\necho kept',
  'f() { echo § | A_TOKEN=§ docker login --password-stdin\n}; echo kept',
  'export A_TOKEN+=§; A+=ke; A+=pt; echo $A',
  'p=§; A_TOKEN=$p\necho kept',
  'true -c http.extraHeader=§; echo kept',
  'A=é😀; A_TOKEN=$(echo kept); B_TOKEN=§; echo $A_TOKEN',
])('the copy of a start-up file loses its secret and still runs: %j', (text) => {
  const copy = copyOf('.bashrc', text);
  const { stdout, stderr } = spawnSync('bash', ['--norc', '-c', copy], { encoding: 'utf8', env: {} });
  expect(stdout + stderr).toBe('kept\n');
});

test.each([
  ['.zshrc', 'for a (b c) echo $a\nexport A_TOKEN="a\n§"\nB_TOKEN=(\n§\n)\necho kept'],
  ['.zshrc', 'for a (b c) echo kept\nA_TOKEN=$(cat <<END\na)\n§\nEND\n)'],
  ['.bashrc', 'echo kept\nA_TOKEN="a\n§'],
  ['.bashrc', `${'{ '.repeat(5000)}\nA_TOKEN=§\necho kept`],
  ['.config/fish/config.fish', "if true\n  set -x A_TOKEN 'a\n§'\nend\necho kept"],
])('so does a %s that does not parse (%#)', (name, text) => expect(copyOf(name, text)).toContain('echo kept'));

test.each([
  ['.yarnrc.yml', '# npmAuthIdent: "me:§"', '  # npmAlwaysAuth: true'],
  ['.yarnrc', '# "//packages.test/:_authToken" "§"', '# yarn lockfile v1'],
  ['.curlrc', '# user me:§', 'retry = 3'],
  ['.curlrc', '-x me:§@proxy.test:3128', 'referer = https://site.test/@me'],
  ['.gitconfig', '# user me:§', '[includeIf "hasconfig:remote.*.url:git@host.test:team/**"]'],
  ['.cargo/config.toml', 'API_TOKEN = { value = "§", force = true }', 'CC = { value = "clang", force = true }'],
  ['.config/uv/uv.toml', 'http-proxy = "me:§@proxy.test:3128"', 'url = "ssh://git@host.test:22/a"'],
])('the copy of %s loses %j, and keeps the next line', (name, secret, plain) =>
  expect(copyOf(name, `${secret}\n${plain}\n`)).toBe(`\n${plain}\n`),
);

test('the copy of a file that is too large to search is empty', () =>
  expect(copyOf('.bashrc', `A_TOKEN=§${'\n'.repeat(16 << 20)}`)).toBe(''));

test('a copy follows its file, and the variables that the channels name', () => {
  const home = writeFiles(scratch(), { '.bashrc': 'A=one\nB=two\n' });
  vi.stubEnv('HOME', home).stubEnv('HOLDPOINT_CHANNELS', `${home}/channels.yaml`);
  onTestFinished(() => void vi.unstubAllEnvs());
  const copy = () => readFileSync(redactedSettings(scratch(), {})[0]?.source ?? '', 'utf8');
  expect([copy(), copy()]).toEqual(['A=one\nB=two\n', 'A=one\nB=two\n']);
  writeFiles(home, { '.bashrc': 'A=six\nB=two\n' });
  expect(copy()).toBe('A=six\nB=two\n');
  writeFiles(home, { 'channels.yaml': 'ntfy: { topic: $B }\n' });
  expect(copy()).toBe('A=six\n:\n');
});

test.each([
  ['.gemrc', ':sources:\n- https://me:§@gems.example/\n', '- https://gems.example/'],
  ['.condarc', 'channels:\n  - https://me:§@conda.example/main\n', '- https://conda.example/main'],
  ['.condarc', 'channels:\n  - https://conda.example/t/ab-§/main\n  - kept\n', '- kept'],
  ['.hgrc', '[auth]\nwork.prefix = hg.example\nwork.password = §\n', 'work.prefix = hg.example'],
  [
    '.nuget/NuGet/NuGet.Config',
    `<configuration><apikeys /><packageSources><add key="w" value="https://me:§@feed.example/" /></packageSources><packageSourceCredentials>\r
<w><add key="ClearTextPassword"\r\n value="§" /></w></packageSourceCredentials><apikeys><add key="w" value="§" /></apikeys>
<config><add key="http_proxy.password" value="§" /></config></configuration>`,
    '<apikeys /><packageSources><add key="w" value="https://feed.example/" /></packageSources>\n<config></config></configuration>',
  ],
])('the copy of %s loses its logins and keeps the rest', (name, text, kept) => {
  expect(copyOf(name, text)).toContain(kept);
});
