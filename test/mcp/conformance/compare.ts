// Compares the conformance suite's results on one server, direct and through the gateway. See docs/mcp.md.
import { parseArgs } from 'node:util';
import { differences, type Results, Suite } from './suite.js';

const { values, positionals: command } = parseArgs({
  allowPositionals: true,
  options: {
    node: { type: 'string', default: process.execPath },
    url: { type: 'string' },
    suite: { type: 'string' },
    requirements: { type: 'string' },
  },
});
if (!values.url && command.length === 0) {
  console.error('Usage: compare.ts [--node NODE22] [--suite FILE] [--requirements REVISION] (--url URL | -- COMMAND…)');
  process.exit(2);
}

function tally(results: Results): string {
  const statuses = Object.values(results);
  return [...new Set(statuses)]
    .map((kind) => `${statuses.filter((status) => status === kind).length} ${kind}`)
    .sort()
    .join(', ');
}

const flags = values.requirements ? ['--requirements', values.requirements] : [];
const suite = new Suite(values.node, { suite: values.suite, flags });
try {
  // Some scenarios change the server, so each run gets its own where it can.
  const server = async () => values.url ?? suite.server(command);
  const direct = await suite.run(await server());
  const relayed = await suite.run(await suite.gateway(['--url', await server()]));
  const found = differences(direct, relayed);
  console.log([`direct: ${tally(direct)}`, `through the gateway: ${tally(relayed)}`, ...found].join('\n'));
  process.exitCode = found.length === 0 && Object.keys(direct).length > 0 ? 0 : 1;
} finally {
  await suite.close();
}
