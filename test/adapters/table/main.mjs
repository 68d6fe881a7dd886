// Prints how often each framework really runs a tool for one approval, on its own and behind a gate.
import { mkdtempSync, rmSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { SCENARIOS } from './scenarios.mjs';
import { FRAMEWORKS, openStage } from './stage.mjs';

async function measure({ calls, afterEffect, play }, framework, guarded) {
  const directory = mkdtempSync(join(tmpdir(), 'holdpoint-frameworks-'));
  try {
    const stage = await openStage({ framework, guarded, directory, calls, afterEffect });
    // Some scenarios make a framework throw. What ran until then still counts.
    const error = await play(stage).then(() => undefined, String);
    return { framework, guarded, error, ...(await stage.close()) };
  } finally {
    rmSync(directory, { recursive: true, force: true });
  }
}

const frameworks = Object.keys(FRAMEWORKS);
const rows = [];
for (const scenario of SCENARIOS) {
  const cells = [];
  for (const framework of frameworks) {
    for (const guarded of [false, true]) cells.push(await measure(scenario, framework, guarded));
  }
  rows.push({ name: scenario.name, due: scenario.due, cells });
}

const header = ['Scenario', 'Due', ...frameworks.flatMap((framework) => [framework, '+ Holdpoint'])];
const body = rows.map(({ name, due, cells }) => [
  name,
  `${due}`,
  ...cells.map(({ paid: { length } }) => (length === due ? `${length}` : `**${length}**`)),
]);
const widths = header.map((_, column) => Math.max(...[header, ...body].map((line) => line[column].length)));
const table = [header, widths.map((width) => '-'.repeat(width)), ...body]
  .map((line) => `| ${line.map((cell, column) => cell.padEnd(widths[column])).join(' | ')} |`)
  .join('\n');

console.log(process.argv.includes('--json') ? JSON.stringify({ rows, table }) : table);
