import { spawn } from 'node:child_process';
import { text } from 'node:stream/consumers';
import { codeOf } from '../util/system-errors.js';
import { CannotSave } from './limits.js';

/** Not the user's PATH, which may lead into the workspace. */
const SYSTEM_PATH = '/usr/bin:/bin:/usr/local/bin:/opt/homebrew/bin:/run/current-system/sw/bin';

export type Started = ReturnType<typeof start>;

/** Starts one of the system's programs with none of the user's environment. `ended` rejects unless it succeeds. */
export function start(program: string, args: string[], env: Record<string, string> = {}, goodCodes = [0]) {
  const child = spawn(program, args, { cwd: '/', env: { PATH: SYSTEM_PATH, LC_ALL: 'C', ...env } });
  const complaint = text(child.stderr).catch(() => '');
  const ended = new Promise<void>((resolve, reject) => {
    child.on('error', (error) =>
      reject(codeOf(error) === 'ENOENT' ? new CannotSave(`${program} is not installed`) : error),
    );
    child.on('close', async (code, signal) => {
      if (code !== null && goodCodes.includes(code)) resolve();
      else reject(new Error(`${program} failed: ${(await complaint).trim().split('\n')[0] || (signal ?? code)}`));
    });
  });
  // Both are reported when `ended` is awaited.
  ended.catch(() => {});
  child.stdin.on('error', () => {});
  return { stdin: child.stdin, stdout: child.stdout, ended };
}

export async function outputOf({ stdin, stdout, ended }: Started, input?: Buffer | string): Promise<Buffer> {
  stdin.end(input);
  const [chunks] = await Promise.all([stdout.toArray(), ended]);
  return Buffer.concat(chunks);
}
