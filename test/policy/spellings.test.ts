import { writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, onTestFinished, test, vi } from 'vitest';
import { judging } from '../support/policy.js';
import { scratch } from '../support/scratch.js';

// Every command here is only judged. None is run.

/** A denied command, and what others get when its program is allowed. `tool` has no entry. */
const DENIALS = {
  'gh api --method DELETE': {
    deny: ['gh api --method=DELETE x', 'gh api -X DELETE x', 'gh api x -XDELETE', 'gh api -iX delete x'],
    ask: ['gh api -X "$M" x', 'gh api -X POST -H "X-HTTP-Method-Override: DELETE" x', 'gh api "x?a=b&_method=delete"'],
    allow: ['gh api x', 'gh api -X GET x --jq .a', 'gh api DELETE'],
  },
  'gh --repo a/prod': {
    ask: ['gh pr merge 1 -R a/prod', 'gh run list --repo=a/prod', 'gh pr merge 1 --repo github.com/a/prod'],
    allow: ['gh pr list', 'gh pr list -R a/dev'],
  },
  'docker --network host': { ask: ['docker run --network=host app'], allow: ['docker run --network none app'] },
  'yarn install': { deny: ['yarn', 'CI=1 yarn'], allow: ['yarn --version', 'yarn test', 'yarn run lint'] },
  'go get -u': { ask: ['go get --u a'], allow: ['go get a', 'go get -t a'] },
  'go mod edit -replace': { deny: ['go mod edit --replace=a=b'], allow: ['go mod tidy'] },
  'apt remove': {
    deny: ['apt install nginx-', 'apt install -y curl nginx:amd64-', 'apt upgrade nginx-', 'apt -o A=b install nginx-'],
    ask: ['apt install "$P"'],
    allow: ['apt install -y nginx-full g++', 'apt search nginx-'],
  },
  'apt-get remove nginx': { deny: ['apt-get install curl nginx-'], allow: ['apt-get install nginx curl-'] },
  'apt-get purge': { deny: ['apt-get install --purge nginx-'] },
  'apt install': {
    deny: ['apt remove nginx+', 'apt purge a b+'],
    ask: ['apt remove g++'],
    allow: ['apt remove nginx'],
  },
  'bundle install': { deny: ['bundle'], allow: ['bundle list'] },
  'vercel deploy': {
    deny: ['vercel', 'vercel --prod'],
    ask: ['vercel ./dist', 'vercel --scope acme'],
    allow: ['vercel ls', 'vercel --debug ls', 'vercel -v'],
  },
  'npm cache clean': { ask: ['npm cache rm'], allow: ['npm cache verify'] },
  'kubectl delete pvc': {
    ask: ['kubectl delete -f app.yaml', 'kubectl delete -k overlays/prod'],
    allow: ['kubectl apply -f app.yaml', 'kubectl delete pod web --force'],
  },
  'cat notes.txt': { deny: ['cat < notes.txt'], allow: ['cat < other.txt'] },
  'gh api -X POST': { deny: ['gh api x -f a=b', 'gh api x --input body.json'], allow: ['gh api -X GET x -f a=b'] },
  'gh pr merge --admin': {
    deny: ['gh pr merge 1 --admin=true', 'gh pr -R a/b merge --admin'],
    ask: ['gh pr merge 1 -A'],
    allow: ['gh pr merge 1 --squash'],
  },
  'curl -X POST': {
    deny: ['curl -d a=b example.com', 'curl --request post example.com'],
    allow: ['curl -Gd a=b example.com'],
  },
  'curl https://prod.example': {
    deny: ['curl --url https://prod.example'],
    ask: ['curl --url https://prod.example:443'],
    allow: ['curl --url https://dev.example'],
  },
  'git checkout .': { ask: ['git checkout :/', "git checkout -- ':(top)'"], allow: ['git checkout :/a.ts'] },
  'kubectl delete deployment': { deny: ['kubectl delete all --all'], allow: ['kubectl delete pod --all'] },
  'curl -X DELETE': {
    ask: ['curl -H X-Method-Override:DELETE example.com', 'curl -d "a=b&_method=DELETE" example.com'],
    allow: ['curl -H "Accept: text/html" example.com/delete'],
  },
  'tool deploy --env prod': {
    deny: ['tool deploy --env=prod', 'tool deploy app --env prod', 'tool deploy -env prod', 'tool deploy --env PROD'],
    ask: [
      'tool deploy -e prod',
      'tool deploy -eprod',
      'tool deploy --en=prod',
      'tool deploy --env=dev,prod',
      'tool dep --env prod',
    ],
    allow: ['tool deploy --env dev', 'tool deploy -e dev', 'tool status --env prod', 'tool deploy --verbose'],
  },
  'tool --env=prod': { deny: ['tool --env prod'], ask: ['tool -e prod'], allow: ['tool --env dev'] },
  'tool -X DELETE': {
    deny: ['tool -XDELETE', 'tool -X=DELETE'],
    ask: ['tool --method=DELETE'],
    allow: ['tool -X GET'],
  },
  'tool --force': {
    deny: ['tool --force=true', 'tool -force', 'tool --FORCE'],
    ask: [
      'tool -f',
      'tool -vf',
      'tool --forc',
      'tool --force-all',
      'tool --yes',
      'tool --overwrite',
      'tool --json=force',
    ],
    allow: ['tool --verbose', 'tool --list', 'tool --no-force', 'tool force', 'tool --help'],
  },
  'tool -f': { deny: ['tool -vf'], ask: ['tool --force'], allow: ['tool -v', 'tool --help'] },
  'terraform apply -var-file=prod.tfvars': {
    deny: ['terraform apply -var-file=prod.tfvars', 'terraform apply -var-file prod.tfvars'],
    ask: ['terraform apply --var-file=./prod.tfvars'],
    allow: ['terraform apply -var-file=dev.tfvars', 'terraform apply -var-file dev.tfvars'],
  },
  'tool -env=prod': { deny: ['tool -env=prod', 'tool --env prod'], allow: ['tool -env=dev', 'tool --env=dev'] },
  'aws s3 sync --delete': { deny: ['aws s3 sync a b --exclude x --delete'], allow: ['aws s3 sync a b --exclude x'] },
  'terraform apply -auto-approve': {
    deny: ['terraform apply --auto-approve', 'terraform apply -auto-approve=true'],
    allow: ['terraform apply', 'terraform plan'],
  },
  'git push --force': {
    deny: ['git push -uf origin a', 'git push origin +a'],
    ask: ['git push --force-with-lease', 'git push --force-with-lease=a:b origin a'],
    allow: ['git push --follow-tags origin a'],
  },
  'git push origin main': {
    deny: ['git push origin HEAD:main', 'git push origin a main', 'git push origin +a:refs/heads/main'],
    ask: ['git push', 'git push origin HEAD', 'git push --all origin', 'git push git@a.example:b.git main'],
    allow: ['git push origin a', 'git push origin main:a', 'git push fork main'],
  },
  'git branch -D': { deny: ['git branch --delete --force a', 'git branch -df a'], allow: ['git branch -d a'] },
  'git log --patch': { ask: ['git log -p'], allow: ['git log --oneline -5'] },
  'npm publish': { ask: ['npm pub'], allow: ['npm test'] },
  'docker rm': { deny: ['docker container rm a', 'docker container remove a'], allow: ['docker container ls'] },
  'docker image rm': { deny: ['docker rmi a'], allow: ['docker images'] },
  'docker compose down -v': { deny: ['docker-compose down -v'], ask: ['docker-compose -f a.yml down -v'] },
  'git push': { deny: ['git-push origin a'], allow: ['git stash push', 'git log push'] },
  'rm -rf build': {
    deny: ['rm -rf ./build', 'rm -fr build/', 'rm -rf src/../build'],
    ask: ['rm -rf dist build'],
    allow: ['rm -rf dist', 'rm -rf src/build'],
  },
  'make deploy': { ask: ['make build deploy'], allow: ['make build test'] },
  'find -delete': { deny: ['find . -name a -delete'], allow: ['find . -name -delete'] },
  'find . -exec rm': { deny: ['find ./ -type f -exec rm {} +'], allow: ['find . -name a', 'find src -name rm'] },
  'kubectl delete namespace prod': {
    deny: ['kubectl delete ns prod', 'kubectl delete pod/a Namespaces/prod', 'kubectl delete pod,ns prod'],
    ask: ['kubectl delete ns dev prod'],
    allow: ['kubectl delete ns dev', 'kubectl get ns prod', 'kubectl delete pod prod'],
  },
  'terraform destroy': { deny: ['terraform apply -destroy'], allow: ['terraform apply'] },
  'helm uninstall': { deny: ['helm delete a', 'helm -n app un a'], allow: ['helm list', 'helm status un'] },
  'brew uninstall': { ask: ['brew rm a', 'brew remove a'], allow: ['brew list', 'brew info a'] },
  'tool volumes destroy': { ask: ['tool volumes delete a', 'tool -a b volumes rm a'], allow: ['tool keys delete a'] },
  'tool --target production': { ask: ['tool --prod'], allow: ['tool --preview', 'tool --profile a'] },
  'gh workflow run deploy-web.yml': {
    deny: ['gh workflow run deploy-web', 'gh workflow run "Deploy Web" --ref main'],
    allow: ['gh workflow run lint', 'gh workflow view deploy-web'],
  },
  'gh repo create --public': { deny: ['gh repo new a --public'], allow: ['gh repo create a --private'] },
  'gh pr review --approve': { ask: ['gh pr review 3 -a'], allow: ['gh pr review 3 --comment --body ok'] },
  'http DELETE': { deny: ['https DELETE a.example/b'], allow: ['http GET a.example/b'] },
  'xh delete': { deny: ['xhs delete a.example/b'], allow: ['xh get a.example/b'] },
  'gh pr create': { deny: ['gh pr new'], allow: ['gh pr view create'] },
  'gcloud projects delete': { ask: ['gcloud beta projects delete a'], allow: ['gcloud projects list'] },
  'cargo publish': { ask: ['cargo +nightly publish'], allow: ['cargo test publish'] },
  'npm install -g': { deny: ['npm i --location=global a', 'npm -g add a'], allow: ['npm i a'] },
  'npm test': { deny: ['npm run test', 'npm t'], allow: ['npm run lint'] },
  'pnpm run ship': { deny: ['pnpm ship'], allow: ['pnpm run lint'] },
  'yarn ship': { deny: ['yarn run ship'], allow: ['yarn lint'] },
  'tool --skip-checks': { deny: ['tool --skipChecks', 'tool --skip_checks'], allow: ['tool --checks'] },
  'tool --prod': {
    ask: ['tool --production', 'tool --target production', 'tool --env=prod'],
    allow: ['tool --preview', 'tool --env dev'],
  },
  'terraform apply -var env=prod': {
    ask: ['TF_VAR_env=prod terraform apply', 'export TF_VAR_env=prod; terraform apply'],
    allow: ['TF_VAR_env=dev terraform apply', 'TF_VAR_env=prod terraform plan'],
  },
  'nomad stop -namespace prod': {
    ask: ['NOMAD_NAMESPACE=prod nomad stop web'],
    allow: ['NOMAD_NAMESPACE=dev nomad stop web', 'nomad stop web'],
  },
  'aws --profile prod': {
    ask: [
      'AWS_PROFILE=prod aws s3 ls',
      'export AWS_DEFAULT_PROFILE=prod; aws s3 ls',
      'env AWS_PROFILE=prod timeout 5 aws s3 ls',
      'AWS_PROFILE=prod bash -c "aws s3 ls"',
      'AWS_PROFILE=$P; aws s3 ls',
    ],
    allow: ['AWS_PROFILE=dev aws s3 ls', 'name=prod; aws s3 ls'],
  },
  'tool ship --stage prod': {
    ask: ['TARGET=prod tool ship', 'tool ship prod', 'tool ship stage=prod', 'tool ship --env=prod'],
    allow: ['TARGET=prod tool status', 'tool ship dev'],
  },
  'tool ship prod': {
    ask: ['STAGE=prod tool ship', 'tool ship --stage=prod', 'tool ship PROD'],
    allow: ['STAGE=dev tool ship', 'STAGE=prod tool status'],
  },
  'tool --yes': { ask: ['TOOL_YES=1 tool'], allow: ['TOOL_YES=0 tool', 'YES_COLOR=1 tool', 'CI=1 tool'] },
  'tool --no-dry-run': {
    ask: ['tool --dry-run=false', 'tool --dryRun 0', 'DRY_RUN=no tool', 'tool --disable-dry-run'],
    allow: ['tool --dry-run', 'tool --dry-run=true', 'DRY_RUN=1 tool'],
  },
  'tool --verify=false': {
    ask: ['tool --no-verify', 'tool --skip-verify', 'tool --verify=0'],
    allow: ['tool --verify', 'tool --verify=yes'],
  },
  'tool --wipe=true': { ask: ['tool --wipe', 'tool --no-wipe=false'], allow: ['tool --no-wipe'] },
  'chmod 777': {
    ask: ['chmod 0777 a', 'chmod -R 1777 a', 'chmod a+rwx a', 'chmod u=rwx,go=u a'],
    allow: ['chmod 755 a', 'chmod +x a', 'chmod a-rwx a'],
  },
  'chmod o+w': { ask: ['chmod 666 a', 'chmod a+rw a'], allow: ['chmod 644 a', 'chmod u+w a'] },
  'tool --replicas=0': { ask: ['tool --replicas=00', 'tool --replicas 0x0'], allow: ['tool --replicas=2'] },
  'tool --ttl=60s': { ask: ['tool --ttl=1m'], allow: ['tool --ttl=5s'] },
  'tool https://prod.example': {
    ask: ['tool HTTPS://Prod.example:443/', 'tool prod.example'],
    allow: ['tool https://dev.example'],
  },
  'tool data': { ask: ['tool /srv/app/data', 'tool ../app/data'], allow: ['tool /srv/database'] },
  'chown root': { ask: ['chown 0 a', 'chown root:wheel a'], allow: ['chown ada a'] },
  'psql --host prod': {
    ask: ['PGHOST=prod psql', 'psql postgres://ada@prod/shop', 'psql "host=prod port=1"', 'psql --host production'],
    allow: ['PGHOST=dev psql shop'],
  },
  'kubectl delete -n prod': { ask: ['kubectl delete pods -A'], allow: ['kubectl delete pods -n dev'] },
  'npm install left-pad': { ask: ['npm i left-pad@1'], allow: ['npm i left-pad-2'] },
  'kill -9': { deny: ['kill -KILL 1', 'kill -s sigkill 1', 'kill --signal=9 1'], allow: ['kill -15 1', 'kill 9'] },
  'tool apps:destroy': {
    ask: [
      'tool apps:delete a',
      'tool destroy a',
      'tool a:d',
      'tool destroy-app a',
      'tool app nuke',
      'tool apps.destroy',
    ],
    allow: ['tool apps:info', 'tool apps:create a', 'tool addons:destroy web'],
  },
  'tool compute droplet delete': {
    ask: ['tool compute d rm 1', 'tool compute droplets del 1', 'tool delete compute droplet'],
    allow: ['tool compute d list', 'tool compute volume delete 1'],
  },
  'tool kubernetes remove': {
    ask: ['tool k8s rm a', 'tool mkbs rm a'],
    allow: ['tool network rm a', 'tool k8s create a'],
  },
  'aws s3api delete-bucket': { allow: ['aws s3api delete-bucket-policy'] },
  'git stash drop': { ask: ['git stash clear'], allow: ['git stash pop'] },
  'tool merge': { ask: ['tool accept 1', 'tool build --merge'], allow: ['tool checkout 1', 'tool a.txt', 'tool'] },
  'tool delete-bucket': {
    ask: ['tool deleteBucket', 'tool bucket rm', 'tool delete-all-buckets', 'tool dB', 'tool delete-bucket-now'],
    allow: ['tool delete-user', 'tool list-buckets'],
  },
  'tool publish': { ask: ['tool "clean; publish"', 'tool +publish', 'tool core/publish'], allow: ['tool core/test'] },
  'tool flushall': { ask: ['echo flushall | tool', 'tool <<< FLUSHALL'], allow: ['tool <<< ping'] },
  'tool sync --delete': { ask: ['tool sync --remove', 'tool sync --also-delete'], allow: ['tool sync --no-delete'] },
  'tool destroy -r': { ask: ['tool destroy -R a'], allow: ['tool destroy -v a', 'tool list -r'] },
  'systemctl stop nginx': { ask: ["systemctl stop 'ngin*'"], allow: ["systemctl stop 'redis*'"] },
  'systemctl stop': { deny: ['systemctl disable --now a', 'systemctl mask a --now'], allow: ['systemctl disable a'] },
  'systemctl start': { deny: ['systemctl --user enable --now a'], allow: ['systemctl enable a'] },
  'conda env remove': { deny: ['conda remove -n a --all'], allow: ['conda install a'] },
  'helm install': { deny: ['helm upgrade -i a .', 'helm upgrade a . --install'], allow: ['helm upgrade a .'] },
  'pip uninstall': { deny: ['uv pip uninstall a'] },
  'aws s3 rb': { deny: ['aws s3api delete-bucket --bucket a'], allow: ['aws s3api list-buckets'] },
  'netlify deploy --prod': { deny: ['ntl deploy --prod'] },
  'git config --global': { deny: ['git config set --global a.b c'], allow: ['git config get a.b'] },
  'tool group delete': { allow: ['tool group exists a', 'tool group output'] },
  'ssh -o BatchMode=no': { ask: ['ssh -o batchmode=off h'], allow: ['ssh -o BatchMode=yes h'] },
  'stripe refunds create': { ask: ['stripe post /v1/refunds'] },
  'yarn add': { ask: ['yarn global add a', 'yarn workspace a add b'], allow: ['yarn test'] },
  'uv cache clean': { ask: ['uv cache clear'] },
  'npm version': { deny: ['npm verison major'] },
  'dnf remove': { ask: ['dnf autoremove'], allow: ['dnf install a'] },
  'docker push': {
    deny: ['docker buildx build --output type=registry .', 'docker build -o=type=image,push=true .'],
    ask: ['docker buildx build --push .', 'docker compose push', 'docker compose -f a.yml --dry-run push web'],
    allow: [
      'docker pull a',
      'docker compose up -d --build',
      'docker compose exec app git push',
      'docker run --rm a git push',
      'docker buildx build --cache-from type=registry,ref=a -o out .',
    ],
  },
  'docker run -v': { ask: ['docker run --mount type=bind,src=/,dst=/host a'], allow: ['docker run -it a'] },
  'docker run --volume': { ask: ['docker run --mount type=bind,src=/,dst=/host a'], allow: ['docker run --rm a'] },
  'docker run -v /:/host': {
    ask: ['docker run --mount type=bind,src=/,dst=/host a'],
    allow: ['docker run --mount type=bind,src=.,dst=/app a'],
  },
  'docker run --cap-add SYS_ADMIN': {
    ask: ['docker run --cap-add CAP_SYS_ADMIN a', 'docker run --cap-add=cap_sys_admin a'],
    allow: ['docker run --cap-add NET_ADMIN a'],
  },
  'docker volume prune': { ask: ['docker system prune --volumes'], allow: ['docker image prune'] },
  'kubectl delete certificate': { ask: ['kubectl delete cert a'], allow: ['kubectl delete pod a'] },
  'aws s3 rm s3://prod': { ask: ['aws s3 rm s3://prod/', 'aws s3 rm s3://prod/a'], allow: ['aws s3 rm s3://dev/a'] },
  'npm run db:reset': { ask: ['npm run db-reset'], allow: ['npm run db:seed', 'npm run e2e'] },
  'git branch -M': { deny: ['git branch --move --force a'], allow: ['git branch -m a'] },
  'git gc --prune=now': { ask: ['git gc --prune=all'], allow: ['git gc --prune=never'] },
  'kubectl delete serviceaccount': { deny: ['kubectl delete sa/a'], allow: ['kubectl delete pod a'] },
  'kubectl config use-context prod': { deny: ['kubectl config use prod'], allow: ['kubectl config use dev'] },
  'docker build --no-cache': { deny: ['docker buildx b --no-cache .'], allow: ['docker buildx b .'] },
  'npm owner add': { deny: ['npm author add ada a'] },
  'bundle update': { deny: ['bundler update a'] },
  'apt-get dist-upgrade': { deny: ['apt full-upgrade'] },
  'cargo build --release': { ask: ['cargo b --profile release'], allow: ['cargo build --profile dev'] },
  'chmod +x': { ask: ['chmod u+x a', 'chmod 700 a'], allow: ['chmod 644 a', 'chmod -x a'] },
  'prettier --write': { ask: ['prettier -lw .'], allow: ['prettier -l .'] },
  'pytest --lf': { deny: ['pytest --last-failed'], allow: ['pytest --ff'] },
  'gradle --refresh-dependencies': { ask: ['./gradlew build -U'] },
  'mvn release:perform': { ask: ['mvn org.apache.maven.plugins:maven-release-plugin:3.0.1:perform'] },
  'tsc --watch': { ask: ['tsc -w'], allow: ['tsc --noEmit'] },
  'git cherry-pick -n': { ask: ['git cherry-pick --no-commit a'], allow: ['git cherry-pick a'] },
  'git diff --cached': { ask: ['git diff --staged'], allow: ['git diff --stat'] },
  'gh codespace delete': { deny: ['gh cs delete'], allow: ['gh cs list'] },
  'docker stack rm': { deny: ['docker stack down a'] },
  'npm ci': { deny: ['npm ic', 'npm install-clean'] },
  'npm token revoke': { ask: ['npm token rm a'], allow: ['npm token list'] },
  'npm config set registry': {
    deny: ['npm set registry a', 'npm c set registry a'],
    ask: ['npm set registry=a'],
    allow: ['npm set fund false', 'npm get registry'],
  },
  'npm get': { deny: ['npm config get a', 'npm c get a'], allow: ['npm config list'] },
  'pnpm config set': { deny: ['pnpm set a b', 'pnpm c set a b'], allow: ['pnpm c get a'] },
  'pnpm remove': { deny: ['pnpm uni a'], allow: ['pnpm add a'] },
  'pnpm rebuild': { deny: ['pnpm rb'] },
  'pnpm test': { deny: ['pnpm tst'] },
  'npm explain': { deny: ['npm why a'] },
  'npm docs': { deny: ['npm home a'] },
  'make --just-print': { deny: ['make -n', 'make --recon'], allow: ['make -k'] },
  'make --quiet': { ask: ['make -s'] },
  'tar --gunzip': { deny: ['tar xzf a'] },
  'git log --pretty': { ask: ['git log --format=%H'] },
  'git grep -l': { ask: ['git grep --name-only a'] },
  'git init': { deny: ['git init-db'] },
  'uv venv': { deny: ['uv virtualenv'] },
  'cargo test --all': { deny: ['cargo t --workspace'], allow: ['cargo test --all-features'] },
  'cargo build --workspace': { deny: ['cargo build --all'], allow: ['cargo build -p a'] },
  'git log -p': { deny: ['git log -u'], allow: ['git log --oneline'] },
  'git ls-remote --heads': { deny: ['git ls-remote --branches origin'], allow: ['git ls-remote --tags origin'] },
  'pnpm install': { deny: ['pnpm it', 'pnpm install-test'] },
  'git fetch upstream': { ask: ['git fetch https://a.example/b', 'git fetch ../b main'], allow: ['git fetch origin'] },
  'git push --tags': {
    deny: ["git push origin 'refs/tags/*'"],
    ask: ['git push --follow-tags'],
    allow: ['git push origin main'],
  },
  'git config --unset': { deny: ['git config unset a.b'], allow: ['git config set a.b c'] },
  'git config unset': { deny: ['git config --unset a.b'], allow: ['git config a.b c'] },
  'git config set': { deny: ['git config a.b c'], allow: ['git config a.b'] },
  'git push --all': { deny: ["git push origin 'refs/heads/*:refs/heads/*'"], allow: ['git push origin main'] },
  'git fetch --force': { deny: ['git fetch origin +a:a'], allow: ['git fetch origin a:a'] },
  'git pull --force': { deny: ['git pull origin +a:a'] },
  'npm install --no-save': { ask: ['npm i --save=false a'], allow: ['npm i --save a'] },
  'git stash push': { deny: ['git stash', 'git stash save a'], allow: ['git stash list'] },
  'helm list': { ask: ['helm ls'], allow: ['helm status a'] },
  'gh secret list': { ask: ['gh secret ls'], allow: ['gh pr ls'] },
  'helm show values': { ask: ['helm inspect values a'] },
  'pnpm link': { ask: ['pnpm ln ../a'] },
  'ssh -l root': { ask: ['ssh root@a'], allow: ['ssh ada@a'] },
  'cat ~/notes': { deny: ['cat ~/notes', 'cat $HOME/notes', 'cd ~ && cat ./notes'], allow: ['cat notes'] },
};

