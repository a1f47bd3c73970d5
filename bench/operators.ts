// The operators as processes. Moorage has a control plane of its own, since its CRDs have the names of its peers'.
import { execFile } from 'node:child_process';
import { readdirSync, readFileSync, writeFileSync } from 'node:fs';
import { join, resolve } from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import { promisify } from 'node:util';
import { request } from 'undici';
import { parseAllDocuments } from 'yaml';
import { selfSignedCertificate } from '../src/common/certificates.ts';
import { customResourceDefinitions } from '../src/engine/crd.ts';
import { applyObject } from '../src/kube/verbs.ts';
import { startChild } from '../src/local/child.ts';
import { onFreePort } from '../src/local/ports.ts';
import { installApis, untilWebhooksAnswer } from '../src/operator/apis.ts';
import { clusterId } from '../src/operator/owner.ts';
import { installClusterApi } from '../test/support/capi-crds.ts';
import { startBareCluster } from '../test/support/cluster.ts';

const TICKS_PER_SECOND = 100;
const HEAP_ON_SIGNAL = `data:text/javascript,
  import { writeFileSync } from 'node:fs';
  process.on('SIGUSR2', () => { gc(); writeFileSync('heap', String(process.memoryUsage().heapUsed)); });`;
/** The API server is the bottleneck of the large rows, and these spare it much of its collecting. etcd's usual quota is 2 GiB. */
const ROOMY = { GOGC: '500', GOMEMLIMIT: '10GiB', ETCD_QUOTA_BACKEND_BYTES: String(16 * 2 ** 30) };
const freePort = () => onFreePort(async (port) => port);

/** `argsFor` is given the address at which the program is to serve /readyz. */
async function launch({ directory, kubeconfig }, name, program, argsFor) {
  const health = `127.0.0.1:${await freePort()}`;
  const options = { cwd: directory, env: { KUBECONFIG: kubeconfig }, log: join(directory, `${name}.log`) };
  const child = startChild(program, argsFor(health), options);
  const isReady = async () => (await request(`http://${health}/readyz`, { reset: true })).statusCode === 200;
  while (!(await isReady().catch(() => false))) {
    if (!child.running) throw child.failure();
    await sleep(50);
  }
  const proc = (file) => readFileSync(`/proc/${child.pid}/${file}`, 'utf8');
  const mebibytes = (field) => Number(new RegExp(`${field}:\\s*(\\d+)`).exec(proc('status'))?.[1]) / 1024;
  return {
    failure: (what) => child.failure(what),
    stop: () => child.stop(10_000),
    /** What is still reachable, in MiB. Only Moorage answers, through `HEAP_ON_SIGNAL`. */
    async heap() {
      const file = join(directory, 'heap');
      writeFileSync(file, '');
      process.kill(child.pid, 'SIGUSR2');
      while (readFileSync(file, 'utf8') === '') await sleep(50);
      return Number(readFileSync(file, 'utf8')) / 2 ** 20;
    },
    memory: () => mebibytes('VmRSS'),
    peakMemory: () => mebibytes('VmHWM'),
    cpu() {
      const [user, system] = proc('stat').split(') ')[1].split(' ').slice(11, 13);
      return (Number(user) + Number(system)) / TICKS_PER_SECOND;
    },
  };
}

const scope = (namespaces) => namespaces.map((namespace) => `--namespace=${namespace}`);

/** Builds the program, and installs its CRDs. `nodeFlags` go to Node itself. */
export async function moorageSite(nodeFlags) {
  const site = await startBareCluster(ROOMY);
  const dist = join(site.directory, 'dist');
  await promisify(execFile)(process.execPath, ['scripts/build.js', dist]);
  await Promise.all([installApis(site.client), installClusterApi(site.client)]);
  const ownerId = await clusterId(site.client);
  const webhooks = `--webhook-url=https://127.0.0.1:${await freePort()}`;
  const forNode = [...nodeFlags, '--expose-gc', `--import=${HEAP_ON_SIGNAL}`];
  const usual = [join(dist, 'moorage.js'), 'run', '--allow-networks=127.0.0.0/8'];
  /** An API server `elsewhere` is one in memory, which calls no webhooks. */
  async function start(namespaces, flags = [], heapMiB?, elsewhere?) {
    const heap = heapMiB ? [`--max-old-space-size=${heapMiB}`] : [];
    const argsFor = (health) => [
      ...forNode,
      ...heap,
      ...usual,
      elsewhere ? `--owner-id=${ownerId}` : webhooks,
      `--health-addr=${health}`,
      ...scope(namespaces),
      ...flags,
    ];
    const running = await launch({ ...site, ...elsewhere }, 'moorage', process.execPath, argsFor);
    if (!elsewhere) await untilWebhooksAnswer(site.client);
    return running;
  }
  /** It fails if the plan finds something to change. */
  async function plan(namespace, objects) {
    const file = join(site.directory, 'planned.json');
    writeFileSync(file, JSON.stringify({ apiVersion: 'v1', kind: 'List', items: objects }));
    const args = ['plan', '-f', file, '-n', namespace, '--kubeconfig', site.kubeconfig];
    await promisify(execFile)(process.execPath, [join(dist, 'moorage.js'), ...args], { env: {} });
  }
  return { ...site, plan, providerVersion: 'v1beta2', start: { Moorage: start } };
}

/** CAPO's webhooks are left unregistered, which can only make it quicker. */
export async function peerSite({ orc, capo, crds }) {
  const site = await startBareCluster(ROOMY);
  const files = crds.flatMap((folder) => readdirSync(folder).map((file) => join(folder, file)));
  for (const document of files.flatMap((file) => parseAllDocuments(readFileSync(file, 'utf8')))) {
    const crd = document.toJS();
    await applyObject(site.client, customResourceDefinitions, {
      ...crd,
      spec: { ...crd.spec, conversion: undefined },
    });
  }
  await installClusterApi(site.client);
  const { cert, key } = await selfSignedCertificate({ names: ['127.0.0.1'], days: 1 });
  writeFileSync(join(site.directory, 'tls.crt'), cert);
  writeFileSync(join(site.directory, 'tls.key'), key);
  const webhooks = [`--webhook-port=${await freePort()}`, `--webhook-cert-dir=${site.directory}`];
  const starter = (name, binary, usual) =>
    binary &&
    ((namespaces, flags = []) =>
      launch(site, name, resolve(binary), (health) => [...usual(health), ...scope(namespaces), ...flags]));
  const start = {
    ORC: starter('orc', orc, (health) => [
      `--health-probe-bind-address=${health}`,
      '--metrics-bind-address=0',
    ]),
    CAPO: starter('capo', capo, (health) => [
      `--health-addr=${health}`,
      '--diagnostics-address=0',
      ...webhooks,
    ]),
  };
  return { ...site, providerVersion: 'v1beta1', start };
}
