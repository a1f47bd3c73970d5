// Mistakes in a cluster's manifests, and their correction.
import { expect, test } from 'vitest';
import { admit } from '../../src/clusterapi/admission/index.ts';
import {
  openStackClusters,
  openStackFloatingIPPools,
  openStackMachines,
} from '../../src/clusterapi/api/kinds.ts';
import { conditionOf } from '../../src/engine/conditions.ts';
import { events } from '../../src/kube/events.ts';
import { floatingIps } from '../../src/openstack/services/floating-ips.ts';
import { images } from '../../src/openstack/services/images.ts';
import { networks } from '../../src/openstack/services/networks.ts';
import { serverGroups } from '../../src/openstack/services/server-groups.ts';
import { subnets } from '../../src/openstack/services/subnets.ts';
import { applyCluster, applyMachine, identityOf } from '../support/capi.ts';
import { habit } from './rig/habit.ts';
import { leftovers } from './rig/states.ts';
import { trial } from './rig/trial.ts';
import { MINUTE } from './rig/world.ts';

const named = (name) => ({ filter: { name } });
const instance = { flavor: named('m1.tiny'), image: named('cirros') };
const managed = { managedSubnets: [{ cidr: '10.6.0.0/24' }] };
const NOBODY = '11111111-1111-4111-8111-111111111111';
const poolRef = (name) => ({
  apiGroup: openStackFloatingIPPools.group,
  kind: openStackFloatingIPPools.kind,
  name,
});

async function cluster(world, spec) {
  if (spec) await applyCluster(world, 'c', spec);
  await world.wait(MINUTE);
  return world.get(openStackClusters, 'c');
}

habit('a bastion is given up only for one that can be built', {}, async (world) => {
  const withBastion = ({ spec, ...more } = {}) =>
    cluster(world, { ...managed, bastion: { spec: { ...instance, ...spec }, ...more } });
  const empty = await images.create(world.api, {
    name: 'empty',
    disk_format: 'raw',
    container_format: 'bare',
  });
  const { bastion } = (await withBastion()).status;
  const had = leftovers(world);
  for (const [mistake, said] of [
    [{ spec: { flavor: named('m1.smal') } }, 'm1.smal'],
    [{ spec: { flavor: { id: 'nope' } } }, 'nope'],
    [{ spec: { image: named('ciros') } }, 'ciros'],
    [{ spec: { image: named('empty') } }, 'queued'],
    [{ spec: { sshKeyName: 'mykye' } }, 'mykye'],
    [{ spec: { securityGroups: [{ id: NOBODY }] } }, NOBODY],
    [{ spec: { ports: [{ network: { id: NOBODY } }] } }, NOBODY],
    [{ spec: { rootVolume: { sizeGiB: 1, type: 'fsat' } } }, 'fsat'],
    [{ spec: { floatingIPPoolRef: poolRef('pol') } }, 'pol'],
    [{ availabilityZone: 'nvoa' }, 'nvoa'],
    [{ floatingIP: '198.51.100.99' }, '198.51.100.99'],
  ] as const) {
    const kept = await withBastion(mistake);
    expect([kept.status.bastion, leftovers(world)], said).toEqual([bastion, had]);
    expect(conditionOf(kept, 'Ready').status).toBe('True');
    expect(conditionOf(kept, 'BastionReady')).toMatchObject({
      status: 'False',
      message: expect.stringMatching(`^The bastion stays as it is .*${said}`),
    });
  }
  const replaced = await withBastion({ spec: { flavor: named('m1.small') } });
  expect(replaced.status.bastion).toMatchObject({ state: 'ACTIVE', floatingIP: bastion.floatingIP });
  expect(replaced.status.bastion.id).not.toBe(bastion.id);
  await images.remove(world.api, empty);
});

habit('a bastion that has gone is not shown while its successor fails to boot', {}, async (world) => {
  await cluster(world, { ...managed, bastion: { spec: instance } });
  world.weather.call = ({ label }) =>
    /^POST .*\/servers$/.test(label) && label.includes('compute') ? (call) => call.answer(400) : undefined;
  const failed = await cluster(world, { ...managed, bastion: { spec: { ...instance, configDrive: true } } });
  expect([failed.status.bastion, conditionOf(failed, 'BastionReady').status]).toEqual([undefined, 'False']);
});