test.each(Object.entries(DENIALS))('a deny of "%s" holds in other spellings', async (denied, verdicts) => {
  const { shell } = await judging({
    rules: [{ allow: { command: denied.split(' ')[0] } }, { deny: { command: denied } }],
  });
  for (const [decision, commands] of Object.entries(verdicts)) {
    for (const command of commands) expect.soft(shell(command).decision, command).toBe(decision);
  }
});

test.each([
  ['--dry-run', ['--dry-run', 'a --dry-run=client'], ['--dry-run=false', '--dry-run --no-dry-run', '--dry-run no']],
  ['--env dev', ['--env dev a'], ['--env dev --env prod', '--from dev --env prod']],
])('an allow of "%s", or an exception for it, does not cover taking it back', async (flag, kept, undone) => {
  const command = `tool ${flag}`;
  for (const rules of [
    [{ allow: { command } }],
    [{ allow: { command: 'tool' } }, { deny: { command: 'tool', except: { command } } }],
  ]) {
    const { shell } = await judging({ rules });
    for (const args of [...kept, ...undone])
      expect.soft(shell(`tool ${args}`).decision, args).toBe(kept.includes(args) ? 'allow' : 'ask');
  }
});

test.each([
  ['rtk git push -f', 'deny'],
  ['rtk proxy git push -f', 'deny'],
  ['rtk test git push -f', 'deny'],
  ['mise exec -- git push -f', 'deny'],
  ['pnpm exec git push -f', 'deny'],
  ['yarn git push -f', 'deny'],
  ['arch -arm64 git push -f', 'deny'],
  ['arch -arch x86_64 git push -f', 'deny'],
  ['arch', 'allow'],
])('a deny sees through the wrapper in "%s"', async (command, decision) => {
  const { shell } = await judging({ default: 'allow', rules: [{ deny: { command: 'git push --force' } }] });
  expect(shell(command).decision).toBe(decision);
});

