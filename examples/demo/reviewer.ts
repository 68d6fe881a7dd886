import { strict as assert } from 'node:assert';
import { execFile, spawn } from 'node:child_process';
import { once } from 'node:events';
import { createInterface } from 'node:readline/promises';
import { setTimeout as sleep } from 'node:timers/promises';
import { fileURLToPath } from 'node:url';
import { promisify } from 'node:util';

export const CLI = fileURLToPath(new URL('../../dist/cli.js', import.meta.url));

export interface Held {
  id: string;
  session: string;
  /** Settles when the agent has had its result. */
  answered: Promise<unknown>;
}

/** Answers through the real command line, in another process. At a terminal, the person does the answering. */
export class Reviewer {
  readonly #store: string;
  readonly #atTerminal = process.stdin.isTTY && process.stdout.isTTY;

  constructor(store: string) {
    this.#store = store;
  }

  /** At a terminal, serves the inbox on the same queue until the demo ends. */
  async offerInbox(): Promise<void> {
    if (!this.#atTerminal)
      return console.log('At a terminal you give the answers, there or in the inbox in your browser.');
    const args = [CLI, 'serve', '--port', '0', '--json', '--policy', 'read-only', '--store', this.#store];
    const server = spawn(process.execPath, args, { stdio: ['ignore', 'pipe', 'inherit'] });
    process.on('exit', () => server.kill());
    for await (const line of createInterface({ input: server.stdout })) {
      console.log(`You are the reviewer. Answer here, or in the inbox:\n\n  ${JSON.parse(line).signIn}\n`);
      server.stdout.destroy();
      server.unref();
      return this.pause('Open that link if you like, and press Enter to begin. ');
    }
    assert.fail('holdpoint serve ended without listening.');
  }

  /** Shows a command and runs it. */
  async run(args: string[], expectedCode = 0): Promise<void> {
    console.log(`$ holdpoint ${args.map((word) => (word.includes(' ') ? `"${word}"` : word)).join(' ')}`);
    const [code] = await once(this.#start(args), 'exit');
    assert.equal(code, expectedCode, `holdpoint ${args[0]} ended with code ${code}.`);
  }

  /** The request for a call, or `undefined` if the call ended without one. */
  async requestFor(answered: Promise<unknown>): Promise<Held | undefined> {
    for (;;) {
      const { stdout } = await promisify(execFile)(process.execPath, [
        CLI,
        'pending',
        '--json',
        '--store',
        this.#store,
      ]);
      const [request] = JSON.parse(stdout);
      if (request) return { id: request.id.slice(0, 8), session: request.session, answered };
      if (await Promise.race([answered.then(() => true), sleep(50, false)])) return undefined;
    }
  }

  async approve(held: Held): Promise<void> {
    if (this.#atTerminal) return this.#prompt(held, 'Approve this one.');
    await this.run(['show', held.id]);
    await this.run(['approve', held.id]);
  }

  async deny(held: Held, feedback: string): Promise<void> {
    if (this.#atTerminal) return this.#prompt(held, 'Deny this one, and give the agent a reason.');
    await this.run(['deny', held.id, '--feedback', feedback]);
  }

  async stopThenApprove({ id, session }: Held): Promise<void> {
    await this.pause('Press Enter to stop the session, and then to try approving its write. ');
    await this.run(['stop', session]);
    await this.run(['approve', id], 1);
  }

  #start(args: string[]) {
    return spawn(process.execPath, [CLI, ...args, '--store', this.#store], { stdio: 'inherit' });
  }

  async #prompt({ answered }: Held, hint: string): Promise<void> {
    console.log(`${hint} You can do it here or in the inbox.\n\n$ holdpoint watch`);
    const watch = this.#start(['watch']);
    const exited = once(watch, 'exit');
    const left = await Promise.race([exited.then(() => true), answered.then(() => sleep(200, false))]);
    if (left) process.exit(130);
    watch.kill();
    await exited;
    console.log();
  }

  async pause(question: string): Promise<void> {
    if (!this.#atTerminal) return;
    const terminal = createInterface({ input: process.stdin, output: process.stdout });
    await terminal.question(question).catch(() => process.exit(130));
    terminal.close();
  }
}
