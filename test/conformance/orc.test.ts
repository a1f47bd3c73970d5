// Runs ORC's end-to-end cases. CONFORMANCE names the runner, and CONFORMANCE_ARGS may choose cases.
// The cases are those of the folders beside the runner: ORC's release, and what ORC 3 adds.
import { spawn, spawnSync } from 'node:child_process';
import { once } from 'node:events';
import { existsSync } from 'node:fs';
import { writeFile } from 'node:fs/promises';
import { delimiter, dirname, join } from 'node:path';
import { expect, onTestFinished, test } from 'vitest';
import { findBinaries } from '../../src/local/binaries.ts';
import { startSimulator } from '../../src/simulator/index.ts';
import { realCloud } from '../support/cloud.ts';
import { startCluster } from '../support/cluster.ts';
import { TestOperator } from '../support/operator.ts';

test("ORC's cases pass, and leave nothing in the simulator", async () => {
  const { CONFORMANCE, CONFORMANCE_ARGS = '', OS_CLIENT_CONFIG_FILE, PATH } = process.env;
  expect(CONFORMANCE, 'CONFORMANCE must name the runner').toBeDefined();
  const { kubeconfig, directory, stop } = await startCluster();
  onTestFinished(stop);

  const simulator = realCloud ? undefined : await startSimulator({});
  onTestFinished(() => simulator?.close());
  const clouds = simulator ? join(directory, 'clouds.yaml') : OS_CLIENT_CONFIG_FILE;
  if (simulator) await writeFile(clouds, simulator.cloudsYaml);

  const operator = new TestOperator(kubeconfig, {
    ownerId: directory,
    namespaces: [],
    observePeriodMs: 60_000,
  });
  await operator.start();
  onTestFinished(() => operator.stop());

  const { kubectl } = await findBinaries({ env: process.env });
  const chosen = CONFORMANCE_ARGS.split(' ').filter(Boolean);
  const folders = ['cases', 'cases-3'].map((name) => join(dirname(CONFORMANCE), name)).filter(existsSync);
  const cases = chosen.includes('--cases') ? [] : folders.flatMap((folder) => ['--cases', folder]);
  // Its setup calls `openstack zone create`, which the runner's stand-in for that program lacks.
  const unrunnable = ['--skip', 'dnszone/dnszone-import'];
  const args = ['--clouds', clouds, '--parallel', '16', ...cases, ...unrunnable, ...chosen];
  const env = { ...process.env, KUBECONFIG: kubeconfig, PATH: dirname(kubectl) + delimiter + PATH };
  const [status] = await once(spawn(CONFORMANCE, args, { env, stdio: 'inherit' }), 'exit');
  expect(status).toBe(0);
  if (simulator) expect(simulator.inventory()).toEqual({});
});

const check = join(dirname(process.env.CONFORMANCE ?? '.'), '../api/check');

test.runIf(existsSync(check)).for(['orc', 'orc-2.6', 'orc-3', 'capo', 'capo-0.14'])(
  'the CRDs have no gap against %s',
  (api) => {
    const { status, stdout, stderr } = spawnSync(check, ['deploy/install.yaml', api], { encoding: 'utf8' });
    expect(status, stdout + stderr).toBe(0);
  },
);
