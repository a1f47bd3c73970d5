import { defineConfig } from 'vitest/config';

/** The end-to-end tests that fit in `npm test`. The rest are `npm run test:slow`. */
const CENTRAL = [
  'test/e2e/{attachments,engine,floating-ips,images,lifecycle,manual,orc-take-over,tenants}.test.ts',
];
/** Each starts a control plane of its own, which with our CRDs takes 13 s of CPU. They are `npm run test:slow` too. */
const OWN_CONTROL_PLANE = [
  'test/unit/{clusterapi/api-server,local/control-plane,operator/installation}.test.ts',
];
/** In `npm test`, but too long for `npm run test:unit`. */
const LONG = [
  'test/unit/{clusterapi/conversion-properties,local/binaries,local/child,simulator/time}.test.ts',
];

// Files share their modules, whose loading costs more than most tests. They make much short-lived garbage, for which
// Node 20's young generation is too small.
const patient = {
  execArgv: ['--max-semi-space-size=64'],
  isolate: false,
  testTimeout: 600_000,
  hookTimeout: 300_000,
};
// Compiling takes much of a short run's time. Where there is a global setup, this cache crashes Vitest as it ends.
const cached = { ...patient, experimental: { fsModuleCache: true } };
const endToEnd = { ...patient, globalSetup: ['test/support/cluster.ts'] };

export default defineConfig({
  test: {
    // The end-to-end tests mostly wait, and each has a namespace and an operator of its own.
    maxWorkers: 4,
    projects: [
      {
        test: {
          ...cached,
          name: 'unit',
          include: ['test/unit/**/*.test.ts'],
          exclude: [...OWN_CONTROL_PLANE, ...LONG],
        },
      },
      { test: { ...cached, name: 'long', include: LONG } },
      { test: { ...endToEnd, name: 'e2e', include: CENTRAL } },
      {
        test: { ...endToEnd, name: 'slow', include: ['test/{e2e,faults/real}/*.test.ts'], exclude: CENTRAL },
      },
      { test: { ...patient, name: 'control-plane', include: OWN_CONTROL_PLANE } },
      { test: { ...cached, name: 'fidelity', include: ['test/fidelity/*.test.ts'] } },
      { test: { ...patient, name: 'upgrade', include: ['test/upgrade/*.test.ts'] } },
      { test: { ...patient, name: 'kill', include: ['test/cloud/*.test.ts'], testTimeout: 1_200_000 } },
      {
        test: { ...cached, name: 'faults', include: ['test/faults/*.test.ts'], testTimeout: 12 * 3_600_000 },
      },
    ],
  },
});
