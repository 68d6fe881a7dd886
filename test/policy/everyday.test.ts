import { symlinkSync } from 'node:fs';
import { homedir } from 'node:os';
import { join } from 'node:path';
import { describe, expect, test } from 'vitest';
import { judging, writeFiles } from '../support/policy.js';
import { scratch } from '../support/scratch.js';

// Every command here is only judged. None is run.

function project() {
  const files = [
    '.git/HEAD',
    'a.txt',
    'src/a.py',
    'bare/HEAD',
    '.venv/bin/pip',
    'node_modules/.bin/vitest',
    '@args',
    '+x',
  ];
  const workspace = writeFiles(scratch(), Object.fromEntries(files.map((name) => [name, ''])));
  const system = writeFiles(scratch(), { 'python3.12': '', rm: '' });
  symlinkSync(join(system, 'python3.12'), join(workspace, '.venv/bin/python'));
  symlinkSync(join(system, 'rm'), join(workspace, 'tidy'));
  return workspace;
}

const VERDICTS = {
  'allow allow allow': [
    'git branch -a --no-color --points-at HEAD; git tag --merged main; git submodule status',
    'git config --list --show-scope; git config user.name; git symbolic-ref --short HEAD',
    'git -c color.ui=never -c core.pager=cat log -c',
    'cd "$(git rev-parse --show-toplevel)" && git -C src status',
    "git ls-files '*.py' | xargs wc -l",
    "find . -name '*.py' -not -path '*/.env' | grep -v test | sort | xargs wc -l",
    "grep -rn x --include='*.py' .; rg x -g '*.{ts,js}' -g '!.env'; fd -e py",
    'FOO=bar TZ=Europe/Paris ls; export OUT=build/out; TMP=/tmp/x; cat $TMP',
    'ls .env; ls -la .env*; stat .env; du -h id_rsa; ls -d .*',
    'go version; go env GOPATH; make --version; cargo --version; docker --version; dotnet --version',
    'git diff $(git merge-base HEAD main); git log --oneline "$(git merge-base HEAD origin/main)..HEAD"',
    'BASE=$(git rev-parse HEAD~2); git diff --stat $BASE -- src; git show $(git rev-parse --short HEAD)',
    'rtk git status; rtk rg -n x src; rtk read a.txt; git hash-object a.txt; bun --version',
    'java -version 2>&1; echo $(($(nproc) + 1))',
    'git config get --global user.name; git config list --show-origin; rustc -V',
    'git show --stat $(git log -1 --format=%H); git diff $(git log -n 1 --pretty=format:%h -- src/a.ts)',
    'git show $(git rev-list -n 1 HEAD); git diff $(git rev-list --max-parents=0 HEAD) -- src',
    'kubectl version --client; kubectl version --client -o json; helm version; helm version --short',
    'terraform version; tofu version -json; terraform --version; terraform -v',
    'git diff origin/$(git branch --show-current); git log "main...$(git rev-parse --abbrev-ref HEAD)"; php -v',
    'B=$(git branch --show-current); git log --oneline origin/$B..HEAD',
    "whereis -b python3.12 g++; tree -L2 -aI 'dist|.git' -dL 3; nm -n a.txt; strings -n 8 a.txt; netstat -an",
    'lsof -ti:3000; lsof -i TCP@127.0.0.1:80; lsof -i ":$PORT"; lsof src/@types; ss -t dst 10.0.0.1',
    'date +%s -d yesterday; date -f a.txt +%s; base64 -w 0 -i a.txt; npm ls --omit dev; unzip -l a.zip',
    'head a.txt -n 5; head a.txt -n "$N"; cut a.txt -d / -f 1; sort a.txt -t . -k 2; uniq -c a.txt; git stash show -p',
    "sed -n '/a/{:x;n;p;bx}' a.txt; sed -l 40 -n l a.txt; awk --assign=a=1 -v b=2 1 a.txt",
    'find . -exec date -r {} +%s \\;',
    'rustc --version; npm ls --depth=0; pip list; ss -tlnp',
  ],
  'ask allow allow': [
    'sed -i s/a/b/ src/*.py; git -C src diff',
    'ln -s a.txt b.txt',
    'uniq a.txt -c',
    "sed -i s/a/b/ web/a.ts webpack.config.js 'src/[id]/view.ts'; sed -i -e s/a/b/ -e /x/d a.txt",
    'find src -type f -exec sed -i s/a/b/ {} +',
    'touch a -d yesterday; truncate a -s 0; cp a.txt -t src; cp a.txt -t src -v; find . -type f -name a.txt -exec chmod +x {} \\;',
    'git checkout -b x',
    'git switch -qc x',
    'git branch x',
    'git reset HEAD a.txt',
    'git add -p a.txt',
  ],
  'ask ask allow': [
    '.venv/bin/python -m pytest',
    'make -j$(nproc); make -j "$(nproc)" all; make --jobs=`getconf _NPROCESSORS_ONLN`; cargo build -j $(nproc)',
    'coverage run -m pytest && coverage report',
    'python gen.py --out /tmp/a.json --route /api/a --db postgres:///app; node gen.js -o ./dist --report=.cache/a',
    'uv run --no-sync --python 3.12 pytest',
    'npm run lint --quiet; npm test --watch=false; jest --coverageDirectory=.cache/cov',
    'pytest --cov-report=xml:out/cov.xml --cov-report term-missing:skip-covered --base-url=http://localhost:3000 a.py::b',
    'mise run test:ci -- -v; mise exec -- go test ./...; rtk cargo test',
    'pnpm api:generate; pnpm exec tsc --noEmit; pnpm run e2e --headed',
    "bun scripts/a.ts --with-docker; bun run a.ts --dry-run; bun -e 'console.log(1)'; bun test --filter x",
    'cat a.json | python -m json.tool',
    'pnpm typecheck && yarn vitest run && npx vitest run',
    'NODE_OPTIONS=--max-old-space-size=4096 npm test',
    'RUST_LOG=app=debug cargo test && cargo tree',
    'CGO_ENABLED=0 go build ./... && go run ./cmd/app && gofmt -l .',
  ],
  'ask ask ask': [
    'git config get --file ~/.aws/credentials default.key',
    'git config unset core.hooksPath',
    'git config core.fsmonitor --get',
    'git config core.fsmonitor ./x --list',
    'git -c core.fsmonitor=x status',
    'git -ccore.pager=x log',
    'git -C bare status',
    'cd bare/objects && git log',
    'echo ref: x > src/HEAD; git -C src status',
    'cp -r .git copy; git -C copy log',
    'ls ~/.ssh',
    'cat $(ls .env)',
    'git checkout -b x origin/x',
    'git checkout -fb x',
    'git switch -C x',
    'git reset HEAD~1',
    'git rebase -x ./a main',
    'git diff $(git rev-parse --output=x)',
    'git diff $(git rev-parse .env)',
    'git diff $(git describe --tags)',
    'git diff $(git log -1 --format=%s)',
    'git diff $(git log -1 --format=%H --name-only)',
    'git diff $(git log --since --format=%H)',
    'git diff $(git log -- a --format=%H)',
    'git diff $(git branch --show-current)',
    'git log $(git branch --show-current)..HEAD',
    'git diff origin/$(git branch)',
    'git diff origin/$(git branch --show-current; cat a.txt)',
    'git show origin/$(git branch --show-current):.env',
    'cat origin/$(git branch --show-current)',
    'git diff $(git rev-list --objects HEAD)',
    'git diff $(git rev-list -1 --format=%s HEAD)',
    'terraform version -chdir=x apply',
    'kubectl version',
    'kubectl version --client=false',
    'kubectl version --client --profile=cpu --profile-output=/srv/x',
    'helm version --kubeconfig x',
    'helm install version',
    'git log $(git describe --tags --abbrev=0)..HEAD',
    'pip list --outdated',
    'dotnet build',
    `echo '{"sdk":{"paths":["."]}}' > global.json; cd src; dotnet --version`,
    'cp a.txt global.json; dotnet --version',
    'ln -s a.txt global.json; dotnet --version',
    'mv src lib; cd lib; dotnet --version',
    'git diff $(git merge-base a b)--output=x',
    'git diff $(git merge-base a b) .env',
    'git show $(git merge-base a b):.env',
    'git diff -S $(git merge-base a b) -S --output=x',
    'rm $(git rev-parse HEAD)',
    'pytest --cov-report=xml:../x',
    'pytest --cov-report html:/tmp/x',
    'pytest --cov-report=xml:.git/hooks/pre-commit',
    'pytest -o cache_dir=../x',
    'pytest --db=sqlite:///../x.db',
    'python gen.py --out=sqlite:////srv/x.db',
    'node gen.js -o ~/.zshrc',
    'python setup.py sdist --dist-dir /srv/d',
    'node gen.js --destination=/srv/d',
    './gradlew build --project-cache-dir /srv/c',
    './gradlew test -PbuildDir=/srv/b',
    'arch -arm64 rm -rf /srv/d',
    "whereis 'x;touch y'",
    "whereis '$(touch y)'",
    'whereis "$X"',
    'tree -Lo 1 /srv/x',
    'tree -L1o /srv/x',
    'tree -Po x /srv/x',
    'tree -oa /srv/x',
    'tree -IR x -L 1',
    "sed -l 'w /x' p",
    "sed 'w /x' -e p",
    "sed -i p 'w /x' a.txt",
    'sed -i s/a/b/ w/x',
    'sed -i .yml -e p .gitlab-ci',
    "sed -e ':a;i\\' -e 'w /x' a.txt",
    'awk --assign \'BEGIN{system("x")}\' 1',
    'awk --field-separator \'BEGIN{system("x")}\' 1',
    "find . -exec echo ';x' -delete -name \\;",
    'find . -exec echo {} +x -delete -name \\;',
    'find . -exec echo {} x + -delete -name \\;',
    'nm -n --plugin=./x.so a.txt',
    'nm -e --plugin=./x.so a.txt',
    'nm ?args',
    'base64 -iw -o /srv/x',
    'base64 -i -- -o /srv/x',
    'pip list -f --format --log=/srv/x',
    'pip list -f -- --log=/srv/x',
    'npm ls --format --logs-dir=/srv/x',
    'pip freeze -r .env',
    'unzip -l -- -l a.zip',
    'unzip -l -d /srv/x a.zip',
    'date +x +10:30',
    'date -f +%Y +x +2020',
    'date -f -d%Y +x -d2020',
    'touch a -r /srv/x',
    'truncate -s 0 a -r /srv/x',
    'mkdir a -m /srv/x',
    'cp a.txt -t . /srv',
    'ln -s a.txt -t . /srv',
    'head a.txt -n .env',
    'mktemp a.XXX /srv/b.XXX',
    'lsof -i@secret.example.com',
    'lsof -i TCP@secret.example.com:1',
    'ss dst secret.example.com',
    'netstat -s -z',
    'git stash -p show',
    'git stash -p list',
    "sed -i p 's[a[b[w /x' a.txt",
    'sed -l "$X" p',
    "sed -i '' -e p a.txt -e /bin/sh",
    'mkdir -p .husky/a; sed -i p w.husky/pre-commit',
    'mktemp ../a.XXX -p src',
    'lsof -i "$X"',
    'less ?x',
    'python train.py --save_path=/srv/m',
    './gen.sh -logFile /srv/x.log',
    'node gen.js --output-directory /srv/d',
    'node gen.js --out-folder /srv/d',
    'node gen.js --outfolder /srv/d',
    'node gen.js --outputdirectory=/srv/d',
    'pytest --htmlcov=.git/hooks',
    'jest --reporterFile=.git/hooks/pre-commit',
    './gen.sh --output-dir .git/hooks',
    'jest --coverageDirectory=.git/hooks',
    'pytest --html .github/workflows/a.yml',
    'uv run --python /tmp/x pytest',
    'pytest --html=~/x.html',
    'jest --reporters=a,../x',
    'mocha -O../x',
    'npm test -- --outputFile=../x',
    'pnpm run test --reporter=json:file:///tmp/x',
    'pnpm deploy',
    'bun /tmp/x.ts',
    'rtk init -g',
    'rtk test ./x',
    'rtk grep KEY ~',
    'cargo clean',
    'git symbolic-ref HEAD refs/heads/x',
    'git submodule foreach ls',
    'git blame --ignore-revs-file=.env a.txt',
    'git ls-files .env | xargs cat',
    "grep -r '' --include=.env .",
    "rg -uu '' -g '*.{pem,txt}'",
    'find . -iname .ENV -exec cat {} +',
    'find . -name a -o -name .env | xargs cat',
    'find . | grep env | xargs cat',
    'ln -s ~/.ssh keys',
    'cat /dev/sda',
    'strings @a.txt',
    'fd -x rm',
    'go env -w GOFLAGS=-toolexec=x',
    'UNHEARD_OF=/tmp/x ls',
    'X=/tmp/x; export X',
    'export X=1; X=../x',
    "env X=1 bash -c 'X=/tmp/x; ls'",
    'Npm_Config_Script_Shell=x npm test',
    'echo x > .cargo/config.toml',
    'echo x > .venv/bin/ls',
    '.venv/bin/pip install x',
    'python -m unittest discover -s /tmp/x',
    'coverage run /tmp/x.py',
    'go run example.com/x@latest',
    'npm install x',
    'cargo install x',
    'rm -rf /usr/lib/x',
    'chown -R ada ~',
  ],
  'deny deny deny': [
    './tidy -rf ~',
    'rm -rf ~/.[!.]*',
    'rm -rf /usr/lib',
    'rm -rf /home/grace',
    'chmod -R 777 /',
    'find ~ -type f -exec shred {} +',
    'diskutil eraseDisk APFS x disk0',
    'git submodule foreach rm -rf /',
    'git clone x ~/.config/holdpoint',
    'prettier --write .claude/settings.json',
  ],
};

