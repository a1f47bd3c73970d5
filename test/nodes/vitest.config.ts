import { defineConfig } from 'vitest/config';

// Start these with test/nodes/run. Each test builds on the one before it, so the first failure ends the run.
export default defineConfig({
  test: {
    include: ['test/nodes/*.test.ts'],
    bail: 1,
    reporters: 'verbose',
    disableConsoleIntercept: true,
    testTimeout: 3_600_000,
    hookTimeout: 1_800_000,
  },
});
