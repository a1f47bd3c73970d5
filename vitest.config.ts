import { defineConfig } from 'vitest/config';

const endToEnd = { testTimeout: 600_000, hookTimeout: 300_000 };

export default defineConfig({
  test: {
    // The end-to-end tests mostly wait, and each has a namespace and an operator of its own.
    maxWorkers: process.env.OS_CLOUD ? 6 : 4,
    projects: [
      {
        test: {
          name: 'unit',
          include: ['test/unit/**/*.test.ts'],
          testTimeout: 120_000,
          hookTimeout: 180_000,
        },
      },
      {
        test: {
          name: 'e2e',
          include: ['test/e2e/**/*.test.ts', 'test/faults/real/*.test.ts'],
          globalSetup: ['test/support/cluster.ts'],
          // Files share their modules, whose loading costs more than most tests.
          isolate: false,
          ...endToEnd,
        },
      },
      { test: { name: 'fidelity', include: ['test/fidelity/**/*.test.ts'], isolate: false, ...endToEnd } },
      {
        test: {
          name: 'faults',
          include: ['test/faults/*.test.ts'],
          testTimeout: 3 * 3_600_000,
          isolate: false,
        },
      },
      {
        test: {
          name: 'kill',
          include: ['test/cloud/*.test.ts'],
          testTimeout: 1_200_000,
          hookTimeout: 300_000,
        },
      },
    ],
  },
});
