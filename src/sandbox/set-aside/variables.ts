// Gemini CLI loads the project's `.env` when it starts, and hands those variables to all that it runs, the hook included.
import { channelVariables } from '../../config/channels-file.js';
import { type FileState, statOf } from '../safe-files.js';
import { contentOf, isSummary } from './states.js';

/** Those that have a program load code, or that steer git, Gemini CLI, Holdpoint or what it allows unasked. */
const STEERING = [
  String.raw`(LD|DYLD|GCONV|GLIBC|OPENSSL|XDG|RIPGREP|HOLDPOINT|SEATBELT|CODE_ASSIST)_\w+|BASH\w+|PYTHON(PATH|HOME|STARTUP|USERBASE)`,
  String.raw`NODE_(?!(ENV|ID|NAME|HOST|PORT|URL)\b)\w+|GIT_(?!(COMMIT|SHA|BRANCH)\b)\w+|GEMINI_(?!(API_KEY|MODEL)\b)\w+|GOOGLE_\w+_BASE_URL`,
  String.raw`(BUILD_)?SANDBOX\w*|(https?|all)_proxy|(HTTPS?|ALL)_PROXY|[Nn][Pp][Mm]_[Cc][Oo][Nn][Ff][Ii][Gg]_[\w.-]+|PERL5\w+|RUBY(OPT|LIB)|JAVA_TOOL_OPTIONS`,
  String.raw`(PIP|UV)_\w*(INDEX|CONFIG)\w*|GO(PROXY|ENV|FLAGS)|CARGO_(HOME|REGISTRIES_\w+)|(YARN|COREPACK|BUN_CONFIG)_\w+|GEMRC`,
  String.raw`(GH|DOCKER|CONTAINER)_(HOST|CONTEXT|CONFIG\w*)|KUBECONFIG|HELM_\w+|CLOUDSDK_\w+|AWS_(ENDPOINT_URL\w*|CONFIG_FILE)|AZURE_\w+_DIR`,
  'PATH|HOME|TMPDIR|SHELL|SHELLOPTS|PS4|ZDOTDIR|EDITOR|VISUAL|PAGER|BROWSER',
];

/** As much as dotenv may take: a quoted value goes on over lines, and only CR or LF ends any other. */
const VALUE = /(?:"(?:\\"|[^"])*"|'(?:\\'|[^'])*'|`(?:\\`|[^`])*`)?[^\r\n]*/.source;

function assignment(): RegExp {
  const names = [...STEERING, ...channelVariables().map((name) => `${name}(_FILE)?`)];
  return new RegExp(String.raw`^[^\S\r\n\u2028\u2029]*(export\s+)?(${names.join('|')})\s*[=:]\s*${VALUE}`, 'gm');
}

const HARMLESS =
  /^\s*(export )?(BROWSER=none|NODE_VERSION=v?\d[\w.-]*|NODE_OPTIONS=(["']?)--max-old-space-size=\d+\3)\s*$/;

/** Whether a change to a `.env` file sets no such variable anew. */
export function setsOnlyData({ path, before, after }: { path: string; before?: FileState; after: FileState }): boolean {
  // A password manager may serve it through a named pipe, whose time changes with every reading.
  if (isSummary(after)) return isSummary(before) && statOf(path)?.isFIFO() === true;
  const pattern = assignment();
  const assignmentsIn = (state?: FileState): string[] => (state && contentOf(state).toString().match(pattern)) ?? [];
  const known = new Set(assignmentsIn(before));
  return 'bytes' in after && assignmentsIn(after).every((line) => known.has(line) || HARMLESS.test(line));
}
