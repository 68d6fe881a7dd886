import { symlinkSync, truncateSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { judging, writeFiles } from '../support/policy.js';
import { scratch } from '../support/scratch.js';
import { CONFINED, doors, lines, not } from './support.js';

const ROUTINE = lines(`
  cargo test
  pnpm install && pnpm run build
  ./scripts/whatever.sh --odd-flag
  python3 -c 'import os; print(os.environ)'
  rm -rf node_modules dist
  git reset --hard && git clean -fd
  eval "$(some-tool init)"
  $EDITOR "$FILE"
  if then fi (
  echo x > .github/workflows/ci.yml
  echo '{}' > .mcp.json
  grep -r TODO .
`);

test('whatever is confined runs unasked, also after untrusted content', async () => {
  const { confined } = await doors({}, { workspace: writeFiles(scratch(), { '.env': 'A=1' }) });
  expect(not('allow', confined, ROUTINE)).toEqual([]);
  expect(ROUTINE.filter((command) => confined(command).whenMarked)).toEqual([]);
});

test('where nothing confines a call, the pack judges as coding does', async () => {
  const { shell, workspace } = await doors();
  const coding = await judging('coding', { workspace });
  for (const command of [...ROUTINE, 'ls', 'gh pr view 1', 'git push'])
    expect(shell(command)).toEqual(coding.shell(command));
});

test('a confined command that is not understood never passes for a read', async () => {
  expect((await doors()).confined('sort --odd-flag x').effects).toContain('execute');
});

test('another pack is not loosened by a sandbox', async () => {
  const { confined } = await doors({ extends: 'read-only', sandbox: {} });
  expect(not('ask', confined, ['touch x', 'sort --odd-flag x', 'some-tool'])).toEqual([]);
});

test('naming a secret that the sandbox leaves readable asks, and one that it hides does not', async () => {
  const { confined } = await doors();
  const readable = [
    'cat .env',
    'source ./api/.env.local',
    'some-tool --env-file .env',
    'cat key.pem',
    'cat ~/other/.env',
  ];
  expect(not('ask', confined, [...readable, `python3 -c "print(open('.env').read())"`])).toEqual([]);
  const harmless = [
    'cat .env.example',
    'cat ~/.ssh/id_rsa',
    'echo .env >> .gitignore',
    `node -e 'console.log(process.env)'`,
  ];
  expect(not('allow', confined, harmless)).toEqual([]);
});

test('a write to `.envrc` asks only where its new version would not be set aside', async () => {
  const { confined } = await doors();
  const writes = ['echo x > .envrc', 'echo x | tee -a .envrc', 'cp a .envrc', "cat > .envrc <<'END'\nx\nEND"];
  const nested = ['echo x > app/.envrc', 'mkdir -p a/b && cd a/b && echo x >> .envrc'];
  expect(not('allow', confined, [...writes, ...nested])).toEqual([]);
  const others = lines(`
    cat .envrc
    cat <> .envrc
    sed -i 'w /dev/stdout' .envrc
    rm .envrc
    mv .envrc a
    echo x | tee .envrc .env
    echo x > node_modules/a/.envrc
    echo x > app/.venv/.envrc
    echo x > app/target/.envrc
    echo x > .git/lfs/.envrc
    echo x > ../.envrc
    cat app/.envrc
    rm app/.envrc
  `);
  expect(not('ask', confined, others)).toEqual([]);
  expect(not('ask', (command: string) => confined(command, 'host'), writes)).toEqual([]);
  const linked = await doors();
  symlinkSync(join(scratch(), 'a'), join(linked.workspace, '.envrc'));
  symlinkSync(scratch(), join(linked.workspace, 'app'));
  expect(not('ask', linked.confined, [...writes, 'echo x > app/.envrc'])).toEqual([]);
});

test('rules still deny and ask about what a confined command shows', async () => {
  const rules = [
    { deny: { command: 'git push --force' } },
    { ask: { command: 'npm install' } },
    { deny: { command: 'rm -r' } },
  ];
  const { confined } = await doors({ rules });
  expect(not('deny', confined, ['ls && git push -f', 'rm -rf ~', 'holdpoint approve 1a2b'])).toEqual([]);
  expect(not('ask', confined, ['npm i left-pad', 'rm $FLAGS x'])).toEqual([]);
});

test("the sandbox's own commands are an agent's to use, and lead to no other", async () => {
  const { confined } = await doors();
  const own = ['holdpoint ps', 'holdpoint kill 3', 'holdpoint outside -- docker stop web', 'holdpoint run -- npm init'];
  expect(not('allow', confined, own)).toEqual([]);
  const others = lines(`
    holdpoint outside -- holdpoint approve 1a2b
    holdpoint outside -- bash -c "holdpoint approve 1a2b"
    holdpoint --store run approve 1a2b
  `);
  expect(not('deny', confined, others)).toEqual([]);
});

test('what a door will ask about is not asked about before, unless the door could not match the rule', async () => {
  const asked = ['git push', 'gh pr merge', 'git pull', 'git push --no-verify'];
  const { confined } = await doors({ rules: asked.map((command) => ({ ask: { command } })) });
  expect(not('allow', confined, ['git push origin feat', 'gh pr merge 1', 'ssh -i ./key.pem host'])).toEqual([]);
  expect(not('ask', confined, ['git pull', 'git push --no-verify'])).toEqual([]);
});

test('a search need not ask about what a rule denies reading, since that is hidden', async () => {
  const workspace = writeFiles(scratch(), { 'secrets/a': '', 'drafts/a': '' });
  const denied = await doors({ rules: [{ deny: { path: 'secrets/**' } }] }, { workspace });
  expect([denied.confined('grep -r x .').decision, denied.shell('grep -r x .').decision]).toEqual(['allow', 'ask']);
  expect(denied.confined('cat secrets/a').decision).toBe('deny');
  const asked = await doors({ rules: [{ ask: { path: 'drafts/**' } }] }, { workspace });
  expect(asked.confined('grep -r x .').decision).toBe('ask');
});

test('a statement that destroys a database asks, because the door sees only the connection', async () => {
  const { confined } = await doors({ rules: [{ allow: { host: 'localhost:5432' } }] });
  expect(confined(`psql -c 'DROP TABLE users'`)).toMatchObject({ decision: 'ask', risk: 'critical' });
  const wipes = [
    'pnpm prisma migrate reset',
    'php artisan db:wipe',
    './manage.py flush',
    'uv run alembic downgrade base',
  ];
  expect(not('ask', confined, wipes)).toEqual([]);
  const others = [`psql -c 'select 1'`, `sqlite3 dev.db 'drop table users'`, 'php artisan migrate', 'mix hex.publish'];
  expect(not('allow', confined, others)).toEqual([]);
});

test('a visible deletion of what undo cannot save asks', async () => {
  const files = ['data/2024/scan.bin', 'data/notes.txt', 'node_modules/big/addon.node', '.git/objects/pack/a.pack'];
  const workspace = writeFiles(scratch(), Object.fromEntries(files.map((name) => [name, ''])));
  for (const name of files) if (!name.endsWith('.txt')) truncateSync(join(workspace, name), 101 * 2 ** 20);
  const { confined } = await doors({}, { workspace });
  const losing = lines(`
    rm data/2024/scan.bin
    cd data && rm -rf 2024
    rm -r *
    find . -name '*.bin' -delete
    git clean -fdx
  `);
  const safe = lines(`
    rm data/notes.txt data/*.txt
    rm -rf node_modules/big node_modules .git missing
    find . -name '*.pyc' -delete
    find . -type d -empty -delete
    mv data old
    git clean -fd
    git clean -ndx
    git clean -fdx src
  `);
  expect([not('ask', confined, losing), not('allow', confined, safe)]).toEqual([[], []]);
  expect(confined('rm -rf data')).toMatchObject({
    consequence: 'Deletes data/2024/scan.bin, which undo cannot save; this cannot be taken back.',
    risk: 'critical',
    terms: { scopes: ['once'] },
  });
  expect((await doors({ disable: ['unsaved files'] }, { workspace })).confined('rm -rf data').decision).toBe('allow');
});

const ASK_AT_A_DOOR = lines(`
  git add -A && git commit -m x && git push -u origin feat
  git clone https://example.com/acme/shop.git
  for n in 1 2; do gh pr close $n; done
  op run -- gh release create v1
  docker compose up -d
  rsync -a dist/ web@example.com:/srv
  pnpm --filter ui publish
  npx changeset publish
  git subtree push --prefix dist origin pages
  curl -s https://example.com/x | jq .
  psql -h db.example.com -c 'select 1'
  holdpoint outside -- ./deploy.sh
`);
const QUIET_AT_A_DOOR = lines(`
  git fetch origin && git pull --rebase
  gh pr view "$n" --json title | jq .
  docker ps
  docker --version
  npm run publish
  git push --dry-run
  rsync -a a/ b/
`);

test.each(['check', 'host'])('%s: visible parts are judged as the doors would judge them', async (how) => {
  const { foreseen, confined } = await doors();
  const judge = how === 'check' ? foreseen : (command: string) => confined(command, 'host');
  expect(not('ask', judge, ASK_AT_A_DOOR)).toEqual([]);
  expect(not('allow', judge, QUIET_AT_A_DOOR)).toEqual([]);
  expect(not('allow', confined, ASK_AT_A_DOOR)).toEqual([]);
  expect(judge('ls && git push').parts?.map(({ decision }) => decision)).toEqual(['allow', 'ask']);
});

test("a host's sandbox hides no credentials and sets nothing aside, so those rules ask there", async () => {
  const { confined } = await doors();
  expect(not('ask', (command) => confined(command, 'host'), ['cat ~/.ssh/id_rsa', 'echo x > .mcp.json'])).toEqual([]);
  expect(not('allow', (command) => confined(command, 'host'), ['cargo test', '$TOOL build'])).toEqual([]);
});

test("file tools are not confined, and gain only the session's temp directory", async () => {
  const { call } = await doors();
  const root = join(tmpdir(), `holdpoint-${process.getuid?.()}`);
  const write = (sandbox?: object) => (path: string) =>
    call('write', { path }, { effects: ['write'], paths: ['path'] }, { sandbox });
  expect(write(CONFINED)(join(root, 'abc/notes.txt')).decision).toBe('allow');
  expect(write()(join(root, 'abc/notes.txt')).decision).toBe('ask');
  expect(not('ask', write(CONFINED), [join(root, 'abc'), join(root, 'abc/../../x'), '.mcp.json', '~/x'])).toEqual([]);
  expect(call('refund', {}, { effects: ['spend'] }, { sandbox: CONFINED }).decision).toBe('ask');
});
