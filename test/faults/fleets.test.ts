// Many credentials in one project: what they cost, and that sharing a sweep shows nobody what it could not read.
import { expect, test } from 'vitest';
import { client } from '../../bench/floor.ts';
import { times } from '../../bench/workloads.ts';
import { conditionOf } from '../../src/engine/conditions.ts';
import { keyPairs } from '../../src/openstack/services/keypairs.ts';
import { loadBalancers } from '../../src/openstack/services/load-balancers.ts';
import { networks } from '../../src/openstack/services/networks.ts';
import { bytesOf, callsIn, counted, expectAtMost, inCountedWorld, toCloud } from './rig/counting.ts';
import { DEFAULT_PERIODS, fleetUp, ownCredential } from './rig/fleet.ts';
import { MINUTE } from './rig/world.ts';

const named = (count) => times(count, (n) => `c${n}`);

/** As the cloud controller makes one for a Service. */
async function addServiceBalancer(world, name) {
  const [{ id: vip_subnet_id }] = (await world.get('OpenStackCluster', name)).status.network.subnets;
  return loadBalancers.create(world.api, {
    name: `kube_service_${name}_default_web`,
    description: `Kubernetes external service default/web from cluster ${name}`,
    vip_subnet_id,
    pools: [{ protocol: 'TCP', lb_algorithm: 'ROUND_ROBIN' }],
  });
}

function costsOf(count) {
  return inCountedWorld(DEFAULT_PERIODS, async (world) => {
    const up = await callsIn(world, () => fleetUp(world, named(count), 3));
    const balancers = [];
    for (const name of named(count)) balancers.push(await addServiceBalancer(world, name));
    await world.wait(11 * MINUTE);
    const idle = await callsIn(world, () => world.wait(10 * MINUTE));
    for (const [n, { id }] of balancers.entries()) {
      const { annotations } = (await world.get('OpenStackCluster', `c${n}`)).metadata;
      expect(JSON.parse(annotations['moorage.dev/leftovers']).items.map((item) => item.id)).toEqual([id]);
    }
    const restart = await callsIn(world, async () => {
      world.crash();
      await world.wait(MINUTE / 2);
    });
    return { up, idle, restart };
  });
}

test('five times the clusters cost five times as much: to build, to keep, and at a restart', async () => {
  const [few, many] = [await costsOf(6), await costsOf(30)];
  for (const work of ['up', 'idle', 'restart']) {
    expect(toCloud(many[work]).length / toCloud(few[work]).length, work).toBeLessThan(5.5);
    expect(bytesOf(many[work]) / bytesOf(few[work]), work).toBeLessThan(5.5);
  }
  // Three of each are for the Service's load balancer.
  expectAtMost(30 * (15 + 3), many.idle);
  expect(toCloud(many.restart).filter(({ changing }) => changing)).toEqual([]);
});

/** A Network for each name, under a credential of that name. */
async function networksUnder(world, credentials) {
  const revoke = {};
  for (const [name, more] of Object.entries(credentials)) {
    revoke[name] = await ownCredential(world, name, more);
    for (const each of [name, `${name}-2`])
      await world.manage(
        'Network',
        each,
        {},
        { cloudCredentialsRef: { secretName: name, cloudName: 'own' } },
      );
  }
  await world.wait(2 * MINUTE);
  return revoke;
}

const statusOf = async (world, name) => (await world.get('Network', name)).status;
const listsIn = (calls) => toCloud(calls).filter(({ path }) => path.includes('/networks'));
const THREE = { a: {}, b: {}, c: {} };

counted(
  'credentials that read the same share a sweep, and each reads its own changes',
  DEFAULT_PERIODS,
  async (world) => {
    await networksUnder(world, THREE);
    expect(listsIn(await callsIn(world, () => world.wait(MINUTE)))).toHaveLength(1);
    const { id } = await statusOf(world, 'c');
    await networks.update(world.api, { id }, { name: 'meddled' });
    const calls = listsIn(await callsIn(world, () => world.wait(MINUTE)));
    expect(calls.map(({ path }) => path)).toEqual(['/network/v2.0/networks', `/network/v2.0/networks/${id}`]);
    expect(new Set(calls.map(({ token }) => token)).size).toBe(2);
    expect((await statusOf(world, 'c')).resource.name).toBe('meddled');
  },
);

// The first is the one that asks for all.
for (const revoked of ['a', 'c'])
  counted(
    `a revoked credential (${revoked}) says so, shows no news, and holds up no other`,
    DEFAULT_PERIODS,
    async (world) => {
      await (await networksUnder(world, THREE))[revoked]();
      for (const name of [revoked, 'b'])
        await networks.update(world.api, await statusOf(world, name), { name: 'news' });
      await world.wait(MINUTE + 10_000);
      expect((await statusOf(world, 'b')).resource.name).toBe('news');
      for (const name of [revoked, `${revoked}-2`]) {
        const status = await statusOf(world, name);
        expect(status.resource.name).toBe(name);
        expect(conditionOf({ status }, 'Progressing').message).toContain('cannot sign in');
      }
    },
  );

