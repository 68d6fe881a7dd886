import { userInfo } from 'node:os';
import { join } from 'node:path';
import { expect, onTestFinished, test, vi } from 'vitest';
import { configDirectory } from '../config/directories.js';

// Only the path is computed. Through a command, this would read the account's real home.
test.each(['', '.', 'ada'])('with HOME=%j, the policy is not looked for in the working directory', (home) => {
  vi.stubEnv('HOME', home).stubEnv('XDG_CONFIG_HOME', '');
  onTestFinished(() => void vi.unstubAllEnvs());
  expect(configDirectory()).toBe(join(userInfo().homedir, '.config/holdpoint'));
});