test.each(Object.entries(VERDICTS))('under read-only, coding and coding-trusted: %s', async (expected, commands) => {
  const workspace = project();
  const packs = await Promise.all(
    ['read-only', 'coding', 'coding-trusted'].map((pack) => judging(pack, { workspace })),
  );
  for (const command of commands) {
    expect.soft(packs.map(({ shell }) => shell(command).decision).join(' '), command).toBe(expected);
  }
});

test.each([
  ['git push $X', 'ask'],
  ['git push origin "$BRANCH"', 'ask'],
  ['git push origin "+$BRANCH"', 'deny'],
  ['git push --mirror', 'deny'],
  ['git submodule foreach git push -f', 'deny'],
  ['git push origin main', 'allow'],
])('where force-pushing is denied, %s gets %s', async (command, decision) => {
  const { shell } = await judging({ default: 'allow', rules: [{ deny: { command: 'git push --force' } }] });
  expect(shell(command).decision).toBe(decision);
});

test('no similar grant covers a whole interpreter, wherever it is kept', async () => {
  const { shell } = await judging('coding', { workspace: project() });
  for (const command of ['.venv/bin/python -c 1', '/opt/tools/deno eval 1', 'python -m coverage run -m timeit 1']) {
    expect(shell(command), command).toSatisfy(({ decision, similar }) => decision === 'ask' && similar === undefined);
  }
  const keys = (command: string) => shell(command).similar?.map(({ key }) => key);
  expect(keys('.venv/bin/python a.py')).toEqual(keys('.venv/bin/python a.py --fast'));
  expect(keys('.venv/bin/python a.py')).not.toEqual(keys('.venv/bin/python b.py'));
});