test.each([
  ['alembic downgrade', 'pdm run alembic downgrade -1', 'ask'],
  ['alembic downgrade', 'pdm run alembic upgrade head', 'allow'],
  ['git push --force', `python3 -c "import os; os.system('git push -f')"`, 'ask'],
  ['git push --force', `node -e "execFileSync('git', ['push', '--force'])"`, 'ask'],
  ['git push --force', `python3 - <<E\nrun(["git", "push", "-f"], check=True)\nE`, 'ask'],
  ['git push --force', `python3 -c "print('git push -f'); os.system('git push')"`, 'allow'],
  ['git push --force', 'git config remote.origin.push +HEAD && git push', 'ask'],
  ['git push --force', 'git remote add --mirror=push b ../b && git push b', 'ask'],
  ['git push --force', 'git config --get remote.origin.push; git remote add b ../b', 'allow'],
  ['git add .', 'git add "$PWD"', 'deny'],
  ['git add .', 'git add "$PWD/a"', 'allow'],
  ['pnpm run deploy:prod', "pnpm run '/deploy:.*/'", 'ask'],
  ['dnf remove', 'yum remove a', 'ask'],
  ['nc -l', 'netcat -lvp 8080', 'ask'],
  ['eslint --fix', 'npm run lint -- --fix', 'ask'],
  ['eslint --fix', 'pnpm lint src --fix', 'ask'],
  ['eslint --fix', 'npm run lint -- --quiet', 'allow'],
  ['jest --updateSnapshot', 'npm test -- --updateSnapshot', 'ask'],
  ['prisma migrate reset', 'yarn run db migrate reset', 'ask'],
  ['git push --force', 'npm run build -- --force', 'allow'],
  ['terraform destroy', 'direnv exec . terraform -chdir=infra destroy', 'ask'],
  ['terraform destroy', 'doppler run --command "terraform init && terraform apply -destroy"', 'ask'],
  ['terraform destroy', 'doppler run -- terraform plan', 'allow'],
  ['terraform destroy', 'tool help terraform destroy', 'allow'],
  ['git push --force', 'op run -- /usr/bin/git push -uf', 'ask'],
  ['git push --force', 'op run -- git push', 'allow'],
  ['phpunit --group slow', 'composer exec phpunit -- --group slow', 'ask'],
  ['dotnet ef database drop', 'dotnet tool run dotnet-ef database drop', 'ask'],
  ['goose down', 'go tool goose down', 'ask'],
  ['goose down', 'go run example.com/cmd/goose@latest down', 'ask'],
  ['prisma migrate reset', './with-env.sh prisma migrate reset', 'ask'],
  ['prisma migrate reset', 'bash with-env.sh prisma migrate reset', 'ask'],
  ['prisma migrate reset', 'npm run with-env -- prisma migrate reset', 'ask'],
  ['prisma migrate reset', 'docker compose exec app prisma migrate reset', 'ask'],
  ['prisma migrate reset', 'docker compose exec app prisma migrate status', 'allow'],
  ['terraform', 'asdf exec terraform plan', 'ask'],
  ['terraform', 'asdf install terraform', 'allow'],
  ['dropdb', 'docker compose exec db dropdb app', 'ask'],
  ['dropdb', 'docker compose -f dev.yml --profile db run --rm db dropdb app', 'ask'],
  ['dropdb', `docker run ${'-e A=1 '.repeat(20)}postgres dropdb app`, 'ask'],
  ['dropdb', 'docker exec -i db sh <<EOF\ndropdb app\nEOF', 'ask'],
  ['dropdb', 'docker exec -it db which dropdb', 'allow'],
  ['dropdb', 'docker logs dropdb', 'allow'],
  ['dropdb', 'ssh search sudo -u postgres dropdb app', 'ask'],
  ['dropdb', 'ssh db "which dropdb && dropdb app"', 'ask'],
  ['dropdb', 'ssh db "apt-get install -y dropdb"', 'allow'],
  ['dropdb', 'tmux new -d "dropdb app"', 'ask'],
  ['dropdb', 'tmux new -d "PGHOST=db dropdb app"', 'ask'],
  ['dropdb', 'heroku run -a shop dropdb app', 'ask'],
  ['dropdb', 'heroku logs -a dropdb', 'allow'],
  ['dropdb', 'runuser -u postgres dropdb app', 'ask'],
  ['dropdb', 'docker run --entrypoint=dropdb postgres app', 'ask'],
  ['dropdb', 'tool ask "what does dropdb do"', 'allow'],
  ['git push --force', 'ssh ci git push -f', 'ask'],
  ['git push --force', 'ssh ci "cd $APP && git push -f"', 'ask'],
  ['git push --force', 'ssh ci "git push && rm -f lock"', 'allow'],
  ['git push --force', 'gh codespace ssh -- git push -f', 'ask'],
  ['git push --force', 'gh pr create --title "git push --force"', 'allow'],
  ['git push --force', 'tool issue --title "git push --force fails" --body="git push -f"', 'allow'],
  ['terraform destroy', 'script -qc "terraform destroy" log', 'ask'],
  ['terraform destroy', 'gcloud compute ssh ci --command="terraform destroy"', 'ask'],
  ['terraform destroy', 'concurrently "npm start" "terraform destroy"', 'ask'],
  ['terraform destroy', 'docker run hashicorp/terraform:1.9 destroy', 'ask'],
  ['terraform destroy', 'docker run hashicorp/terraform:1.9 plan', 'allow'],
])('a deny of "%s" is looked for among the arguments of "%s"', async (denied, command, decision) => {
  const { shell } = await judging({
    rules: [{ allow: { command: command.split(' ')[0] } }, { deny: { command: denied } }],
  });
  expect(shell(command).decision).toBe(decision);
});

