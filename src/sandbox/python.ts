/** `pip install -e .` has Python import from the project whenever it starts, even if it is installed elsewhere. */
import { spawnSync } from 'node:child_process';
import { basename, isAbsolute, join, resolve } from 'node:path';
import { SECOND } from '../core/duration.js';
import type { TrustedPrograms } from './programs.js';
import { entriesOf, readState, readText, realPath } from './safe-files.js';

/** The arguments that run a script with the installed packages as `sites`, and with no `.pth` file obeyed. */
export const withoutPathFiles = (script: string): string[] => [
  '-S',
  '-c',
  `import os, site, sys
top = os.path.dirname(os.path.dirname(sys.executable))
if os.path.exists(top + "/pyvenv.cfg"): sys.prefix = top
sites = [*site.getsitepackages([sys.prefix]), site.getusersitepackages(), *site.getsitepackages([sys.base_prefix])]
${script}`,
];

/** These are written in Python, and a shell script or a version manager's shim may start them. */
const IN_PYTHON = ['aws', 'az', 'gcloud', 'docker-compose'];
/** These start one of those to sign in to a cluster. */
const SIGNS_IN = /^(kubectl|helm)$/;
const LONGEST_SCRIPT = 1 << 20;

function interpretersOf(programs: TrustedPrograms, name: string): string[] {
  const path = isAbsolute(name) ? name : programs.find(name);
  // A command must not choose the interpreter that is asked below.
  const real = path && !programs.mayBeWritten(path) && realPath(path);
  const state = real && readState(real, LONGEST_SCRIPT);
  const start = state && 'bytes' in state ? state.bytes.toString('utf8', 0, 512) : '';
  if (!start.startsWith('#!')) return [];
  // pip names an interpreter with a long path on the second line.
  const named = /^#!(?:.*?|\/bin\/sh\n'''exec' .*?)([^\s"']*\bpython[\d.]*)(?=[\s"'])/.exec(start)?.[1];
  const mayBePython = IN_PYTHON.some((each) => basename(name).includes(each));
  const names = named ? [named] : mayBePython ? ['python3', 'python', process.env.CLOUDSDK_PYTHON] : [];
  return names.flatMap((each) => (each && (isAbsolute(each) ? each : programs.find(each))) || []);
}

function importsOf(programs: TrustedPrograms, python: string): string[] {
  const options = { cwd: '/', env: programs.env, encoding: 'utf8', timeout: 20 * SECOND } as const;
  const { stdout, signal } = spawnSync(python, withoutPathFiles('print(*sites, sep="\\n")'), options);
  if (signal) throw new Error(`${python} did not tell where its packages are.`);
  return (stdout?.match(/^\/.*/gm) ?? []).flatMap((site) =>
    entriesOf(site)
      .filter(({ name }) => name.endsWith('.pth'))
      .flatMap(({ name }) => readText(realPath(join(site, name)) ?? '')?.match(/^(?!#|import\s).*\S/gm) ?? [])
      .map((line) => resolve(site, line)),
  );
}

/** The places that a command can write, and from which one of these programs would load Python code. */
export function writablePythonCode(programs: TrustedPrograms, names: string[]): string[] {
  const started = names.flatMap((name) => (SIGNS_IN.test(name) ? IN_PYTHON : name));
  const pythons = new Set(started.flatMap((name) => interpretersOf(programs, name)));
  const paths = [...pythons].flatMap((python) =>
    programs.mayBeWritten(python) ? python : importsOf(programs, python),
  );
  return [...new Set(paths)].filter((path) => programs.mayBeWritten(path));
}
