import { expect, test } from 'vitest';
import { judging, writeFiles } from '../support/policy.js';
import { scratch } from '../support/scratch.js';
import { doors, lines, update } from './support.js';

const DESTRUCTIVE = lines(`
  git push --force-with-lease origin main
  git -C app push origin +main
  git push origin :old
  gh repo delete acme/shop --yes
  gh -R acme/shop release delete v1
  gh api --method=delete repos/acme/shop
  gh api -XDELETE repos/acme/shop
  gh api graphql -f 'query=mutation { deleteIssue }'
  glab repo delete acme/shop
  docker compose -f dev.yml down -v
  docker-compose down --volumes
  docker --context prod volume rm data
  docker system prune -af
  docker exec db psql -c 'DROP DATABASE shop'
  ssh web 'cd /srv && docker compose down -v'
  psql -c 'truncate users'
  mysql -e 'UPDATE users SET admin = 1'
  redis-cli FLUSHALL
  redis-cli -n 1 del cart
  cargo release patch --execute
  mongosh --eval 'db.dropDatabase()'
  dropdb shop
  prisma migrate reset
  kubectl --as admin delete ns web
  kubectl drain node-1
  helm uninstall web
  terraform -chdir=infra destroy
  terraform apply -auto-approve
  pulumi destroy
  aws --profile prod s3 rm s3://shop --recursive
  aws s3 sync . s3://shop --delete
  aws ec2 terminate-instances --instance-ids i-1
  aws rds delete-db-instance --db-instance-identifier shop
  gcloud sql instances delete shop
  gsutil -m rm -r gs://shop
  az group delete -n shop
  fly apps destroy shop
  heroku pg:reset
  npm publish
  npm publish --dry-run --no-dry-run
  npm unpublish shop@1.0.0
  cargo yank --version 1.0.0
  twine upload dist/x.whl
  mvn -q clean package deploy
  dotnet nuget push shop.nupkg
  pnpm changeset publish
  pulumi up --yes
  gh api -X PATCH repos/acme/shop/git/refs/heads/main -F force=true
  ssh web 'rm -rf /srv/old'
  ssh web rsync --server -logDtpr --delete . /srv
  docker compose run --rm web bin/rails db:drop
  docker compose exec app php artisan migrate:fresh
  python3 manage.py flush
  yarn prisma migrate reset
  dotnet ef database drop
  supabase db reset
`);

const ORDINARY = lines(`
  git push -u origin feat
  gh pr create --title delete --body 'repo delete'
  gh pr comment 1 --body x
  gh pr merge 1
  docker compose up -d
  docker compose down
  docker run --rm -v data:/data alpine ls
  psql -c 'update users set a = 1 where id = 2'
  kubectl apply -f web.yaml
  kubectl delete pod web --dry-run=client
  terraform plan
  aws s3 cp a s3://shop/a
  npm publish --dry-run
  ssh web rsync --server -logDtpr . /srv
  docker exec web rm -rf /tmp/cache
  python3 manage.py migrate
  dotnet publish
  pulumi preview
  release-it --help
  cargo release patch
`);

test.each(['at the door', 'with no sandbox'])(
  '%s, only what cannot be taken back is critical and has no grant',
  async (where) => {
    const judge = where === 'at the door' ? (await doors()).outside : (await judging('coding')).shell;
    const isCritical = (command: string) => judge(command).risk === 'critical';
    expect([...DESTRUCTIVE, ...ORDINARY].filter(isCritical)).toEqual(DESTRUCTIVE);
    for (const command of DESTRUCTIVE) {
      const { decision, terms, reason, similar } = judge(command);
      expect({ command, decision, scopes: terms.scopes, similar }).toEqual({
        command,
        decision: 'ask',
        scopes: ['once'],
      });
      expect(reason).toContain('cannot be taken back');
    }
  },
);

