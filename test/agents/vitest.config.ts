import { defineConfig } from 'vitest/config';
import { SlowFirst } from '../support/slow-first.js';

export default defineConfig({
  test: {
    include: ['test/agents/**/*.test.ts'],
    globalSetup: ['test/support/build.ts', 'test/agents/harness/install.ts'],
    setupFiles: 'test/support/isolate.ts',
    maxWorkers: 2,
    sequence: { sequencer: SlowFirst },
    testTimeout: 180_000,
    hookTimeout: 180_000,
    expect: { poll: { timeout: 30_000, interval: 50 } },
  },
});
