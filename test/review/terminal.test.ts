import { execFileSync } from 'node:child_process';
import { writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { describe, expect, test } from 'vitest';
import { scratch } from '../support/scratch.js';
import { onTerminal, TMUX } from './pty.js';

const built = (name: string) => new URL(`../../dist/${name}.js`, import.meta.url).href;

/** The shell line that runs a program whose gate asks at the terminal. It never closes its gate. */
function program(body: string): string {
  const file = join(scratch(), 'program.mjs');
  writeFileSync(
    file,
    `import { createGate } from '${built('index')}';
    import { terminal } from '${built('channels')}';
    const gate = await createGate({ store: ':memory:', policy: { default: 'ask' }, channels: [terminal({ by: 'ada' })] });
    const refund = gate.guard('refund', async ({ order }) => console.log('paid', order));
    const report = (...outcomes) => console.log(outcomes.map((each) => each.cause ?? each.status).join());
    ${body}`,
  );
  return `'${process.execPath}' '${file}'`;
}

const TWO_AT_ONCE = 'report(...(await Promise.all([refund({ order: 1 }), refund({ order: 2 })])));';

test('with no terminal a request is undeliverable, whatever is piped in', () => {
  const line = `echo yes | ${program(TWO_AT_ONCE)}`;
  expect(execFileSync('sh', ['-c', line], { encoding: 'utf8' })).toBe('undeliverable,undeliverable\n');
});

describe.skipIf(!TMUX)('terminal()', () => {
  test('it asks about one request at a time, and then lets the process end', async () => {
    const terminal = onTerminal(program(TWO_AT_ONCE));
    await terminal.asks('Answer');
    expect(terminal.screen()).not.toContain('order: 2');
    terminal.type('yes\r');
    await terminal.shows('order: 2');
    await terminal.asks('Answer');
    terminal.type('no not that one\r');
    await terminal.shows('succeeded,denied\nexit 0');
    expect(terminal.screen().match(/paid \d/g)).toEqual(['paid 1']);
  });

  test.each(['C-c', 'C-d'])('%s interrupts every waiting request, and denies none', async (key) => {
    const terminal = onTerminal(program(TWO_AT_ONCE));
    await terminal.asks('Answer');
    terminal.press(key);
    await terminal.shows('interrupted,interrupted\nexit 0');
    expect(terminal.screen()).not.toContain('paid');
  });

  test("the program's own line reader hears nothing of the prompt, and works after it", async () => {
    const terminal = onTerminal(
      program(`const chat = (await import('node:readline')).createInterface(process.stdin, process.stdout);
      chat.on('line', (line) => { console.log('heard', line); chat.close(); });
      report(await refund({ order: 1 }));`),
    );
    await terminal.asks('Answer');
    terminal.type('yes\r');
    await terminal.shows('succeeded');
    terminal.type('hello\r');
    await terminal.shows('exit 0');
    expect(terminal.screen().match(/heard \w+/g)).toEqual(['heard hello']);
  });

  test('a person who may not answer makes a request undeliverable', async () => {
    const terminal = onTerminal(
      program(`report(await refund({ order: 1 }, { turn: await gate.beginTurn('s', { owner: 'grace' }) }));`),
    );
    await terminal.asks('Answer');
    terminal.type('yes\r');
    await terminal.shows('undeliverable\nexit 0');
  });

  test('closing the gate takes the prompt away and leaves the request pending', async () => {
    const terminal = onTerminal(
      program(`const waiting = refund({ order: 1 });
      while (!process.stdin.isRaw) await new Promise((resolve) => setTimeout(resolve, 10));
      await gate.close();
      report(await waiting);`),
    );
    await terminal.shows('pending');
    await terminal.shows('exit 0');
  });
});