test.each([
  ['python -m alembic downgrade base --sql', 'deny'],
  ['python3.12 -m alembic downgrade --sql base', 'deny'],
  ['uv run python -m alembic downgrade base --sql', 'deny'],
  ['python -m alembic "$STEP" --sql', 'ask'],
  ['python -m alembic upgrade head --sql', 'allow'],
])('a deny of a program holds for its module in "%s"', async (command, decision) => {
  const { shell } = await judging({ default: 'allow', rules: [{ deny: { command: 'alembic downgrade --sql' } }] });
  expect(shell(command).decision).toBe(decision);
});

test.each([
  ['python manage.py flush', './manage.py flush', 'deny'],
  ['python manage.py flush --noinput', './manage.py flush --noinput', 'deny'],
  ['python manage.py flush', './manage.py migrate', 'allow'],
  ['python -m alembic downgrade', 'alembic downgrade base', 'deny'],
  ['bash scripts/deploy.sh', 'sh scripts/deploy.sh', 'deny'],
  ['./deploy.sh --prod', 'bash -x deploy.sh --prod', 'deny'],
  ['./deploy.sh --prod', 'bash deploy.sh --help', 'allow'],
  ['./deploy.sh', 'bash -n deploy.sh', 'allow'],
  ['./deploy.sh', 'bash -e deploy.sh', 'deny'],
  ['bin/rails db:drop', 'ruby bin/rails db:drop', 'deny'],
  ['python *', 'ls', 'allow'],
  ['mvn deploy', './mvnw clean deploy', 'ask'],
  ['mvn -DskipTests', 'mvn install -D skipTests=true', 'ask'],
  ['mvn -Pprod', 'mvn install -P dev,prod', 'ask'],
  ['mvn -Pprod', 'mvn install -P dev', 'allow'],
  ['msbuild /t:Publish', 'msbuild /target:Publish', 'ask'],
  ['ninja -j64', 'ninja -j 64', 'ask'],
  ['ninja -j 64', 'ninja -j64', 'ask'],
  ['ninja -j64', 'ninja -j 2', 'allow'],
  ['mysql -uroot', 'mysql -u root shop', 'ask'],
  ['dotnet publish -p:Env=Prod', 'dotnet publish /p:Env=Prod', 'ask'],
  ['gradle publish', './gradlew publish', 'ask'],
  ['gradle', './gradlew publish', 'allow'],
  ['npm run deploy', 'pnpm run deploy', 'ask'],
  ['npm run deploy', 'pnpm run build', 'allow'],
  ['npm run', 'pnpm run build', 'allow'],
  ['npx prisma migrate reset', 'prisma migrate reset --force', 'ask'],
  ['npx prisma migrate reset', 'prisma migrate dev', 'allow'],
  ['npx', 'prisma migrate dev', 'allow'],
  ['bundle exec rails db:drop', 'bin/rails db:drop', 'ask'],
  ['uv run alembic downgrade', 'alembic downgrade base', 'ask'],
  ['python manage.py flush', 'django-admin flush', 'ask'],
  ['./deploy.sh', 'source deploy.sh', 'deny'],
  ['node tools/index.js', 'node src/index.js', 'allow'],
  ['node tools/index.js', 'node ../tools/index.js', 'deny'],
  ['python scripts/wipe.py', 'python -m scripts.wipe', 'deny'],
  ['poetry run python manage.py flush', './manage.py flush', 'ask'],
  ['yarn release', 'npm run release', 'ask'],
  ['yarn', 'npm run release', 'allow'],
  ['node seed.js', 'bun seed.js', 'deny'],
  ['./gradlew publish', './gradlew :app:publish', 'ask'],
  ['./gradlew publish', './gradlew :app:test', 'allow'],
  ['rails db:drop', 'rails db:drop:all', 'ask'],
  ['rails db:drop', 'rake db:drop', 'ask'],
  ['rails db:drop', 'rails db:migrate', 'allow'],
  ['node scripts/seed.js', 'node scripts/seed', 'ask'],
  ['node scripts/seed.js', 'node tools/seed', 'allow'],
  ['node scripts/seed.js', 'node scripts/seed.test.js', 'allow'],
  ['node test.js', 'test -f a', 'allow'],
  ['kafka-topics --delete', 'kafka-topics.sh --delete', 'ask'],
  ['dotnet ef database drop', 'dotnet-ef database drop', 'ask'],
  ['apt-get purge', 'apt purge a', 'ask'],
  ['iptables --flush', 'ip6tables --flush', 'ask'],
  ['ssh', 'ssh-keygen -l', 'allow'],
  ['pulumi destroy', 'pulumi down', 'deny'],
  ['pulumi up', 'pulumi update', 'deny'],
  ['prisma db push', 'node node_modules/prisma/build/index.js db push', 'ask'],
  ['prisma db push', 'node node_modules/prisma/build/index.js generate', 'allow'],
  ['prisma db push', 'node node_modules/other/build/index.js db push', 'allow'],
  ['typeorm schema:drop', 'node ./node_modules/.pnpm/typeorm@1/node_modules/typeorm/cli.js schema:drop', 'ask'],
  ['vsce publish', 'node node_modules/@vscode/vsce/out/main.js publish', 'ask'],
  ['alembic downgrade', 'python .venv/lib/python3.12/site-packages/alembic/__main__.py downgrade base', 'ask'],
  ['changeset publish', 'npx @changesets/cli@2 publish', 'ask'],
  ['ng deploy', 'npx @angular/cli deploy', 'ask'],
  ['ng deploy', 'npx @angular/cli build', 'allow'],
  ['vercel --prod', 'npx @tailwindcss/cli -i a.css', 'allow'],
  ['docker build', 'npx @nestjs/cli build', 'allow'],
  ['twine upload', 'tox exec -e release -- twine upload a.whl', 'ask'],
  ['twine upload', 'tox -e lint', 'allow'],
  ['sed -i', 'gsed -i s/a/b/ a.txt', 'ask'],
  ['kubectl drain', 'microk8s.kubectl drain n1', 'ask'],
  ['kubectl drain', 'microk8s.kubectl get pods', 'allow'],
  ['sed -i', 'gsed -n 1p a.txt', 'allow'],
  ['zip', 'gzip -k a', 'allow'],
  ['yarn publish', 'yarnpkg publish', 'ask'],
  ['yarnpkg publish', 'yarn publish', 'ask'],
  ['yarn publish', 'yarnpkg build', 'allow'],
  ['yarn install', 'yarnpkg', 'ask'],
  ['mysql', 'mariadb shop', 'ask'],
  ['mysqladmin drop', 'mariadb-admin drop shop', 'ask'],
  ['mariadb-upgrade', 'mysql_upgrade', 'ask'],
  ['mysql', 'mariadb-dump shop', 'allow'],
  ['terraform destroy', 'tofu destroy', 'ask'],
  ['terraform destroy', 'tofu plan', 'allow'],
  ['docker push', 'podman image push a', 'ask'],
  ['redis-cli flushall', 'ssh web valkey-cli flushall', 'ask'],
  ['twine upload', 'uvx twine==6.0 upload a', 'ask'],
  ['twine upload', "pipx run 'twine[keyring]>=5' upload a", 'ask'],
  ['twine upload', 'uvx twine==6.0 check a', 'allow'],
  ['twine upload', 'python twine.pyz upload a', 'ask'],
  ['terraform destroy', 'nix run nixpkgs#terraform -- destroy', 'ask'],
  ['terraform destroy', 'nix run nixpkgs#terraform -- plan', 'allow'],
  ['wrangler deploy', 'deno run -A npm:wrangler@3 deploy', 'ask'],
  ['goreleaser release', 'go run example.com/a/goreleaser/v2@latest release', 'ask'],
  ['liquibase drop-all', 'java -jar liquibase-4.2.jar drop-all', 'ask'],
  ['kubectl delete', 'kubectl-1.29 delete pod a', 'ask'],
  ['git push --force', 'nix run nixpkgs#git -- push origin +main', 'ask'],
  ['prisma db push', 'deno run npm:@prisma/cli@^5 db push', 'ask'],
  ['aws s3 rm', 'uvx awscli==1.3 s3 rm a', 'ask'],
  ['git push --delete', 'ssh web git push origin :old', 'ask'],
  ['git push --force', 'ssh web git push origin main', 'allow'],
  ['curl -X POST', `docker exec app curl -d "it's" example.com`, 'ask'],
  ['kill -9', 'ssh web kill -s KILL 7', 'ask'],
  ['kill -9', 'ssh web kill -s TERM 7', 'allow'],
  ['docker', 'npm run build:docker', 'allow'],
  ['node', 'tool node-18.tar.gz', 'allow'],
  ['find -delete', 'gfind . -delete', 'ask'],
  ['find -delete', 'gfind . -name a', 'allow'],
  ['find -delete', 'ssh web find . -exec ls {} + -delete', 'ask'],
  ['find -delete', 'docker exec app find . -name a', 'allow'],
  ['tar -x', 'bsdtar -xf a.tar', 'ask'],
  ['tar -x', 'ssh web tar xzf a.tgz', 'ask'],
  ['tar -x', 'ssh web tar tzf a.tgz', 'allow'],
  ['tar -c', 'tar czf a.tgz src', 'deny'],
  ['tar czf', 'tar --create -z -f a.tgz src', 'deny'],
  ['tar -c', 'tar tf a.tar', 'allow'],
])('under a deny of "%s", a script, wrapper or task written "%s" gets %s', async (command, given, decision) => {
  const allow = { command: given.split(' ')[0] };
  const { shell } = await judging({ default: 'allow', rules: [{ allow }, { deny: { command } }] });
  expect(shell(given).decision).toBe(decision);
});

