// The forms that run outside without a question. Each only reads, reveals no credential, writes no file, starts no
// other program and talks to no host but the user's own. A flag that is not listed asks.
import type { OutsideFacts } from '../../core/sandbox.js';
import { methodOf } from './acts/git-hosts.js';
import { hasPlainWords } from './plain-words.js';
import { type StrictArguments, type StrictForms, strictForm, valuesOf } from './strict-flags.js';

type Check = (read: StrictArguments, argv: readonly string[], facts: OutsideFacts) => boolean;

const REPOSITORY = /^(https:\/\/github\.com\/)?\w[\w-]*\/[\w.-]+$/;
/** jq can read the environment, which holds the user's tokens, and load files. */
const JQ_REACHES_OUT = /\b(env|ENV|import|include|modulemeta|input_filename|get_search_list)\b/;
/**
 * gh fills in names, which may spell `mutation` or a part of it. A command chooses the branch's. The owner's and the
 * repository's are harmless only where no keyword can stand, as in `"{owner}"` or `repo:{owner}/{repo}`.
 */
const QUERY_FROM_NAME = /^query=.*(\{branch\}|:branch\b|(?<![/:])(\{(owner|repo)\}|:(owner|repo)\b)(?!["/]))/s;
/** gh reads other names loosely, so that `query[=…` replaces the query that was checked. */
const PLAIN_FIELD = /^[\w.-]+(\[[\w.-]*\])*=/;
const PLAIN_HEADER = /^(accept|x-github-api-version):[\w\s.+/;=,*-]+$/i;

const gh: Check = (read) =>
  valuesOf(read, '--repo').every((name) => REPOSITORY.test(name)) &&
  !valuesOf(read, '--jq').some((program) => JQ_REACHES_OUT.test(program)) &&
  // An address can name any host.
  read.operands.every((word) => !/:\/\/|@[\w.-]+:/.test(word) || word.startsWith('https://github.com/'));

const ghRepository: Check = (read, ...rest) =>
  gh(read, ...rest) && read.operands.every((name) => REPOSITORY.test(name) || /^[\w-]+$/.test(name));

const ghApi: Check = (read, argv, facts) =>
  gh(read, argv, facts) &&
  read.operands.length === 1 &&
  // An address is used as it is, so the token would go to the web site, which redirects to other hosts.
  !/(^|:)\/\//.test(read.operands[0] ?? '') &&
  (read.operands[0] === 'graphql' || !argv.some((word) => /^\/*graphql\b/.test(word))) &&
  methodOf([...read.operands, ...read.flags.map(([name, value]) => `${name}=${value}`)]) === 'GET' &&
  valuesOf(read, '--header').every((header) => PLAIN_HEADER.test(header)) &&
  valuesOf(read, '--field', '--raw-field').every((field) => PLAIN_FIELD.test(field)) &&
  !valuesOf(read, '--field').some((field) => field.includes('=@') || QUERY_FROM_NAME.test(field));

const COMPOSE_FILE = /^(\.\/)?(\w[\w.-]*\/)*[\w.-]*compose[\w.-]*\.ya?ml$/;
/** Compose takes `github.com/…` for a repository, and starts git to get it. */
const BEGINS_WITH_HOST = /^[\w-]+\.[^/]*\//;
const compose: Check = (read, _, { inert }) =>
  inert === true && valuesOf(read, '--file').every((file) => COMPOSE_FILE.test(file) && !BEGINS_WITH_HOST.test(file));

/** Compose reads the `.env` beside a file that is named, whatever it is then asked to do. */
const noProject: Check = (read) => read.operands.length === 0 && valuesOf(read, '--file').length === 0;

/** To Podman an image's name can be a place: it opens `tarball:/FILE`, and makes a store at `containers-storage:[DIRECTORY]`. */
const NAMES_A_PLACE = /[:@][^\w*]|\.\./;
/** Its service follows a relative path from where it was started, such as the home directory. */
const FILE_TRANSPORT = /(?<![\w./-])(dir|oci|oci-archive|docker-archive|ostree|sif|tarball):/;
/** Some versions split a filter at its commas. */
const ONE_LABEL = /^label!?=[^,]*$/;
const dockerList: Check = ({ operands, flags }) =>
  [...operands, ...flags.flatMap(([flag, value]) => (flag === '--format' ? [] : value))].every(
    (word) => ONE_LABEL.test(word) || !(NAMES_A_PLACE.test(word) || FILE_TRANSPORT.test(word)),
  );

const kubectl: Check = (read) =>
  !read.operands.some((word) => /secret/i.test(word)) &&
  valuesOf(read, '--output').every((format) => /^(wide|name|json|yaml|(jsonpath|custom-columns)=.*)$/s.test(format));

const noOperands: Check = ({ operands }) => operands.length === 0;
/** The AWS CLI puts the contents of a `file://` in its place, and az those of an `@file`. */
const noFiles: Check = (_, argv) => !argv.some((word) => /(fileb?|https?):\/\/|(^|=)@/.test(word));
/** A region becomes part of the name of the host that gets the user's token. */
const plainRegion: Check = (read) => valuesOf(read, '--region').every((region) => /^[\w-]+$/.test(region));
const cloud: Check = (...given) => noFiles(...given) && plainRegion(...given);
const cloudList: Check = (...given) => noOperands(...given) && cloud(...given);

/** With a region such as `s3` or `s3-us-west-2`, the host is a bucket that anyone may own. */
const AWS_REGION = /^([a-z]+(-[a-z]+)+-\d+|aws-global|auto)$/;
const aws: Check = (read, argv, facts) =>
  noFiles(read, argv, facts) &&
  valuesOf(read, '--region').every((region) => AWS_REGION.test(region)) &&
  // This starts a pager.
  !argv.includes('help');
const awsList: Check = (...given) => noOperands(...given) && aws(...given);

/** A bucket's name begins the address. An ARN in its place brings a region of its own, or with `arn:aws@HOST:PORT/…` any host. */
const BUCKET = /^[\w.-]+$/;
const BUCKET_AND_KEY = /^(s3:\/\/)?[\w.-]*(\/|$)/;
const s3: Check = (read, ...rest) =>
  aws(read, ...rest) &&
  valuesOf(read, '--bucket').every((name) => BUCKET.test(name)) &&
  read.operands.every((path) => BUCKET_AND_KEY.test(path));

/** gcloud evaluates a filter in Python, where a key can name an object's internals or call a function. */
const PLAIN_FILTER = /^(?:[a-zA-Z\d\s.:=!<>~*^$@/|+,'")-]|(?<=[a-zA-Z\d])_|(?<=^|[(:=~]|\b(?:AND|OR|NOT) )\()*$/;
const gcloud: Check = (read, ...rest) =>
  cloud(read, ...rest) && valuesOf(read, '--filter').every((filter) => PLAIN_FILTER.test(filter));
const gcloudList: Check = (...given) => noOperands(...given) && gcloud(...given);

const SHOWN = '-R,--repo= --json= -q,--jq= -t,--template=';
const LISTED = `${SHOWN} -L,--limit=`;
const ITEMS = `${LISTED} -s,--state= -A,--author= -a,--assignee= -l,--label= -S,--search= --app=`;
const LOGS = '-n,--tail= --since= --until= -t,--timestamps';
const COMPOSE_PS = '-a,--all -q,--quiet --format= --services --status= --no-trunc';
const COMPOSE_LOGS = `${LOGS} -f,--follow --no-color --no-log-prefix`;
const DOCKER_LIST =
  '-a,--all -q,--quiet -aq -f,--filter= --format= --no-trunc -l,--latest -n,--last= -s,--size --digests';
const CLUSTER = '-n,--namespace= --context= -A,--all-namespaces -l,--selector= -o,--output=';
const AWS = '--profile= --region= --output= --query= --max-items= --no-cli-pager --no-paginate';
const GCLOUD = '--project= --region= --filter= --limit=';

/** `hasText` marks a form whose operands are not names. */
const FORMS: StrictForms<{ check?: Check; hasText?: true }> = {
  'gh pr|issue view': { flags: `${SHOWN} -c,--comments`, check: gh },
  'gh pr list|ls': { flags: `${ITEMS} -B,--base= -H,--head= -d,--draft`, check: gh },
  'gh issue list|ls': { flags: `${ITEMS} -m,--milestone= --mention=`, check: gh },
  'gh pr|issue status': { flags: SHOWN, check: gh },
  'gh pr diff': { flags: '-R,--repo= --name-only --patch --color= -e,--exclude=', check: gh },
  'gh pr checks': { flags: `${SHOWN} --watch --required --fail-fast -i,--interval=`, check: gh },
  'gh run list|ls': {
    flags: `${LISTED} -b,--branch= -c,--commit= -e,--event= -s,--status= -u,--user= -w,--workflow= --created= -a,--all`,
    check: gh,
  },
  'gh run view': { flags: `${SHOWN} -j,--job= -a,--attempt= --log --log-failed --exit-status -v,--verbose`, check: gh },
  'gh run watch': { flags: '-R,--repo= -i,--interval= --exit-status --compact', check: gh },
  'gh workflow view': { flags: '-R,--repo= -r,--ref= -y,--yaml', check: gh },
  'gh release view': { flags: SHOWN, check: gh },
  'gh workflow|release|label|cache|secret|variable|ruleset list|ls': {
    flags: `${LISTED} --all --exclude-drafts --exclude-pre-releases --search=`,
    check: gh,
  },
  'gh repo view': { flags: '--json= -q,--jq= -t,--template= -b,--branch=', check: ghRepository },
  'gh repo list|ls': {
    flags: '--json= -q,--jq= -L,--limit= --source --fork --no-archived --visibility=',
    check: ghRepository,
  },
  'gh search code|commits|issues|prs|repos': {
    flags: `${LISTED} --owner= --state= --author= --assignee= --label= --language= --filename= --extension= --match= --sort= --order= --created= --updated= --merged`,
    check: gh,
  },
  'gh project list|view|item-list|field-list': { flags: '--owner= --format= -q,--jq= -L,--limit=', check: gh },
  'gh status': { flags: '', check: noOperands },
  'gh auth status': { flags: '-a,--active', check: noOperands },
  'gh api': {
    flags:
      '-q,--jq= -t,--template= -X,--method= -f,--raw-field= -F,--field= -H,--header= --paginate --cache= --slurp --silent -i,--include',
    check: ghApi,
  },

  'docker|podman ps|images': { flags: DOCKER_LIST, check: dockerList },
  'docker|podman container|image|volume|network ls|list': { flags: DOCKER_LIST, check: dockerList },
  'docker|podman info|version': { flags: '-f,--format=' },
  'docker|podman logs': { flags: `${LOGS} -f,--follow` },
  'docker|podman container logs': { flags: `${LOGS} -f,--follow` },
  'docker|podman system df': { flags: '-v,--verbose --format=' },
  'docker context ls|list|show': { flags: '--format=', check: noOperands },
  'docker|podman stats|port': { flags: '--no-stream --format=' },
  'docker compose ls|version': { flags: '-a,--all --format= --short', check: noProject },
  'docker compose ps|images': { flags: COMPOSE_PS, check: compose },
  'docker compose logs': { flags: COMPOSE_LOGS, check: compose },
  'docker-compose ps|images': { flags: COMPOSE_PS, check: compose },
  'docker-compose logs': { flags: COMPOSE_LOGS, check: compose },

  'kubectl get|describe|top|events|explain|version|api-resources': {
    flags: `${CLUSTER} --field-selector= --sort-by= --show-labels --no-headers -w,--watch --client -oyaml -ojson -owide -oname --ignore-not-found --containers -L,--label-columns=`,
    check: kubectl,
  },
  'kubectl logs': {
    flags: `${CLUSTER} -c,--container= --tail= --since= -f,--follow -p,--previous --timestamps --all-containers --prefix --since-time=`,
    check: kubectl,
  },
  'kubectl wait': { flags: `${CLUSTER} --for= --timeout= --all`, check: kubectl },
  'kubectl rollout status|history': { flags: `${CLUSTER} --timeout=`, check: kubectl },
  'kubectl cluster-info': { flags: '--context=', check: noOperands },
  'kubectl auth can-i|whoami': { flags: `${CLUSTER} --list`, check: kubectl },
  'kubectl config current-context|get-contexts': { flags: '' },
  'helm list|ls|history': {
    flags: '-n,--namespace= -A,--all-namespaces -a,--all -q,--short --max= --kube-context= -o,--output=',
  },

  'aws sts get-caller-identity': { flags: AWS, check: awsList },
  'aws s3 ls': { flags: `${AWS} --recursive --human-readable --summarize`, check: s3, hasText: true },
  // Not every `list-` and `describe-`: those of Lambda, task definitions and stacks print secrets.
  'aws s3api list-buckets|list-objects-v2': { flags: `${AWS} --bucket= --prefix=`, check: s3 },
  'aws ec2 describe-instances|describe-security-groups|describe-vpcs|describe-subnets|describe-volumes': {
    flags: `${AWS} --filters= --instance-ids= --group-ids=`,
    check: aws,
  },
  'aws ecs|eks list-clusters|list-services|list-tasks|describe-services': {
    flags: `${AWS} --cluster= --services= --service-name=`,
    check: aws,
  },
  'aws rds|ecr|dynamodb|sqs|cloudformation describe-db-instances|describe-repositories|list-tables|list-queues|list-stacks':
    { flags: AWS, check: awsList },
  'aws logs describe-log-groups|describe-log-streams|filter-log-events': {
    flags: `${AWS} --log-group-name= --log-group-name-prefix= --filter-pattern= --start-time= --end-time= --limit=`,
    check: aws,
  },
  'aws logs tail': { flags: `${AWS} --since= --follow --filter-pattern= --format=`, check: aws },
  'gcloud projects|auth list': { flags: GCLOUD, check: gcloudList },
  // The whole list has the passwords of proxies.
  'gcloud config get-value|get|list project|account': { flags: '', check: noOperands },
  'gcloud logging read': { flags: `${GCLOUD} --freshness= --order=`, check: gcloud, hasText: true },
  'gcloud compute|run|container|sql instances|services|clusters list': { flags: GCLOUD, check: gcloudList },
  'az account show': { flags: '-o,--output= --query=', check: cloudList },
  'az account|group|vm|aks list': { flags: '-o,--output= --query= -g,--resource-group=', check: cloudList },
};

/** Whether a call of `outside` only reads, in a way that nothing inside the sandbox can steer. */
export function isQuiet(argv: readonly string[], facts: OutsideFacts): boolean {
  if (facts.explicit) return false;
  if (argv[0] === 'git')
    return (
      facts.transfer?.known === true &&
      !facts.files?.length &&
      !facts.transfer.updates?.length &&
      /^(fetch|ls-remote)$/.test(argv[1] ?? '')
    );
  const form = strictForm(FORMS, argv);
  if (!form) return false;
  // What gh is given goes to GitHub's API, all of which `gh api` may read.
  if (argv[0] !== 'gh' && !hasPlainWords(argv, form.flags, form.entry.hasText ? [] : form.operands)) return false;
  return form.entry.check?.(form, argv, facts) ?? true;
}
