import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { mkdtempSync, readdirSync, readFileSync, rmSync, writeFileSync } from 'node:fs';
import { createRequire } from 'node:module';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { CLI } from '../../support/cli.js';

const SUITE = createRequire(import.meta.url).resolve('@modelcontextprotocol/conformance/dist/index.js');
const LOOPBACK = new URL('loopback.mjs', import.meta.url).href;

/** The status of each check, by scenario and check. */
export type Results = Record<string, string>;

/** Runs the official conformance suite, which needs Node 22, against servers and gateways that this starts. */
export class Suite {
  readonly #directory = mkdtempSync(join(tmpdir(), 'hp-conformance-'));
  readonly #stops: (() => Promise<unknown>)[] = [];
  readonly #command: string[];

  constructor(node: string, { suite = SUITE, flags = [] }: { suite?: string; flags?: string[] } = {}) {
    this.#command = [node, suite, 'server', ...flags];
  }

  /** Starts a Node program that serves MCP over HTTP, and gives its URL. */
  server(command: string[]): Promise<string> {
    return this.#start(command, { NODE_OPTIONS: `--import ${LOOPBACK}` });
  }

  /** Starts a gateway that allows everything, and gives its URL. */
  gateway(server: string[]): Promise<string> {
    const policy = join(this.#directory, 'policy.json');
    writeFileSync(policy, JSON.stringify({ rules: [{ allow: { tool: '*' }, untrusted: 'allow' }] }));
    const options = ['--store', join(this.#directory, 'store.db'), '--policy', policy, '--listen', '0'];
    return this.#start([process.execPath, CLI, 'mcp', ...options, ...server]);
  }

  async run(url: string): Promise<Results> {
    const output = mkdtempSync(join(this.#directory, 'results-'));
    const [node, ...args] = this.#command;
    await once(spawn(node, [...args, '--url', url, '-o', output], { stdio: ['ignore', 'ignore', 'inherit'] }), 'close');
    const results: Results = {};
    for (const folder of readdirSync(output)) {
      const scenario = folder.replace(/^server-|-\d{4}-\d\d-\d\dT.*$/g, '');
      for (const { id, status } of JSON.parse(readFileSync(join(output, folder, 'checks.json'), 'utf8'))) {
        // INFO is the suite's log of what it saw, and no verdict.
        if (status === 'INFO') continue;
        let name = `${scenario}: ${id}`;
        for (let repeat = 2; name in results; repeat++) name = `${scenario}: ${id} (${repeat})`;
        results[name] = status;
      }
    }
    return results;
  }

  async close(): Promise<void> {
    await Promise.all(this.#stops.map((stop) => stop()));
    rmSync(this.#directory, { recursive: true, force: true });
  }

  #start([program, ...args]: string[], env: object = {}): Promise<string> {
    const child = spawn(program, args, { env: { ...process.env, ...env }, stdio: ['ignore', 'ignore', 'pipe'] });
    const exited = once(child, 'exit');
    this.#stops.push(() => (child.kill() ? exited : Promise.resolve()));
    let said = '';
    return new Promise((resolve, reject) => {
      child.stderr.on('data', (chunk) => {
        said += chunk;
        const [url] = /http:\/\/127\.0\.0\.1:\d+\/mcp/.exec(said) ?? [];
        if (url) resolve(url);
      });
      exited.then(() => reject(new Error(`${program} ended before it listened: ${said}`)), reject);
    });
  }
}

export function differences(direct: Results, relayed: Results): string[] {
  return Object.keys({ ...direct, ...relayed })
    .filter((check) => direct[check] !== relayed[check])
    .map((check) => `${check}: ${direct[check] ?? 'absent'} direct, ${relayed[check] ?? 'absent'} through the gateway`);
}
