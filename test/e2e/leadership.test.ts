// Two real processes under one Lease. The tests run at once, so they also show installations leading side by side.
import { once } from 'node:events';
import { connect, createServer } from 'node:net';
import { afterAll, beforeAll, expect } from 'vitest';
import { leases } from '../../src/kube/lease.ts';
import { getObject } from '../../src/kube/verbs.ts';
import { leaseName } from '../../src/operator/operator.ts';
import { WATCH_FILTER } from '../../src/resources/labels.ts';
import { buildProgram } from '../support/replica.ts';
import { operatorConfig } from '../support/service-account.ts';
import { test } from '../support/world.ts';

const ELECTION = [
  '--leader-elect=true',
  '--leader-elect-lease-duration=7s',
  '--leader-elect-renew-deadline=6s',
  '--leader-elect-retry-period=300ms',
];

let program;
beforeAll(async () => void (program = await buildProgram()));
afterAll(() => program.close());

/** A way to the API server that can be made to swallow everything, as a broken network does. */
async function cable(server) {
  const sockets = [];
  let whole = true;
  const proxy = createServer((near) => {
    sockets.push(near.on('error', () => {}));
    if (!whole) return;
    const far = connect(Number(new URL(server).port), '127.0.0.1').on('error', () => {});
    sockets.push(near.pipe(far));
    far.pipe(near);
  });
  await once(proxy.listen(0, '127.0.0.1'), 'listening');
  return {
    server: `https://127.0.0.1:${proxy.address().port}`,
    cut() {
      whole = false;
      for (const socket of sockets) socket.unpipe();
    },
    close() {
      for (const socket of sockets) socket.destroy();
      proxy.close();
    },
  };
}

/** Runs `mishap` on the leader once the cloud has made a network, and before the leader has heard so. */
async function failOver(createWorld, mishap) {
  const world = await createWorld({ simulator: {} });
  const { namespace, simulator } = world;
  await world.operator.stop();
  const kube = { ...(await operatorConfig(world.kubeconfig)), namespace: 'moorage-system' };
  const line = await cable(kube.server);
  world.afterwards(() => line.close());
  const flags = [...ELECTION, `--namespace=${namespace}`, `--owner-id=${namespace}`];
  const leader = await program.run({ ...kube, server: line.server }, flags);
  await leader.logged('starting the controllers');
  const standby = await program.run(kube, flags);
  await standby.logged('started');
  expect(await standby.readiness()).toBe('ok\nstanding by for the Lease\n');

  const isCreate = ({ method, path }) => method === 'POST' && path.endsWith('/networks');
  const struck = new Promise((resolve) => {
    const remove = simulator.intercept(async (request, proceed) => {
      const reply = await proceed();
      if (isCreate(request)) {
        remove();
        resolve(await mishap({ leader, line }));
      }
      return reply;
    });
  });
  await world.manage('Network', 'in-flight');
  await struck;
  await world.manage('Network', 'later');
  await world.settled('Network', 'in-flight');
  await world.settled('Network', 'later');

  async function finish() {
    expect(simulator.requests.filter(isCreate)).toHaveLength(2);
    expect(await standby.kill('SIGTERM')).toBe(0);
    const address = { namespace: kube.namespace, name: leaseName({ namespaces: [namespace] }) };
    const { spec } = await getObject(world.client, leases, address);
    expect(spec).toMatchObject({ holderIdentity: '', leaseTransitions: 1 });
  }
  return { world, leader, finish };
}

test('a leader that is killed is replaced, and nothing is made twice', async ({ createWorld }) => {
  const { finish } = await failOver(createWorld, ({ leader }) => leader.kill('SIGKILL'));
  await finish();
});

test('a leader that wakes from a long pause sends nothing, and exits', async ({ createWorld }) => {
  const { world, leader, finish } = await failOver(createWorld, (it) => it.leader.signal('SIGSTOP'));
  const [objects, requests] = [await world.list('Network'), world.simulator.requests.length];
  expect(await leader.kill('SIGCONT')).toBe(1);
  await leader.logged('could not be renewed in time');
  expect(await world.list('Network')).toEqual(objects);
  expect(world.simulator.requests.slice(requests).filter(({ method }) => method !== 'GET')).toEqual([]);
  await finish();
});

test('a leader that is cut off from Kubernetes exits', async ({ createWorld }) => {
  const { leader, finish } = await failOver(createWorld, ({ line }) => line.cut());
  expect(await leader.exited).toBe(1);
  await leader.logged('could not be renewed in time');
  await finish();
});

test('installations split by namespace and by label work side by side', async ({ createWorld }) => {
  const [shared, apart] = await Promise.all([createWorld({ simulator: {} }), createWorld({ simulator: {} })]);
  await Promise.all([shared.operator.stop(), apart.operator.stop()]);
  const kube = { ...(await operatorConfig(shared.kubeconfig)), namespace: 'moorage-system' };
  await shared.manage('Network', 'nobodys');

  async function install(world, name, watchFilter) {
    const { namespace } = world;
    const filter = watchFilter ? [`--watch-filter=${watchFilter}`] : [];
    const replica = await program.run(kube, [
      '--leader-elect=true',
      '--leader-elect-lease-duration=1m',
      '--leader-elect-renew-deadline=50s',
      `--namespace=${namespace}`,
      `--owner-id=${namespace}`,
      ...filter,
    ]);
    await world.manage('Network', name, {}, { metadata: { labels: { [WATCH_FILTER]: name } } });
    await replica.logged('Created network');
    await world.settled('Network', name);
    const address = { namespace: kube.namespace, name: leaseName({ namespaces: [namespace], watchFilter }) };
    return { replica, holder: (await getObject(world.client, leases, address)).spec.holderIdentity };
  }
  const all = await Promise.all([
    install(shared, 'blue', 'blue'),
    install(shared, 'green', 'green'),
    install(apart, 'red'),
  ]);

  expect(new Set(all.map(({ holder }) => holder)).size).toBe(3);
  const handled = ({ replica }) => replica.lines.flatMap((line) => JSON.parse(line).name ?? []);
  expect(all.map(handled)).toEqual([['blue'], ['green'], ['red']]);
  expect((await shared.get('Network', 'nobodys')).status).toBeUndefined();
  expect(await Promise.all(all.map(({ replica }) => replica.kill('SIGTERM')))).toEqual([0, 0, 0]);
});