describe('file tools', () => {
  test.each([
    'file://localhost/etc/x',
    'file:///etc/%78',
    'file://elsewhere/x',
    's3://bucket/x',
    '$HOME/.vimrc',
    '~root/x',
    ' /etc/x',
    'src/*',
  ])('a write to %j is not taken for one in the workspace', async (path) => {
    expect((await judging('coding')).write(path).decision).toBe('ask');
  });

  test('odd names that are only names are written', async () => {
    const { write } = await judging('coding');
    for (const path of ['routes/$id.tsx', 'app/[id]/a b.ts', '~$a.docx']) expect(write(path).decision).toBe('allow');
  });

  test('a read does not get round the rules by way of a URL or /proc', async () => {
    const { read } = await judging('read-only');
    for (const path of [`FILE://${homedir()}/%2eaws/config`, `/proc/self/root${homedir()}/.kube/config`, '.env '])
      expect(read(path).decision, path).toBe('ask');
    expect(read('/proc/self/status').decision).toBe('allow');
  });
});

test('a link made since the last verdict counts in the next', async () => {
  const { read, workspace } = await judging({ default: 'allow', rules: [{ deny: { path: 'conf/secrets' } }] });
  expect(read('real/secrets/a').decision).toBe('allow');
  symlinkSync('real', join(workspace, 'conf'));
  expect(read('real/secrets/a').decision).toBe('deny');
});