habit('a stored range that locks everybody out is told in a condition and an Event', {}, async (world) => {
  const apiServer = { managedLoadBalancer: { allowedCIDRs: ['10.1.0.0/33'] } };
  const said = expect.stringContaining('10.1.0.0/33');
  const locked = await cluster(world, { ...managed, apiServer });
  expect(conditionOf(locked, 'APIEndpointReady')).toMatchObject({ status: 'False', message: said });
  expect(await world.list(events)).toContainEqual(
    expect.objectContaining({ type: 'Warning', reason: 'InvalidSpec', message: said }),
  );
});

/** What admission says to these fields in place of the stored ones. */
async function refusalsOf(world, kind, name, fields) {
  const oldObject = await world.get(kind, name);
  const object = { ...oldObject, spec: { ...oldObject.spec, ...fields } };
  return admit({ operation: 'UPDATE', object, oldObject, dryRun: false });
}

const isReady = async (world, kind, name) =>
  conditionOf(await world.get(kind, name), 'Ready').status === 'True';

const port = (more) => ({ ports: [{}, more] });
const device = (type) => ({
  additionalBlockDevices: [{ name: 'etcd', sizeGiB: 1, storage: { type: 'Volume', volume: { type } } }],
});
const MACHINE_MISTAKES = [
  [{ flavor: named('m1.smal') }, { flavor: named('m1.small') }],
  [{ flavor: { id: 'nope' } }, { flavor: named('m1.small') }],
  [{ image: named('ciros'), rootVolume: { sizeGiB: 1 } }, { rootVolume: { sizeGiB: 1 } }],
  [{ sshKeyName: 'mykye' }, {}],
  [{ serverGroup: named('none') }, {}],
  [port({ network: named('none') }), port({})],
  [port({ network: { id: NOBODY } }), port({})],
  [{ securityGroups: [{ id: NOBODY }] }, {}],
  [{ rootVolume: { sizeGiB: 1, type: 'fsat' } }, {}],
  [device('fsat'), device(undefined)],
  [{ floatingIPPoolRef: poolRef('pol') }, { floatingIPPoolRef: poolRef('pool') }],
];

habit('a machine can be corrected until it is made, and no longer', {}, async (world) => {
  await cluster(world, managed);
  await world.apply(openStackFloatingIPPools, 'pool', {
    spec: { identityRef: identityOf(world), reclaimPolicy: 'Delete' },
  });
  for (const [n, [wrong]] of MACHINE_MISTAKES.entries()) await applyMachine(world, 'c', `m${n}`, wrong);
  await world.wait(MINUTE);
  for (const [n, [wrong, right]] of MACHINE_MISTAKES.entries()) {
    const unset = Object.fromEntries(Object.keys(wrong).map((field) => [field, undefined]));
    const refusals = await refusalsOf(world, openStackMachines, `m${n}`, { ...unset, ...instance, ...right });
    expect([await isReady(world, openStackMachines, `m${n}`), refusals], `m${n}`).toEqual([false, []]);
  }
  // Its first port exists.
  expect(await refusalsOf(world, openStackMachines, 'm6', { ports: [{ nameSuffix: 'a' }, {}] })).toEqual([
    'spec.ports[0].nameSuffix: cannot be modified',
  ]);

  for (const [n, [, right]] of MACHINE_MISTAKES.entries()) await applyMachine(world, 'c', `m${n}`, right);
  await world.settle();
  for (const n of MACHINE_MISTAKES.keys()) {
    expect(await isReady(world, openStackMachines, `m${n}`), `m${n}`).toBe(true);
    expect(await refusalsOf(world, openStackMachines, `m${n}`, { sshKeyName: 'other' })).toHaveLength(1);
  }
  expect(new Set(leftovers(world).filter((each) => each.startsWith('volumes')))).toEqual(
    new Set(['volumes m2-root', 'volumes m9-etcd']),
  );
});

const balancer = (more) => ({ apiServer: { managedLoadBalancer: { enabled: true }, ...more } });