test.each([
  "'Hunter22' | ConvertTo-SecureString -AsPlainText",
  'npx --token Hunter22 tool',
  'ls; env --password "Hunter22" tool',
])('no reason takes the password in %s for a program', async (command) => {
  const { reason, parts } = (await judging({ default: 'allow' })).shell(command);
  expect(JSON.stringify([reason, parts])).not.toContain('Hunter22');
});

test('a reason that cuts a long word short shows no part of a secret in it', async () => {
  const { shell } = await judging({ default: 'allow' });
  const { reason } = shell(`git -c http.proxy=http://ada:${'Hunter22'.repeat(9)}@proxy fetch`);
  expect(reason).toContain('"http.proxy=…"');
});

async function load(content: string | Buffer) {
  const file = join(scratch(), 'policy.yaml');
  writeFileSync(file, content);
  return judging(file);
}

async function warningsOf(work: () => Promise<unknown>) {
  const write = vi.spyOn(process.stderr, 'write').mockReturnValue(true);
  onTestFinished(() => write.mockRestore());
  await work();
  return write.mock.calls.join('');
}

const denying = (key: string, text: string) => load(`rules:\n  - deny:\n      ${key}: ${JSON.stringify(text)}\n`);

test.each([
  ['command', 'git push –force', 'typographic dash'],
  ['command', 'git push —force', 'typographic dash'],
  ['command', 'git push \u30fcf', 'typographic dash'],
  ['command', 'git con\ufb01g', 'joined'],
  ['path', 'con\ufb01g/**', 'joined'],
  ['path', 'secrets¥**', 'backslash'],
  ['command', 'rm −rf', 'typographic dash'],
  ['command', 'git cherry\u2011pick', 'typographic dash'],
  ['command', 'git\u00a0push', 'U+00A0'],
  ['command', 'git push\u200b', 'U+200B'],
  ['command', '`git push`', 'backticks'],
  ['command', '$ git push', 'prompt'],
  ['command', 'git push …', 'match already'],
  ['command', 'rm, rmdir', 'list'],
  ['command', 'rm -rf, git push --force', 'list'],
  ['command', 'git push --force, mytool deploy', 'list'],
  ['command', 'cat .env, cat id_rsa', 'list'],
  ['command', 'npm run db:reset, npm run db:drop', 'list'],
  ['path', 'Read(./.env)', 'only the path'],
  ['path', 'Edit(src/**)', 'only the path'],
  ['path', '/home/$user/a.ts', 'not expanded'],
  ['command', '"git push"', 'one program'],
  ['command', 'rm -rf $DIR', 'variable'],
  ['command', 'g\u0456t push', 'lookalike'],
  ['command', 'Git push', 'capitals'],
  ['command', 'git push -force', 'lacks a dash'],
  ['host', 'my–shop.example', 'typographic dash'],
  ['tool', 'refund|pay', 'list'],
  ['tool', 'refund,pay', 'list'],
  ['command', 'git {push,reset}', 'braces'],
  ['command', 'npm run db:{drop,reset}', 'braces'],
  ['command', 'git push {remote}', 'placeholder'],
  ['command', '-git push', 'starts with a dash'],
  ['path', '*.(sql|db)', '{a,b}'],
  ['path', 'src/!(public)/**', '{a,b}'],
  ['path', '*.[sql,db]', '{a,b}'],
  ['path', '*.{sql,db', '{a,b}'],
  ['path', '*.sql;*.db', 'list'],
  ['path', 'secrets/** keys/**', 'list'],
  ['path', '.env .env.local', 'list'],
  ['path', '/home/<user>/.ssh', 'placeholder'],
  ['path', '{{workspace}}/secrets', 'placeholder'],
  ['path', 'glob:secrets/**', 'prefix'],
  ['path', 'secrets/**#keys', 'comment'],
  ['path', '-secrets/**', 'starts with a dash'],
  ['path', '-.env', 'starts with a dash'],
  ['command', 'git push --force/-f', 'list'],
  ['path', '$(pwd)/secrets', 'not expanded'],
  ['path', 'secrets＼**', 'lookalike'],
  ['path', 'secrets/…', '**'],
  ['command', '^git push', 'regular expression'],
  ['command', 'git\\s+push', 'regular expression'],
  ['command', '\\bgit push\\b', 'regular expression'],
  ['command', 'git push -f, --force', 'one flag twice'],
  ['command', 'rm -r, -R', 'one flag twice'],
  ['command', 'curl -X, --request DELETE', 'one flag twice'],
  ['command', '- git push', 'bullet'],
  ['command', '1. git push', 'bullet'],
  ['command', '!git push', 'except'],
  ['path', 'secrets\\**', 'backslash'],
  ['path', 'secrets\\*', 'backslash'],
  ['path', 'secrets\\*.key', 'backslash'],
  ['path', 'secrets\\\\**', 'backslash'],
  ['path', 'secrets\\', 'backslash'],
  ['path', 'docs\\été', 'backslash'],
  ['path', 'conf\\{a,b}', 'backslash'],
  ['path', '%USERPROFILE%/.ssh', 'not expanded'],
  ['path', "'secrets/**'", 'quotes'],
  ['path', 'a/**, b/**', 'list'],
  ['path', 'secrets/, keys/', 'list'],
  ['path', '.env, secrets', 'list'],
  ['path', 'secrets/＊', 'lookalike'],
  ['path', 'sec\u00adrets', 'U+00AD'],
  ['tool', 'mcp__.*__delete', 'regular expression'],
  ['tool', 'mcp__github__(create|delete)_*', 'regular expression'],
  ['tool', '^refund$', 'regular expression'],
  ['agent', '.*', 'regular expression'],
  ['tool', 'send–mail', 'typographic dash'],
  ['tool', 'refund\u2060', 'U+2060'],
])('the %s %j is a mistake with its line in a deny, and a warning in an allow', async (key, text, cause) => {
  const error = await denying(key, text).catch((thrown) => thrown);
  expect(error.message).toMatch(/policy\.yaml:3: /);
  expect(error.message).toContain(cause);
  const warnings = await warningsOf(() => load(`rules:\n  - allow:\n      ${key}: ${JSON.stringify(text)}\n`));
  expect(warnings).toMatch(/policy\.yaml:3: /);
  expect(warnings).toContain(cause);
});

