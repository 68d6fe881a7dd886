import { methodOf } from '../acts/git-hosts.js';
import { valuesOf } from '../strict-flags.js';
import { type Check, noOperands, type QuietForms } from './form.js';

const REPOSITORY = /^(https:\/\/github\.com\/)?\w[\w-]*\/[\w.-]+$/;
/** jq can read the environment, which holds the user's tokens, and load files. */
const JQ_REACHES_OUT = /\b(env|ENV|import|include|modulemeta|input_filename|get_search_list)\b/;
/** gh fills in these names, which may spell `mutation` or a part of it. */
const QUERY_FROM_NAME = /^query=.*(\{(owner|repo|branch)\}|:(owner|repo|branch)\b)/s;
/** gh reads other names loosely, so that `query[=…` replaces the query that was checked. */
const PLAIN_FIELD = /^[\w.-]+(\[[\w.-]*\])*=/;
/** gh fills in names before it looks for an address, and a remote may give it any: `http{repo}//HOST` with the name `:`. */
const BEGINS_AS_PATH = /^[\w.-]*([/?]|$)/;
const PLAIN_HEADER = /^(accept|x-github-api-version):[\w\s.+/;=,*-]+$/i;

const onGitHub: Check = (read) =>
  valuesOf(read, '--repo').every((name) => REPOSITORY.test(name)) &&
  !valuesOf(read, '--jq').some((program) => JQ_REACHES_OUT.test(program)) &&
  // An address can name any host.
  read.operands.every((word) => !/:\/\/|@[\w.-]+:/.test(word) || word.startsWith('https://github.com/'));

/** gh puts names in the path of a request, and trusts the addresses in the reply. Another path could give a stranger's file. */
const LEAVES_PATH = /(^|\/)\.\.(\/|$)|%[\da-f]{2}/i;
const NOT_IN_PATH = /^--(jq|template|search)$/;
const gh: Check = (read, ...rest) =>
  onGitHub(read, ...rest) &&
  !read.operands.some((name) => LEAVES_PATH.test(name)) &&
  !read.flags.some(([flag, name]) => !NOT_IN_PATH.test(flag) && LEAVES_PATH.test(name));

const ghRepository: Check = (read, ...rest) =>
  gh(read, ...rest) && read.operands.every((name) => REPOSITORY.test(name) || /^[\w-]+$/.test(name));

/** gh asks for a run's `jobs_url` on any host, so nothing but an id may choose the run. */
const ghRun: Check = (read, ...rest) =>
  gh(read, ...rest) && [...read.operands, ...valuesOf(read, '--job')].every((id) => /^\w*$/.test(id));

const ghApi: Check = (read, argv, facts) =>
  onGitHub(read, argv, facts) &&
  read.operands.length === 1 &&
  // An address is used as it is, so the token would go to the web site, which redirects to other hosts.
  !/(^|:)\/\//.test(read.operands[0] ?? '') &&
  BEGINS_AS_PATH.test(read.operands[0] ?? '') &&
  (read.operands[0] === 'graphql' || !argv.some((word) => /^\/*graphql\b/.test(word))) &&
  methodOf([...read.operands, ...read.flags.map(([name, value]) => `${name}=${value}`)]) === 'GET' &&
  valuesOf(read, '--header').every((header) => PLAIN_HEADER.test(header)) &&
  valuesOf(read, '--field', '--raw-field').every((field) => PLAIN_FIELD.test(field)) &&
  !valuesOf(read, '--field').some((field) => field.includes('=@') || QUERY_FROM_NAME.test(field));

const SHOWN = '-R,--repo= --json= -q,--jq= -t,--template=';
const LISTED = `${SHOWN} -L,--limit=`;
const ITEMS = `${LISTED} -s,--state= -A,--author= -a,--assignee= -l,--label= -S,--search= --app=`;

export const GH: QuietForms = {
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
  'gh run view': {
    flags: `${SHOWN} -j,--job= -a,--attempt= --log --log-failed --exit-status -v,--verbose`,
    check: ghRun,
  },
  'gh run watch': { flags: '-R,--repo= -i,--interval= --exit-status --compact', check: ghRun },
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
};