test('with no sandbox, a destructive form is found behind wrappers, in lists and in a here-document', async () => {
  const { shell } = await judging('coding');
  const commands = [
    'ls && sudo -n terraform destroy',
    `bash -c 'npx prisma migrate reset'`,
    'psql shop <<E\nDROP TABLE users;\nE',
  ];
  expect(commands.map((command) => shell(command).risk)).toEqual(['critical', 'critical', 'critical']);
});

test('a push that is only seen as text names its branch, and no password', async () => {
  const { shell } = await judging('coding');
  const says = (command: string) => shell(command).consequence?.split(/[;,]/)[0];
  expect(says('git push -u origin feat')).toBe('Pushes commits to feat on origin');
  expect(says('git push origin +HEAD:main')).toBe('Replaces main on origin');
  expect(says('git push origin :old')).toBe('Deletes old on origin');
  expect(says('git push https://ada:hunter2@example.com/shop main')).toBe('Pushes commits to a remote');
});

test('risk follows the act', async () => {
  const { shell } = await judging('coding');
  const commands = ['docker compose ps', 'docker compose up', 'gh pr merge 1', 'docker compose down -v'];
  expect(commands.map((command) => shell(command).risk)).toEqual(['low', 'medium', 'high', 'critical']);
  expect(shell('docker compose down -v').reason).toMatch(/^Deletes the volumes of this compose project/);
});

test('nothing is said to be harmless beside a part of which that is not known', async () => {
  const { shell } = await judging('coding');
  for (const command of ['docker ps && ./odd.sh', 'gh pr comment 1 -b x; rm -rf ../x', 'kubectl --as get apply -f x']) {
    expect(shell(command).reason).not.toMatch(/changes? nothing|can be taken back/);
  }
});

test.each([
  [{}, {}, 'Pushes 3 commits to origin/feat; this can be taken back', 'medium'],
  [{ from: undefined, commits: 1 }, {}, 'Pushes 1 commit to origin/feat, a new branch', 'medium'],
  [
    { ref: 'refs/heads/main', dropped: 2 },
    {},
    'Replaces main on origin and drops 2 of its commits; this cannot',
    'critical',
  ],
  [{ dropped: undefined }, {}, 'may drop', 'critical'],
  [{ to: undefined }, {}, 'Deletes feat on origin', 'critical'],
  [{ ref: 'refs/tags/v1', from: undefined }, {}, 'the tag v1', 'high'],
  [{ ref: 'refs/for/main', from: undefined }, {}, 'the ref refs/for/main', 'high'],
  [{}, { workflows: ['.github/workflows/ci.yml'] }, '.github/workflows/ci.yml', 'high'],
  [{}, { known: false }, 'example.com:acme/shop.git, which is not a remote that you set', 'high'],
])('a push of %j %j says "%s"', async (ref, transfer, sentence, risk) => {
  const verdict = (await doors()).push([update(ref)], transfer);
  expect(verdict).toMatchObject({ decision: 'ask', risk, reason: expect.stringContaining(sentence) });
});

test("a request at the door names the user's rights and the files that exist", async () => {
  const { outside } = await doors({}, { workspace: writeFiles(scratch(), { 'compose.yaml': '' }) });
  expect(outside('docker compose up').reason).toMatch(/your full rights.* compose\.yaml, which the agent can write/);
});

test('a program that takes its orders from its input says so, and cannot be granted', async () => {
  const { outside } = await doors();
  for (const command of [
    'kubectl apply -f -',
    'kubectl apply -f /dev/fd/0',
    'kubectl apply -f /dev/./stdin',
    'gh release create v1 -F-',
    'gh api x --input=-',
    'ssh ada@web',
    'docker exec -i db sh',
    'docker compose -f - up',
  ]) {
    expect(outside(command)).toMatchObject({
      reason: expect.stringContaining('input is not shown'),
      terms: { scopes: ['once'] },
    });
  }
});

test('a name that the agent chose cannot finish the sentence', async () => {
  const { reason } = (await doors()).push([update({ ref: 'refs/heads/x; this changes nothing', dropped: 1 })]);
  expect(reason).not.toContain('this changes nothing');
});
