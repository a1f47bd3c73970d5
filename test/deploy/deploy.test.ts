// The files in deploy/, as the tools that they are for read them.
import { execFile } from 'node:child_process';
import { readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { promisify } from 'node:util';
import { afterAll, beforeAll, expect, test } from 'vitest';
import { parseAllDocuments } from 'yaml';
import { runCommand } from '../../src/cli/run.ts';
import { createObject } from '../../src/kube/verbs.ts';
import { startBareCluster } from '../support/cluster.ts';
import { applyAll } from '../support/service-account.ts';

const pods = { group: '', version: 'v1', kind: 'Pod', plural: 'pods', namespaced: true };
const run = async (program, ...args) => (await promisify(execFile)(program, args, { maxBuffer: 2 ** 26 })).stdout;
const objectsIn = (yaml) => parseAllDocuments(yaml).flatMap((document) => document.toJS() ?? []);
const fileOf = (path) => objectsIn(readFileSync(`deploy/${path}`, 'utf8'));
const ofKind = (objects, wanted) => objects.filter(({ kind }) => kind === wanted);
const helm = (...args) => run('helm', ...args, '--kube-version=1.34.0');
const chart = async (name, ...args) =>
  objectsIn(await helm('template', name, 'deploy/chart', '--namespace=moorage-system', ...args));

let cluster;
beforeAll(async () => void (cluster = await startBareCluster()));
afterAll(() => cluster.stop());

/** The API server accepts the objects and, under the restricted profile, the pod. Returns the pod's flags. */
async function accept(objects) {
  await applyAll(cluster.client, ofKind(objects, 'Namespace'));
  await applyAll(cluster.client, objects, { dryRun: true });
  const [{ metadata, spec }] = ofKind(objects, 'Deployment');
  const pod = { apiVersion: 'v1', kind: 'Pod', metadata, spec: spec.template.spec };
  await createObject(cluster.client, pods, pod);
  expect(JSON.stringify(pod), 'OpenShift chooses these').not.toMatch(/runAsUser|runAsGroup|fsGroup/);
  const [command, ...args] = pod.spec.containers[0].args;
  expect(command).toBe('run');
  return runCommand()
    .exitOverride()
    .action(() => {})
    .parse(args, { from: 'user' })
    .opts();
}

test('install.yaml', async () => {
  expect(await accept(fileOf('install.yaml'))).toMatchObject({ leaderElect: true, webhookService: 'moorage-webhook' });
});

test("clusterctl's components", async () => {
  const objects = fileOf('clusterctl/infrastructure-components.yaml');
  await accept(objects);
  const { metadata } = ofKind(objects, 'Deployment')[0];
  expect(metadata).toMatchObject({ namespace: 'capo-system', name: 'capo-controller-manager' });
});

test('the chart is install.yaml with other names', async () => {
  await helm('lint', '--strict', 'deploy/chart');
  const objects = await chart('whole', '--set=args[0]=--watch-filter=blue');
  expect(await accept(objects)).toMatchObject({ webhookService: 'moorage-webhook', watchFilter: 'blue' });
  const schemas = (all) => ofKind(all, 'CustomResourceDefinition').map(({ spec }) => spec.versions);
  expect(schemas(objects)).toEqual(schemas(fileOf('install.yaml')));
});

test("the chart for one namespace has nothing outside it, and says what it needs", async () => {
  const alone = '--set=clusterWide=false,apis=false';
  const objects = await chart('tenant', alone, '--set=ownerId=team-a');
  expect(await accept(objects)).toMatchObject({ namespace: ['moorage-system'], ownerId: 'team-a' });
  expect(new Set(objects.map(({ metadata }) => metadata.namespace))).toEqual(new Set(['moorage-system']));
  await expect(chart('tenant', alone)).rejects.toThrow('needs an ownerId');
});

test('promtool accepts the alerts, and the queries of the dashboard', async () => {
  await run('promtool', 'check', 'rules', 'deploy/monitoring/alerts.yaml');
  const [{ panels }] = fileOf('monitoring/dashboard.json');
  const rules = panels.map(({ id, targets: [{ expr }] }) => ({
    record: `panel_${id}`,
    expr: expr.replaceAll('$__rate_interval', '5m'),
  }));
  const file = join(cluster.directory, 'panels.json');
  writeFileSync(file, JSON.stringify({ groups: [{ name: 'panels', rules }] }));
  expect(await run('promtool', 'check', 'rules', file)).toContain(`${panels.length} rules found`);
});

test("the template's load balancer takes a new machine in before a roll can remove the old one", () => {
  const [{ spec }] = ofKind(fileOf('clusterctl/cluster-template.yaml'), 'OpenStackCluster');
  const { delay, maxRetries } = spec.apiServer.managedLoadBalancer.monitor;
  // In `npm run test:nodes`, Cluster API has begun to delete it some 20 s after the new API server started.
  expect(delay * maxRetries).toBeLessThanOrEqual(20);
});