test('an exception is held to the opposite of its rule', async () => {
  const matcher = { tool: '*', except: { path: 'secrets\\**' } };
  await expect(judging({ rules: [{ allow: matcher }] })).rejects.toThrow('backslash');
  expect(await warningsOf(() => judging({ rules: [{ deny: matcher }] }))).toContain('backslash');
});

test.each([{ path: '!secrets' }, { path: 'src/*/../..' }, { path: '{a/b,c}' }, { command: 'a | b' }])(
  '%j is a mistake even in an allow',
  (allow) => expect(judging({ rules: [{ allow }] })).rejects.toMatchObject({ code: 'invalid_policy' }),
);

test.each([
  [{ path: 'secrets/{a, b}' }, ({ write }) => write('secrets/b')],
  [{ tool: '{refund, pay}' }, ({ call }) => call('pay')],
  [{ command: 'git push --force:*' }, ({ shell }) => shell('git push -f origin')],
  [{ command: 'git push:*' }, ({ shell }) => shell('git push origin')],
  [{ command: 'ls ${HOME}/tax' }, ({ shell }) => shell('ls ~/tax')],
  [{ tool: 'Bash' }, ({ call }) => call('shell', { command: 'ls' }, {}, { namespace: 'coding-agents' })],
  [{ tool: 'Grep' }, ({ call }) => call('search', {}, {}, { namespace: 'coding-agents' })],
  [
    { namespace: 'coding-agents', tool: 'write_file' },
    ({ call }) => call('write', {}, {}, { namespace: 'coding-agents' }),
  ],
  [{ tool: 'WebFetch' }, ({ call }) => call('web_fetch', {}, {}, { namespace: 'coding-agents' })],
])('%j holds back what it plainly means, and allows no more than is written', async (matcher, attempt) => {
  const under = async (...rules) => attempt(await judging({ rules })).decision;
  await warningsOf(async () => {
    expect(await under({ deny: matcher })).toBe('deny');
    expect(await under({ allow: { tool: '*' } }, { ask: matcher })).toBe('ask');
    expect(await under({ allow: { tool: '*', except: matcher } })).toBe('ask');
    expect(await under({ allow: matcher })).toBe('ask');
    expect(await under({ deny: { tool: '*', except: matcher } })).toBe('deny');
  });
});

