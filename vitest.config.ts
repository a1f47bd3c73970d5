import { defineConfig } from 'vitest/config';

/** The end-to-end tests that fit in `npm test`. The rest are `npm run test:slow`. */
const CENTRAL = [
  'test/e2e/{attachments,engine,floating-ips,images,lifecycle,machines,manual,orc-take-over,tenants}.test.ts',
];

// Files share their modules, whose loading costs more than most tests.
const patient = { isolate: false, testTimeout: 600_000, hookTimeout: 300_000 };
const endToEnd = { ...patient, globalSetup: ['test/support/cluster.ts'] };

export default defineConfig({
  test: {
    // The end-to-end tests mostly wait, and each has a namespace and an operator of its own.
    maxWorkers: 4,
    projects: [
      { test: { ...patient, name: 'unit', include: ['test/unit/**/*.test.ts'] } },
      { test: { ...endToEnd, name: 'e2e', include: CENTRAL } },
      {
        test: { ...endToEnd, name: 'slow', include: ['test/{e2e,faults/real}/*.test.ts'], exclude: CENTRAL },
      },
      { test: { ...patient, name: 'fidelity', include: ['test/fidelity/*.test.ts'] } },
      { test: { ...patient, name: 'upgrade', include: ['test/upgrade/*.test.ts'] } },
      { test: { ...patient, name: 'kill', include: ['test/cloud/*.test.ts'], testTimeout: 1_200_000 } },
      {
        test: { ...patient, name: 'faults', include: ['test/faults/*.test.ts'], testTimeout: 12 * 3_600_000 },
      },
    ],
  },
});