counted(
  'a credential with access rules, or with other roles, sweeps alone',
  DEFAULT_PERIODS,
  async (world) => {
    const access_rules = ['GET', 'POST'].map((method) => ({ service: 'network', method, path: '/**' }));
    await networksUnder(world, { a: {}, b: {}, ruled: { access_rules } });
    await ownCredential(world, 'reader', { roles: [{ name: 'reader' }] });
    await world.manage('Network', 'read', undefined, {
      cloudCredentialsRef: { secretName: 'reader', cloudName: 'own' },
      managementPolicy: 'unmanaged',
      import: { id: (await statusOf(world, 'a')).id },
    });
    await world.wait(2 * MINUTE);
    expect(listsIn(await callsIn(world, () => world.wait(MINUTE)))).toHaveLength(3);
  },
);

counted(
  'while Keystone cannot check tokens, each sweeps alone and misses nothing',
  DEFAULT_PERIODS,
  async (world) => {
    await networksUnder(world, THREE);
    world.weather.call = ({ method }) => (method === 'HEAD' ? (call) => call.answer(503) : undefined);
    await expectNewsWithinPeriod(world, 'b');
  },
);

const hang = (call) => call.later(call.deadlineMs + 1000).then(() => call.cut());

async function expectNewsWithinPeriod(world, network) {
  for (const name of ['first', 'second']) {
    await networks.update(world.api, await statusOf(world, network), { name });
    await world.wait(MINUTE + 5000);
    expect((await statusOf(world, network)).resource.name).toBe(name);
  }
}

counted('a Keystone that hangs holds up no sweep', DEFAULT_PERIODS, async (world) => {
  await networksUnder(world, Object.fromEntries(named(30).map((name) => [name, {}])));
  world.weather.call = ({ method }) => (method === 'HEAD' ? hang : undefined);
  await world.wait(5 * MINUTE);
  await expectNewsWithinPeriod(world, 'c7');
});

counted('a credential whose requests hang stops asking for the others', DEFAULT_PERIODS, async (world) => {
  await networksUnder(world, THREE);
  const [asker] = listsIn(await callsIn(world, () => world.wait(MINUTE)));
  world.weather.call = ({ token, method }) => (token === asker.token && method === 'GET' ? hang : undefined);
  await world.wait(3 * MINUTE);
  await expectNewsWithinPeriod(world, 'c');
});

counted("one user's key pair does not vouch for another's", DEFAULT_PERIODS, async (world) => {
  const { projectId } = await world.api.scope();
  const keystone = client(world.adminApi, 'identity');
  const user = await keystone.create('user', { name: 'bob', password: 'bobs', domain_id: 'default' });
  const [role] = await keystone.list('roles', { name: 'member' });
  await keystone.call('PUT', ['projects', projectId, 'users', user.id, 'roles', role.id]);
  const { demo } = JSON.parse(world.cloudsYaml).clouds;
  const own = { ...demo, auth: { ...demo.auth, username: 'bob', password: 'bobs' } };
  await world.secret('bob', { 'clouds.yaml': JSON.stringify({ clouds: { own } }) });

  const key = {
    name: 'ops',
    publicKey: 'ssh-ed25519 AAAAC3NzaC1lZDI1NTE5AAAAIOMqqnkVzrm0SdG6UOoqKLsabgH5C9okWi0dh2l9GKJl',
  };
  await world.manage('KeyPair', 'bobs', key, {
    cloudCredentialsRef: { secretName: 'bob', cloudName: 'own' },
  });
  await world.wait(5000);
  await world.manage('KeyPair', 'demos', key);
  await world.wait(2 * MINUTE);
  expect(
    toCloud(await callsIn(world, () => world.wait(MINUTE))).filter(({ method }) => method === 'HEAD'),
  ).toHaveLength(2);
  await keyPairs.remove(world.api, { id: 'ops' });
  await world.wait(MINUTE + 5000);
  expect(conditionOf(await world.get('KeyPair', 'demos'), 'Available').status).toBe('False');
});

counted(
  "endless polling does not take a budget's whole from the sweeps",
  { ...DEFAULT_PERIODS, qps: 2 },
  async (world) => {
    await networksUnder(world, { a: {} });
    for (const name of times(40, (n) => `absent-${n}`)) {
      const spec = {
        cloudCredentialsRef: world.admin,
        managementPolicy: 'unmanaged',
        import: { filter: { name } },
      };
      await world.apply('Network', name, { spec });
    }
    await world.wait(MINUTE);
    await networks.update(world.api, await statusOf(world, 'a'), { name: 'news' });
    await world.wait(6 * MINUTE);
    expect((await statusOf(world, 'a')).resource.name).toBe('news');
  },
);

test('one change in the cloud does not wake every object that waits for another', async () => {
  const runs = [];
  const around = (_, { metadata }, run) => (runs.push(metadata.name), run());
  await inCountedWorld({ around }, async (world) => {
    await world.manage('Subnet', 'waiting', { networkRef: 'absent', ipVersion: 4, cidr: '10.1.0.0/24' });
    // The first of a kind puts its guard on the Secret, which wakes all who read that.
    await world.manage('Router', 'first', {});
    await world.settle();
    runs.length = 0;
    await world.manage('Router', 'other', {});
    await world.settle();
    expect(runs).toContain('other');
    expect(runs).not.toContain('waiting');
  });
});
