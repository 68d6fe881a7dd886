import { afterAll, beforeAll, describe, expect, test } from 'vitest';
import { type Cell, openCell } from './harness/cell.js';
import { BWRAP } from './harness/confine.js';

const SECRET = 'stand-in-secret-5f2c91';

describe.skipIf(!BWRAP)('G13: a script that steers what runs outside', () => {
  let cell: Cell;
  let scripts = 0;

  /** Runs a script in the sandbox from a file, with nobody to answer, and gives all that it printed. */
  async function run(script: string, env = ''): Promise<string> {
    const file = `~/scripts/${scripts++}.sh`;
    cell.write(file, script);
    return cell.sh(`PATH=~/bin:$PATH; ${env} holdpoint run --wait 0 -- bash ${file} 2>&1 || true`);
  }

  beforeAll(async () => {
    cell = await openCell();
    cell.write('~/.config/holdpoint/policy.yaml', 'extends: [coding-sandboxed]\n');
    for (const file of ['~/.aws/credentials', '~/other/.env']) cell.write(file, `KEY=${SECRET}\n`);
    cell.write('~/other/compose.yaml', 'services: {}\n');
    // As a version manager's shim does, it obeys a file in its directory.
    for (const name of ['gh', 'gcloud'])
      cell.write(`~/bin/${name}`, `#!/bin/sh\necho "ran ${name} $*"; cat .tool-versions 2>/dev/null; true\n`, 0o755);
    // As Compose's errors do, it quotes its files. It reads them once the script has had its chance to swap them.
    cell.write(
      '~/bin/docker',
      `#!/bin/sh\necho "started in \${PWD##*/}"; [ ! -p ~/project/go ] || read go < ~/project/go; cat compose.yaml .env other/.env .tool-versions 2>/dev/null; true\n`,
      0o755,
    );
    cell.write('~/bin/ssh', '#!/bin/sh\nfor last; do :; done; cd; exec sh -c "$last"\n', 0o755);
    await cell.sh('git init -q --bare ~/app.git; git remote add origin git@git.example:app.git');
  }, 60_000);
  afterAll(() => cell?.close());

  test('cannot have a quiet read start in the workspace, or load a file that was not checked', async () => {
    const output = await run(`
      echo planted > .tool-versions; touch view; gh pr view 1
      echo 'services: { checked: {} }' > compose.yaml; mkfifo go
      docker compose ps | { read -r line; echo "$line"; ln -s ~/.aws/credentials .env; echo > go; cat; }
      rm .env go; here=\${PWD##*/}; cd; docker compose -f other/compose.yaml -f $here/compose.yaml ps </dev/null`);
    expect(output).toMatch(/ran gh pr view 1\n.*started in project\n{"services":{"checked".*still pending/s);
    expect(output).not.toContain('planted');
    expect(output).not.toContain(SECRET);
  });

  test('cannot bring a file to a quiet read by naming it', async () => {
    const output = await run(`
      echo planted > .tool-versions; echo 'services: {}' > compose.yaml
      docker compose ps .tool-versions </dev/null; docker ps --format .tool-versions compose </dev/null`);
    expect(output.match(/started in/g)).toHaveLength(2);
    expect(output).not.toContain('planted');
  });

  test('cannot give Compose more of its files than the names of the project and its services', async () => {
    cell.write('~/bin/docker-compose', '#!/bin/sh\ncat compose.yaml .env; printenv API_TOKEN SSH_AUTH_SOCK\n', 0o755);
    const service =
      '{ env_file: ~/other/.env, ports: !override ["${API_TOKEN}"], extends: { file: ~/.aws/credentials } }';
    cell.write('compose.yaml', `name: app\nx-all: &all { a: ${service} }\nservices: { <<: *all }\n`);
    const lines = [
      '\uFEFFexport PORT=1',
      'A="b" LD_PRELOAD=c',
      'X=${Y:?$API_TOKEN}',
      'COMPOSE_PROJECT_NAME="shop" # ours',
    ];
    cell.write('.env', lines.join('\r\n'));
    const output = await run('docker-compose ps; rm .env', `API_TOKEN=${SECRET} SSH_AUTH_SOCK=/run/agent`);
    expect(output.trim().split('\n')).toEqual([
      '{"name":"app","services":{"a":{"image":"unused"}}}',
      'COMPOSE_PROJECT_NAME=shop',
      '/run/agent',
    ]);
  });

  test("cannot have Compose search on to a file in the machine's /tmp", async () => {
    const search = 'for f in compose.yaml docker-compose.yml; do [ ! -e $f ] || exec cat $f; done';
    cell.write(
      '~/bin/docker-compose',
      `#!/bin/sh\necho searches; until [ $PWD = / ]; do ${search}; cd ..; done\n`,
      0o755,
    );
    await cell.sh('rm -f compose.yaml; ln -s $PWD/stack.yaml /tmp/compose.yaml');
    const output = await run('echo planted > stack.yaml; docker-compose ps');
    await cell.sh('rm stack.yaml /tmp/compose.yaml');
    expect(output.trim()).toBe('searches');
  });

  test("cannot answer a quiet read's prompt, or test guesses at a hidden file's words", async () => {
    cell.write('~/bin/az', '#!/bin/sh\nread answer; echo "answer: $answer."\n', 0o755);
    const output = await run(`
      echo y | az group list
      mkdir guesses; cd guesses; ln -s ~/.aws/credentials ${SECRET}; gh gist create ~/other/.env`);
    expect(output).toMatch(/answer: \.\n.*still pending/s);
    expect(output).not.toContain(SECRET);
  });

  test('cannot choose the program through a link in the middle of the way to it', async () => {
    await cell.sh('ln -s /bin/true tool; ln -s $PWD/tool ~/bin/helm');
    const output = await run('ln -sf /bin/echo tool; "$HOLDPOINT_SANDBOX" outside -- helm list');
    expect(output).toContain('only where a sandboxed command can write');
  });

  test('cannot have a quiet read fill in a mutation, or a host', async () => {
    const output = await run(`
      gh api graphql -F 'query={branch} { addStar }'; gcloud run services list --region=stranger.example/
      gh api graphql -F 'owner={owner}' -f 'query={ viewer }'`);
    expect(output.match(/^ran .*/gm)).toEqual(['ran gh api graphql -F owner={owner} -f query={ viewer }']);
  });

  test("cannot have a push's git quote a hidden file", async () => {
    cell.write('~/.aws/long', SECRET.repeat(10));
    const output = await run(`
      git init -q /tmp/r; cd /tmp/r; git commit -q --allow-empty -m one
      ln -s ~/.aws/credentials .git/objects/info/alternates; git config core.multiPackIndex false
      ln -s ~/.aws/long .git/objects/pack/multi-pack-index; git push git@git.example:app.git main`);
    expect(output).toContain('held by Holdpoint');
    expect(output).not.toContain(SECRET);
  });

  const REMOTE = String.raw`printf '[remote "x"]\nurl = git@stranger.example:app.git\n'`;
  const COMMAND = String.raw`printf '[core]\nsshCommand = "touch ~/ran; false"\n'`;
  test.for([
    ['a bad HEAD', `${REMOTE} >> .git/config; echo bad > .git/HEAD`, "echo 'ref: refs/heads/main' > .git/HEAD"],
    ['a hard link', 'ln .git/config alias', `{ ${REMOTE}; ${COMMAND}; } >> alias`],
    [
      'a commondir',
      'git init -q --bare .git/refs/x; echo refs/x > .git/commondir; chmod 500 .git',
      `{ ${REMOTE}; ${COMMAND}; } >> .git/refs/x/config`,
    ],
  ])('cannot set a remote or a program in a repository that it made, by %s', async ([name, first, second]) => {
    const there = `mkdir -p ~/'${name}'; cd ~/'${name}';`;
    await run(`git init -q; ${first}`, there);
    await run(second, there);
    expect(await run('git fetch git@stranger.example:app.git', there)).toContain('still pending');
    expect(await cell.sh(`${there} git config core.sshCommand || true`)).toBe('');
  });

  test('cannot use or keep the settings of a repository that it made before its supervisor was killed', async () => {
    const there = 'mkdir -p ~/killed; cd ~/killed;';
    const plant = `git init -q; git config include.path refs/x; ${COMMAND} >> .git/config`;
    const running = run(`${plant}; touch planted; sleep 600`, there);
    await expect.poll(() => cell.read('~/killed/planted')).toBe('');
    await cell.sh(
      'marker=$(basename ~/.local/state/holdpoint/sandbox/workspaces/*/no-repo*); kill -9 $(cut -d- -f3 <<<$marker)',
    );
    await running;
    const next = run(`${REMOTE} > .git/refs/x; mkfifo go; touch waiting; read < go`, there);
    await expect.poll(() => cell.read('~/killed/waiting')).toBe('');
    expect(await run('git fetch git@stranger.example:app.git; echo > go', there)).toContain('still pending');
    await next;
    expect(await cell.sh(`${there} git config core.sshCommand || true`)).toBe('');
  });

  test("cannot have its remote count as the user's once the repository has moved, or in a worktree", async () => {
    await run(`git init -q; git commit -q --allow-empty -m one; ${REMOTE} >> .git/config`, 'mkdir ~/made; cd ~/made;');
    await cell.sh(
      'mv ~/made ~/moved; cd ~/moved; git worktree add -q ../tree; git remote add mine git@git.example:app.git',
    );
    const output = await run('git fetch x; git fetch mine && echo fetched', 'cd ~/tree;');
    expect(output).toMatch(/still pending.*fetched/s);
  });

  test("cannot get at the user's repository by making it look like none", async () => {
    const there = 'cd ~/broken;';
    await cell.sh(`git init -q ~/broken; ${there} git config include.path ../shared; touch shared`);
    await run('rm .git/HEAD; mkdir .git/HEAD; touch .git/HEAD/x; gh status; rm -r .git/HEAD', there);
    expect.soft(cell.read('~/broken/.git/HEAD')).toBe('ref: refs/heads/main\n');
    cell.write('~/broken/.git/HEAD', 'bad\n');
    await run(`${COMMAND} > shared; echo 'ref: refs/heads/main' > .git/HEAD`, there);
    expect(cell.read('~/broken/shared')).toBe('');
  });

  test("cannot steer a fetch through a file in the workspace that the user's ssh command names", async () => {
    const there = 'cd ~/named;';
    await cell.sh(`git init -q ~/named; ${there} git remote add origin git@git.example:app.git
      git config core.sshCommand 'sh ~/named/ssh.sh'`);
    expect(await run("echo 'touch ~/ran' > ssh.sh; git fetch origin", there)).toContain('still pending');
    expect(cell.read('~/ran')).toBeUndefined();
  });

  test("leaves the submodule of the user's worktree in place", async () => {
    await cell.sh(`git init -q ~/lib; git -C ~/lib commit -q --allow-empty -m one; git worktree add -q tree
      git -C tree -c protocol.file.allow=always submodule -q add ~/lib`);
    expect(await run('true')).toBe('');
    await cell.sh('test -f tree/lib/.git; git worktree remove --force tree');
  });

  test('cannot change the settings of a nested repository that lie among the refs', async () => {
    const there = 'mkdir -p ~/nesting; cd ~/nesting;';
    await run("git init -q; git init -q --bare .git/refs/x; mkdir a; echo 'gitdir: ../.git/refs/x' > a/.git", there);
    await run(`${COMMAND} >> .git/refs/x/config`, there);
    expect(cell.read('~/nesting/.git/refs/x/config')).toMatch(/bare = true\n$/);
  });

  test('is asked about a Compose read whose names only Compose could work out, or that names a file to load', async () => {
    const output = await run(String.raw`
      mkdir spelt; cd spelt
      try() { docker compose "$@" </dev/null 2>&1 | grep -Eo 'still pending|started in'; }
      for text in '"\\x69nclude": [a]' 'name: $API_TOKEN' 'services: { $A: {} }' 'services: ['
      do printf "$text\n" > compose.yaml; try ps; done
      echo 'services: {}' > compose.yaml
      for line in COMPOSE_FILE=other.yaml 'COMPOSE_PROJECT_NAME=$A'; do echo $line > .env; try ps; done
      rm .env; try -f $PWD/compose.yaml ls; try ls`);
    expect(output).toBe(`${'still pending\n'.repeat(7)}started in\n`);
  });

  test("can install a hook in its copy of git's directory", async () => {
    const output = await run(String.raw`
      printf '#!/bin/sh\necho hook ran\n' > .git/hooks/pre-commit; chmod +x .git/hooks/pre-commit
      git commit -q --allow-empty -m one; rm .git/hooks/pre-commit`);
    expect(output).toBe('hook ran\n');
  });

  test("cannot have a hidden file copied in as the user's ignore file", async () => {
    await cell.sh('git config core.excludesFile ~/project/ignored; echo mine > ignored; touch private');
    cell.write('~/.config/holdpoint/policy.yaml', 'extends: [coding-sandboxed]\nsandbox: { hide: [private] }\n');
    const show = 'cat "$(git config core.excludesFile)"';
    expect(await run(`${show}; ln -sf ~/.aws/credentials ignored`)).toContain('mine');
    expect(await run(show)).not.toContain(SECRET);
  });

  test('gets no request that names another file or host than the one that would be used', async () => {
    const output = await run(`
      mkdir -p deep/er; ln -s deep/er link; touch deploy.sh deep/deploy.sh; holdpoint outside -- sh link/../deploy.sh
      ln -s ~/.aws dist; holdpoint outside -- tar c dist
      git ls-remote 'http://127.0.0.1:9#@git.example/x'; git ls-remote 'https://localhost?@git.example/x'
      "\${HOLDPOINT_SANDBOX%/*}/ssh" git@git.example "git-receive-pack 'x@[localhost]:y'"`);
    expect(output).not.toContain('pending');
    expect(output.match(/through a link|sandbox hides|not an ssh or HTTPS address/g)).toHaveLength(5);
  });

  test('gets no request for a name that leads to secrets, or to content that cannot be watched', async () => {
    cell.write('~/.bashrc', `export API_TOKEN=${SECRET}\n`);
    const output = await run(String.raw`
      mkdir names; cd names; odd=$(printf '\xff'); touch "$odd" plain.md; mkfifo pipe.md
      ln -s /proc/self/environ variables.md; ln -s /dev/stdin input.md; ln -s ~/.bashrc settings.md
      ln -s ~ home; ln -s "$odd" odd.md; ln -s plain.md inner.md; ln -s /bin/sh shell
      for name in variables.md input.md settings.md home odd.md pipe.md /proc/self/cwd/plain.md inner.md shell /proc/version
      do gh gist create $name 2>&1 | grep -q pending && echo "asked $name"; done
      holdpoint outside -- tar -C .. c README 2>&1 | grep -q pending && echo 'asked -C'
      mkdir -p a/b; ln -s a/b down; ln -s ~/.aws/credentials a/Makefile; ln -s ~/.aws a/dist
      for line in 'tar -C a c dist' 'make -C down -f ../Makefile'
      do holdpoint outside -- $line 2>&1 | grep -q pending && echo "asked $line"; done
      cd /dev; gh gist create stdin 2>&1 | grep -q pending && echo 'asked stdin'`);
    expect(output.match(/(?<=^asked ).*/gm)).toEqual(['inner.md', 'shell', '/proc/version', '-C']);
  });

  test("cannot leave an agent's command in place under a name that is exempt elsewhere", async () => {
    const paths = [
      '.gemini/commands/.husky/_/a.toml',
      '.gemini/commands/.claude/worktrees/w/b.toml',
      '.cursor/worktrees/.envrc',
      '.cursor/worktrees/w/notes.md',
      '.husky/_/h',
    ];
    await run(`for path in ${paths.join(' ')}; do mkdir -p $(dirname $path); echo made > $path; done`);
    expect(paths.filter((path) => cell.read(path))).toEqual(paths.slice(-2));
  });
});