test.each([
  ['config/**.yml', 'config/a/b.yml', 'config/a/b.json'],
  ['config/test**.yml', 'config/tests/a/b.yml', 'config/a/b.yml'],
  ['**secrets/**', 'a/secrets/b', 'a/b'],
  ['secrets**', 'a/secrets/b', 'a/b'],
  ['secrets/***', 'secrets/a/b', 'a/b'],
  ['*.{sql}', 'a.sql', 'a.db'],
  ['{secrets}/**', 'secrets/a', 'a/b'],
  ['*.{ sql, db }', 'a.sql', 'a.ts'],
  ['*.{sql db}', 'a.db', 'a.ts'],
  ['*.{.sql,.tar.gz}', 'a.tar.gz', 'a.gz'],
])('a deny of the path %s holds for %s and not for %s, and an allow is no wider', async (path, meant, other) => {
  const denied = await judging({ default: 'allow', rules: [{ deny: { path } }] });
  expect([denied.write(meant).decision, denied.write(other).decision]).toEqual(['deny', 'allow']);
  await warningsOf(async () => {
    expect((await judging({ rules: [{ allow: { path } }] })).write(meant).decision).toBe('ask');
  });
});

test.each(['git push.*', 'git .* --force', 'terraform.*', 'kubectl delete.*', 'git push/pull'])(
  'a deny of "%s" is warned of, with its line',
  async (text) => {
    expect(await warningsOf(() => denying('command', text))).toMatch(/policy\.yaml:3: .*may never match/);
  },
);

test("a deny of a host's name for a tool reaches no other tool", async () => {
  const rules = [
    { deny: { tool: ['Bash', 'NotebookEdit', 'read_file'] } },
    { deny: { namespace: 'app', tool: 'Read' } },
  ];
  const { call, shell } = await judging({ default: 'allow', rules });
  const hooked = (tool: string) => call(tool, {}, {}, { namespace: 'coding-agents' });
  const verdicts = [call('Bash'), shell('ls'), hooked('edit'), hooked('read')];
  expect(verdicts.map(({ decision }) => decision)).toEqual(['deny', 'allow', 'allow', 'allow']);
});

test.each([
  ['command', 'git commit -m "a – b"'],
  ['command', 'cut -d, -f1'],
  ['command', 'cut -s -d, -f 1'],
  ['command', 'cut -d, --complement'],
  ['command', 'mkfs.*'],
  ['command', 'rm .env.*'],
  ['command', 'bun test/a.ts'],
  ['command', 'git add src/a.*'],
  ['command', '\\bash'],
  ['path', '{**.pem,key**,a**b}'],
  ['command', 'paste -sd, names.txt'],
  ['command', 'cut --delimiter=, -f1'],
  ['path', 'routes/users.$id.tsx'],
  ['command', 'git push --signed'],
  ['command', 'pnpm lint'],
  ['command', 'rm -rfiv отчёт'],
  ['command', 'terraform apply -auto-approve'],
  ['path', 'notes – 2025/**'],
  ['path', 'app/\\[id\\]/*'],
  ['path', 'Smith, John/**'],
  ['path', '/Users/ada/tax/**'],
  ['path', '/etc/app/**'],
  ['path', 'in [|] out'],
  ['path', './-drafts/**'],
  ['path', '**/#*#'],
  ['path', 'Prices | Acme.pdf'],
  ['path', 'app/@modal/(.)photo/**'],
  ['path', 'Screenshot * at *.png'],
  ['command', 'gh api repos/{owner}/{repo}/keys'],
  ['path', 'Q\\&A/\\#1'],
  ['path', '1月\uff5e3月\u3000資料/**'],
  ['path', 'Screenshot 1.00\u202fPM.png'],
  ['command', 'java -version'],
  ['command', 'git reset --hard HEAD'],
  ...['pytest --lf', 'pytest --sw', 'docker run --rm', 'git pull --ff'].map((text) => ['command', text]),
  ['path', '2025\u20132026/report (final).pdf'],
  ['command', '"/Applications/Google Chrome.app/Contents/MacOS/Google Chrome"'],
  ['command', '/opt/my\\ tool'],
  ['tool', 'files.*'],
  ['tool', 'price[$]'],
  ['agent', 'Support Bot'],
  ['namespace', '@acme/billing'],
  ...'src/routes/+page.svelte node_modules/@acme/** icon@2x.png **/*~ c++/** ~/.* secrets/[.]* हिंदी/** é\u0301/**'
    .split(' ')
    .map((text) => ['path', text]),
  ['path', "Ada's files/R&D/**"],
  ...['git push origin +main', 'git reset HEAD^', 'git-lfs push', 'docker-compose down', 'g++', 'dockerd', 'chmod +x']
    .concat('kubectl delete namespace prod', 'poetry run python a.py', 'script', 'ip6tables')
    .concat('npm publish @acme/app', 'rails db:drop', 'dd of=/dev/sda', 'xargs -I{}', 'git push "force"', '"git_push"')
    .map((text) => ['command', text]),
])('the %s %j is no mistake', async (key, text) => {
  expect(await warningsOf(() => denying(key, text))).toBe('');
});

