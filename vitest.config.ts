import { defineConfig } from 'vitest/config';
import { SlowFirst } from './test/support/slow-first.js';

export default defineConfig({
  test: {
    include: ['{src,test,inbox,examples}/**/*.test.{ts,tsx}'],
    exclude: ['**/node_modules', 'test/agents'],
    globalSetup: ['test/support/build.ts', 'test/support/postgres-setup.ts'],
    setupFiles: 'test/support/isolate.ts',
    // Most tests wait on other processes, so even two cores keep three files busy.
    maxWorkers: 3,
    sequence: { sequencer: SlowFirst },
    testTimeout: 60_000,
    hookTimeout: 60_000,
    expect: { poll: { timeout: 20_000, interval: 20 } },
  },
});