for (const [wrong, right] of [
  [{ network: named('nodse') }, managed],
  [
    { ...managed, externalNetwork: named('pubilc') },
    { ...managed, externalNetwork: named('public') },
  ],
  [{ managedSubnets: [{ cidr: '10.6.0.0/32' }] }, managed],
  [
    { ...managed, ...balancer({ fixedIP: '10.7.0.9' }) },
    { ...managed, ...balancer({ fixedIP: '10.6.0.9' }) },
  ],
  [{ ...managed, apiServer: { floatingIP: '198.51.100.99' } }, managed],
]) {
  habit(`a cluster with ${JSON.stringify(wrong)} can be corrected`, {}, async (world) => {
    await cluster(world, wrong);
    const unset = Object.fromEntries(Object.keys(wrong).map((field) => [field, undefined]));
    expect(await isReady(world, openStackClusters, 'c')).toBe(false);
    expect(await refusalsOf(world, openStackClusters, 'c', { ...unset, ...right })).toEqual([]);
    await cluster(world, right);
    expect(await isReady(world, openStackClusters, 'c')).toBe(true);
    expect(await refusalsOf(world, openStackClusters, 'c', wrong)).not.toEqual([]);
  });
}

const OBSERVED = { operator: { observePeriodMs: MINUTE } };

habit('what a machine found by name, and lost before its boot, is looked up again', {}, async (world) => {
  await cluster(world, managed);
  const create = () => serverGroups.create(world.api, { name: 'spread', policy: 'soft-anti-affinity' });
  const former = await create();
  await applyMachine(world, 'c', 'm', {
    serverGroup: named('spread'),
    floatingIPPoolRef: { ...poolRef('theirs'), kind: 'OtherPool' },
  });
  await world.wait(MINUTE);
  expect((await world.get(openStackMachines, 'm')).status.resolved.serverGroupID).toBe(former.id);
  await serverGroups.remove(world.api, former);
  const latest = await create();

  // The other provider answers the claim, and the boot begins.
  const [{ metadata }] = await world.list('IPAddressClaim');
  const [{ id: floating_network_id }] = await networks.list(world.api, { 'router:external': true });
  const ip = await floatingIps.create(world.api, { floating_network_id });
  const spec = { address: ip.floating_ip_address, claimRef: { name: metadata.name }, poolRef: {} };
  await world.apply('IPAddress', 'given', { spec });
  await world.patch('IPAddressClaim', metadata.name, { status: { addressRef: { name: 'given' } } }, 'status');
  await world.wait(MINUTE);
  expect((await world.get(openStackMachines, 'm')).status).toMatchObject({
    instanceState: 'ACTIVE',
    resolved: { serverGroupID: latest.id },
  });
  await serverGroups.remove(world.api, latest);
  await floatingIps.remove(world.api, ip);
});

test('a borrowed network that is made again before any machine uses it is found again', () =>
  trial('borrowed network', OBSERVED, async (world) => {
    async function create() {
      const network = await networks.create(world.api, { name: 'nodes' });
      await subnets.create(world.api, { network_id: network.id, ip_version: 4, cidr: '10.6.0.0/24' });
      return network;
    }
    const former = await create();
    await cluster(world, {
      network: named('nodes'),
      apiServer: { enableFloatingIP: false, fixedIP: '10.6.0.9' },
    });
    await networks.remove(world.api, former);
    const latest = await create();
    await world.wait(MINUTE);
    expect((await cluster(world)).status.network.id).toBe(latest.id);
  }));

habit(
  "parents publish their own causes and their children's, and none once they are settled",
  {},
  async (world) => {
    const causesOf = async (kind, name) => (await world.get(kind, name)).status.causes;
    await cluster(world, { network: named('nodse') });
    expect(await causesOf(openStackClusters, 'c')).toMatchObject([
      { code: 'NoMatchingResource', outlook: 'stuck', facts: { noun: 'network' } },
    ]);
    await cluster(world, managed);
    await applyMachine(world, 'c', 'm', { sshKeyName: 'mykye' });
    await world.wait(MINUTE);
    const missing = { code: 'AwaitsObject', field: 'spec.sshKeyName', facts: { name: 'id:mykye' } };
    expect(await causesOf('OpenStackServer', 'm')).toMatchObject([
      { ...missing, child: expect.stringMatching(/^Server\//) },
    ]);
    expect(await causesOf(openStackMachines, 'm')).toMatchObject([
      { ...missing, child: 'OpenStackServer/m' },
    ]);
    await applyMachine(world, 'c', 'm');
    await world.patch('Machine', 'm', { status: { nodeRef: { name: 'm' } } }, 'status');
    await world.settle();
    expect((await world.objects()).filter(({ status }) => status?.causes)).toEqual([]);
  },
);