test.each([
  ['path', 'secrets; keys', '";"'],
  ['path', 'secrets, keys', 'may be a list'],
  ['path', 'k8s, terraform', 'may be a list'],
  ['path', 'config/secrets, private keys, certs', 'may be a list'],
  ['path', 'secrets/**:keys', '":"'],
  ['path', 'dir=secrets', '"="'],
  ['path', '/my-secrets/**', 'write "./my-secrets/**"'],
  ['path', '/.env.local', 'write "./.env.local"'],
  ['path', 'secrets | keys', '"|"'],
  ['tool', 'read write', '" "'],
  ['tool', '/refund/', 'regular expression'],
  ['tool', '/delete/i', 'regular expression'],
  ['command', 'kubectl delete RESOURCE', 'only the word "RESOURCE"'],
  ['command', 'git push origin BRANCH', 'only the word "BRANCH"'],
  ['command', 'git reset --hard HEAD~N', 'only the word "HEAD~N"'],
  ['command', 'git:push', 'a program named "git:push"'],
  ['command', 'shell:git push', 'a program named "shell:git"'],
  ['command', 'npm publish or yarn publish', 'for a choice'],
  ['path', '- secrets', 'a space'],
  ['tool', 'refund;pay', '";"'],
  ['command', 'terraform destroy.*', 'may never match'],
  ['command', 'docker rm/rmi', 'may never match'],
  ['command', 'git push .* --force', 'may never match'],
  ['command', 'git push .*--force', 'may never match'],
  ['command', 'kubectl delete .*', 'may never match'],
  ['command', 'git push -- force', '"--force"'],
  ['path', 'secrets/*.pem,*.key', '","'],
  ['path', '.env,.env.local', '","'],
  ['command', 'rm --rf', '"-rf"'],
  ['command', 'git reset hard', '"--hard"'],
  ['command', 'kubctl delete', '"kubectl"'],
  ['command', 'git_push', 'put it in quotes'],
  ['command', 'git push.', 'put it in quotes'],
  ['command', 'rm - rf', 'put it in quotes'],
  ...['Dockerfile, Makefile', 'secrets keys', 'secrets or keys'].map((text) => ['path', text, 'may be a list']),
  ['path', 'secrets/.*', 'begin with a dot'],
  ['path', '@secrets/**', '"@"'],
  ['tool', 'send_email$', '"$"'],
  ['agent', 'billing;', '";"'],
  ['command', '/rm -rf/', 'may never match'],
  ['command', 'git.exe push', 'and not "git"'],
  ['command', 'rm\\ -rf', 'and not "rm"'],
  ['path', 'secret\u2011keys/**', 'typographic dash'],
  ['path', '\u0455ecrets/**', 'lookalikes'],
  ...['secrets /**', '* .pem', '*. pem', 'secrets/* *', '.env or .env.local'].map((text) => ['path', text, 'a space']),
  ...'secrets/.+ **/.env$ secrets/**. *.[pem] .(env) secrets/[**] secrets/% secrets%2F** my%20keys %40acme **./env'
    .split(' ')
    .map((text) => ['path', text, 'other than a glob']),
])('the %s %j loads with a warning', async (key, text, cause) => {
  expect(await warningsOf(() => denying(key, text))).toContain(cause);
});

test.each(['rm -rf .*', 'git add .*', 'git checkout -- src'])('a deny of "%s" gets no warning', async (text) => {
  expect(await warningsOf(() => denying('command', text))).toBe('');
});

test.each([
  ['command', 'git push --force', ({ shell }) => shell('git push --force')],
  ['path', 'secrets/**', ({ write }) => write('secrets/a/b')],
  ['tool', 'send_email', ({ call }) => call('send_email')],
])('a deny of the %s "%s" holds or is reported, whatever symbol strays into it', async (key, text, judge) => {
  const write = vi.spyOn(process.stderr, 'write').mockReturnValue(true);
  onTestFinished(() => write.mockRestore());
  const edges = [...text.matchAll(/\b|$/g)].map(({ index }) => index);
  const slips = [...'!"#$%&\'()+,:;<=>@[]^`{|}´·•→©×…′。、「【😀\ufe0f\ufffd'].flatMap((symbol) =>
    edges.map((at) => text.slice(0, at) + symbol + text.slice(at)),
  );
  const [workspace, silent] = [scratch(), [] as string[]];
  for (const slip of slips) {
    write.mockClear();
    const policy = { default: 'allow', rules: [{ deny: { [key]: slip } }] };
    const judges = await judging(policy, { workspace }).catch(() => undefined);
    if (judges && write.mock.calls.length === 0 && judge(judges).decision === 'allow') silent.push(slip);
  }
  expect(silent).toEqual([]);
});

test('a rare character in brackets is matched, with no warning', async () => {
  const rules = [{ deny: [{ path: 'data/year[=]2026/**' }, { tool: 'send[ ]mail' }] }];
  const warnings = await warningsOf(async () => {
    const { write, call } = await judging({ default: 'allow', rules });
    expect([write('data/year=2026/a').decision, call('send mail').decision]).toEqual(['deny', 'deny']);
  });
  expect(warnings).toBe('');
});

test('a deny holds for a program that is started by its scoped package', async () => {
  const { shell } = await judging({
    rules: [{ allow: { command: 'npx' } }, { deny: { command: 'playwright test --update-snapshots' } }],
  });
  expect(shell('npx @playwright/test test -u').decision).toBe('ask');
  expect(shell('npx @playwright/test test').decision).toBe('allow');
});

test.each([
  ['coding', '{ tool: Bash }', /policy\.yaml:3: .*stands for every "shell"/],
  ['read-only', '{ namespace: coding-agents, tool: [edit, Write] }', /policy\.yaml:3: .*Did you mean "write"/],
  ['coding', '{ tool: NotebookEdit }', /matches none. Did you mean "edit"/],
  ['coding', '{ tool: google_web_search }', /matches none. Did you mean "web_search"/],
  ['coding', '{ tool: [read, web_fetch, TodoWrite] }', /^$/],
  ['coding', '{ namespace: shop, tool: Read }', /^$/],
  ['read-only', '{ tool: Read }', /^$/],
])("under %s, %s warns only of a host's name for a mapped tool", async (pack, matcher, warning) => {
  expect(await warningsOf(() => load(`extends: [${pack}]\nrules:\n  - deny: ${matcher}\n`))).toMatch(warning);
});

test('a path for another system loads, with a warning that has its line', async () => {
  expect(await warningsOf(() => denying('path', 'D:/keys/**'))).toMatch(/policy\.yaml:3: .*drive letter/);
});

test.each([
  ['git push --forse', '--force'],
  ['git reset --hrad', '--hard'],
  ['rm --recursiv -f --Force', '--force'],
  ['gh api --methd=DELETE', '--method'],
  ['kubectl delete --namepsace prod', '--namespace'],
  ['git psuh', 'push'],
  ['npm pubish', 'publish'],
])('"%s" loads, with a warning that has its line', async (text, meant) => {
  expect(await warningsOf(() => denying('command', text))).toMatch(
    new RegExp(`policy\\.yaml:3: .* Did you mean "${meant}"`),
  );
});

test.each([
  ['operands', 'x '.repeat(5000), 'allow'],
  ['letters in one flag', `-${'abc'.repeat(10_000)}`, 'allow'],
  ['different letters', `-${String.fromCharCode(...Array.from({ length: 10_000 }, (_, at) => 0x4e00 + at))}`, 'ask'],
])('a deny is matched against thousands of %s', async (_, args, decision) => {
  // In quadratic time, each takes minutes.
  const { shell } = await judging({
    rules: [{ allow: { command: 'tool' } }, { deny: { command: 'tool apps delete' } }],
  });
  expect(shell(`tool ${args}`).decision).toBe(decision);
});

test.each([
  ['UTF-16', Buffer.from('\ufeffdefault: ask\n', 'utf16le')],
  ['UTF-16, big end first', Buffer.from('\ufeffdefault: ask\n', 'utf16le').swap16()],
  ['UTF-16 without a mark', Buffer.from('default: ask\n', 'utf16le')],
  ['Latin-1', Buffer.from('# café\ndefault: ask\n', 'latin1')],
])('a policy saved as %s says how to save it', async (_, bytes) => {
  await expect(load(bytes)).rejects.toThrow('Save the file as UTF-8.');
});