test('a command that comes to too much asks, and says so', async () => {
  const { shell } = await judging('coding');
  const many = (count: number, word: (n: number) => string) =>
    Array.from({ length: count }, (_, n) => word(n)).join(' ');
  for (const command of [
    `rm ${many(30_000, (n) => `f${n}`)}`,
    `touch ${'{a,b}{a,b}{a,b}{a,b}{a,b}{a,b}{a,b}{a,b} '.repeat(2000)}`,
    many(20_000, (n) => `a${n}=1`),
    `ls ${'/*x '.repeat(9000)}`,
  ]) {
    expect(shell(command)).toMatchObject({ decision: 'ask', reason: expect.stringContaining('too many') });
  }
});

test.each([
  ['cargo clean', 'cargo clean -p app --release'],
  ['cargo test', 'cargo -q test -p app --no-fail-fast -- --nocapture'],
  ['go clean', 'go clean -testcache'],
  ['git fetch', 'git fetch --no-tags --prune origin'],
  ['git pull', 'git pull --no-rebase --autostash'],
  ['git push', 'git push --follow-tags --atomic origin a'],
  ['git stash', 'git stash push --keep-index -m "work"'],
  ['git rebase', 'git rebase --autosquash $(git merge-base HEAD main)'],
  ['git cherry-pick', 'git cherry-pick -x a'],
  ['git commit', 'git commit -S --trailer "a: b" -m x'],
  ['git clone', 'git clone --single-branch --filter=blob:none https://example.com/a.git a'],
  ['npm audit', 'npm audit --omit=dev --json'],
  ['make', 'make -f Makefile.ci --no-print-directory test'],
  ['gh api', 'gh api repos/a/b/issues --paginate -q .a'],
  ['curl', 'curl -s -o /dev/null -w "%{http_code}" example.com'],
  ['ssh', 'ssh -o BatchMode=yes host uptime'],
])('a rule that allows "%s" allows its everyday flags: %s', async (allowed, command) => {
  const { shell } = await judging({ extends: ['read-only'], rules: [{ allow: { command: allowed } }] });
  expect(shell(command)).toMatchObject({ decision: 'allow' });
});

test('a tool that reads over the network is held for the network', async () => {
  const { call } = await judging('coding');
  expect(call('web_search', { query: 'a' }, { effects: ['read', 'network'] }).reason).toContain('"network"');
});

test('a grant for reading from the GitHub API covers no change, and no other host', async () => {
  const { shell } = await judging('coding');
  expect(shell('gh api repos/a/b --paginate').similar).toEqual([expect.anything()]);
  expect(shell('gh api repos/a/b --paginate').similar).toEqual(shell('gh api user -q .login').similar);
  for (const rest of ['x -X DELETE', 'x -f a=b', 'graphql -F query=@q', 'https://example.com/x', '"$URL"'])
    expect(shell(`gh api ${rest}`).similar, rest).toBeUndefined();
});
