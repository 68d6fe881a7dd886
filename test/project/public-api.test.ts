import { execFileSync } from 'node:child_process';
import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, onTestFinished, test } from 'vitest';
import { createProgram } from '../../src/cli/program.js';
import { createServer } from '../../src/server/index.js';
import { scratch } from '../support/scratch.js';
import { reportOf } from './declarations.js';

// What is in api/ has been promised to users. `npx vitest run test/project -u` records an addition.

test('the exports are those in api/exports.txt', async () => {
  const types = scratch();
  execFileSync('npx', ['tsc', '-p', 'tsconfig.build.json', '--outDir', types, '--removeComments']);
  const entryPoints = Object.entries<any>(JSON.parse(readFileSync('package.json', 'utf8')).exports)
    .filter(([, target]) => target.types)
    .map(([subpath, target]) => [join('holdpoint', subpath), target.types.replace('./dist/types', types)]);
  await expect(reportOf(entryPoints)).toMatchFileSnapshot('../../api/exports.txt');
}, 180_000);

const commandsUnder = (command, path = command.name()) => [
  { command, path },
  ...command.commands.flatMap((child) => commandsUnder(child, `${path} ${child.name()}`)),
];

const choicesOf = ({ argChoices }) => (argChoices ? ` (${argChoices.join('|')})` : '');

function usageOf(word) {
  const name = `${word.name()}${word.variadic ? '...' : ''}`;
  return `${word.required ? `<${name}>` : `[${name}]`}${choicesOf(word)}`;
}

test('the commands and flags are those in api/commands.txt, and --help describes each', async () => {
  const commands = commandsUnder(createProgram());
  const lines = commands.flatMap(({ command, path }) => [
    [path, ...command.registeredArguments.map(usageOf)].join(' '),
    ...command.options.map((flag) => `  ${flag.flags}${choicesOf(flag)}`),
  ]);
  await expect(`${lines.join('\n')}\n`).toMatchFileSnapshot('../../api/commands.txt');
  const undescribed = commands.filter(
    ({ command }) =>
      !command.description() || [...command.options, ...command.registeredArguments].some((part) => !part.description),
  );
  expect(undescribed.map(({ path }) => path)).toEqual([]);
});

test('the routes are those in api/openapi.json', async () => {
  const server = await createServer({ store: ':memory:', policy: {} });
  onTestFinished(() => server.close());
  const document = await (await server.fetch(new Request('http://localhost/v1/openapi.json'))).json();
  // Each store names its cookie differently.
  document.components.securitySchemes.cookie.name = 'holdpoint_…';
  await expect(`${JSON.stringify(document, undefined, 1)}\n`).toMatchFileSnapshot('../../api/openapi.json');
});
