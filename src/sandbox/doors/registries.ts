import { execFile } from 'node:child_process';
import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { directoryIn } from '../../config/directories.js';
import { HOUR, MINUTE, SECOND } from '../../core/duration.js';
import { newId } from '../../util/ids.js';
import { ifPresent } from '../../util/system-errors.js';
import { sandboxState, shortHash } from '../directories.js';
import type { TrustedPrograms } from '../programs.js';
import { withoutPathFiles } from '../python.js';
import { entriesOf, readText, realPath, statOf, textState, writeState } from '../safe-files.js';
import { type Address, addressOf, nameOf } from './address.js';

const PIP = `
import glob
sys.path += sites
# Where pip is not installed, a new virtual environment gets it from one of these.
for wheels in ["/usr/share/python-wheels", os.path.dirname(os.__file__) + "/ensurepip/_bundled"]:
    sys.path += glob.glob(wheels + "/pip-*.whl")
from pip._internal.commands import create_command
from pip._internal.models.index import PyPI
options, _ = create_command("download").parse_args([])
for url in [options.index_url, *options.extra_index_urls]:
    print(url)
    if url.rstrip("/") == PyPI.simple_url: print("https://" + PyPI.file_storage_domain)
`;

/** How to have each program tell its registries, and which lines of its reply name one. */
const QUESTIONS: [program: string, args: string[], lines: RegExp][] = [
  // npm would otherwise add a log to the user's, drop an older one, and look for an update.
  ['npm', ['config', 'list', '--json', '--logs-dir=/dev/null', '--no-update-notifier'], /"(@[^"]+:)?registry":/],
  ['pnpm', ['config', 'get', 'registry'], /^http/],
  ['yarn', ['config', 'get', 'registry'], /^http/],
  ['python3', withoutPathFiles(PIP), /^http/],
  ['go', ['env', 'GOPROXY'], /^http/],
  ['gem', ['sources'], /^http/],
];

const VARIABLES =
  /^(UV_(DEFAULT_INDEX|INDEX|INDEX_URL|EXTRA_INDEX_URL)|CARGO_REGISTRIES_\w+_INDEX|(COREPACK_NPM|BUN_CONFIG)_REGISTRY|YARN_NPM_REGISTRY_SERVER)$/;

function ask(programs: TrustedPrograms, [name, args, lines]: (typeof QUESTIONS)[number]): Promise<string[]> {
  const program = programs.find(name);
  if (!program) return Promise.resolve([]);
  // From the root, so that no project's own settings have a say.
  const options = { cwd: '/', env: { ...programs.env, COREPACK_ENABLE_NETWORK: '0' }, timeout: 20 * SECOND };
  return new Promise((resolve) => {
    execFile(program, args, options, (_, output) => resolve(output.split('\n').filter((line) => lines.test(line))));
  });
}

/** Cargo has no command that tells. Its settings name mirrors, and each index that it has used names its downloads. */
function ofCargo(env: NodeJS.ProcessEnv): string[] {
  const home = realPath(directoryIn('CARGO_HOME', '.cargo', env)) ?? '/nonexistent';
  const settings = ['config.toml', 'config'].flatMap(
    (name) => readText(join(home, name))?.match(/^\s*(registry|index)\s*=.*/gm) ?? [],
  );
  const indexes = entriesOf(join(home, 'registry/index')).flatMap(({ name }) => {
    const downloads = readText(join(home, 'registry/index', name, 'config.json'))?.match(/"dl":\s*"[^"]*"/);
    return downloads ? [`https://${name.replace(/-[0-9a-f]+$/, '')}`, downloads[0]] : [];
  });
  return [...settings, ...indexes];
}

async function learn(programs: TrustedPrograms): Promise<string[]> {
  const replies = await Promise.all(QUESTIONS.map((question) => ask(programs, question)));
  const variables = Object.keys(process.env).flatMap((name) => (VARIABLES.test(name) ? (process.env[name] ?? []) : []));
  const urls = [...replies.flat(), ...ofCargo(programs.env), ...variables].flatMap(
    (line) => line.match(/https?:\/\/[^\s"',|]+/g) ?? [],
  );
  return urls
    .filter((url) => URL.canParse(url))
    .map((url) => {
      const { hostname, port, protocol } = new URL(url);
      return nameOf(addressOf(hostname, Number(port || (protocol === 'http:' ? 80 : 443))));
    });
}

/** Tests whether the user's package managers are set to use an address. They are slow to ask, so the answer is kept a while. */
export function registryTest(programs: TrustedPrograms): (address: Address) => Promise<boolean> {
  let fresh: Promise<string[]> | undefined;
  return async (address) => {
    const relevant = Object.entries(process.env).filter(([name]) =>
      /^(PATH|(CARGO_)?HOME)$|registry|index|goproxy|userconfig/i.test(name),
    );
    const file = join(sandboxState('registries'), shortHash(relevant));
    const isListed =
      ifPresent(() => readFileSync(file, 'utf8'))
        ?.split('\n')
        .includes(nameOf(address)) === true;
    if (Date.now() - (statOf(file)?.mtimeMs ?? 0) < (isListed ? HOUR : MINUTE)) return isListed;
    fresh ??= learn(programs).then((names) => {
      writeState(file, textState(names.join('\n')), `.${newId()}`);
      return names;
    });
    return (await fresh).includes(nameOf(address));
  };
}
