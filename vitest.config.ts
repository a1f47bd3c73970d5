import { defineConfig } from 'vitest/config';

export default defineConfig({
  test: {
    projects: [
      {
        // The files share their modules, which are most of a sample's cost.
        test: {
          name: 'faults',
          include: ['test/faults/*.test.ts'],
          testTimeout: 3 * 3_600_000,
          isolate: false,
        },
      },
      {
        test: { name: 'unit', include: ['test/unit/**/*.test.ts'], testTimeout: 30_000, hookTimeout: 60_000 },
      },
      {
        test: {
          name: 'fidelity',
          include: ['test/fidelity/**/*.test.ts'],
          testTimeout: 240_000,
          hookTimeout: 240_000,
        },
      },
      {
        test: {
          name: 'e2e',
          include: ['test/e2e/**/*.test.ts', 'test/faults/real/*.test.ts'],
          globalSetup: ['test/support/cluster.ts'],
          testTimeout: 600_000,
          hookTimeout: 300_000,
          // These tests mostly wait, and each has a namespace and an operator of its own.
          sequence: { concurrent: true },
          maxConcurrency: 4,
        },
      },
    ],
  },
});
