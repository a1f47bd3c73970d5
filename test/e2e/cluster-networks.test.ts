// A dual-stack cluster, written in v1beta1, and each change that it takes while it runs.
import { expect } from 'vitest';
import { clusters } from '../../src/clusterapi/api/core.ts';
import { openStackClusters, openStackMachines } from '../../src/clusterapi/api/kinds.ts';
import { apiVersionOf } from '../../src/kube/objects.ts';
import { withoutMark } from '../../src/openstack/marks.ts';
import { healthMonitors, listeners, pools } from '../../src/openstack/services/load-balancers.ts';
import { members } from '../../src/openstack/services/members.ts';
import { networks } from '../../src/openstack/services/networks.ts';
import { ports } from '../../src/openstack/services/ports.ts';
import { routers } from '../../src/openstack/services/routers.ts';
import { securityGroups } from '../../src/openstack/services/security-groups.ts';
import { servers } from '../../src/openstack/services/servers.ts';
import { subnetPools } from '../../src/openstack/services/subnet-pools.ts';
import { subnets } from '../../src/openstack/services/subnets.ts';
import {
  applyCluster,
  applyMachine,
  clusterProvisioned,
  identityOf,
  machineProvisioned,
  removeCluster,
  removeMachine,
  untilReady,
  v1beta1,
} from '../support/capi.ts';
import { externalNetworkId, remainsOf } from '../support/clusters.ts';
import { actionsIn, commandsFor } from '../support/commands.ts';
import { eventually } from '../support/eventually.ts';
import { test } from '../support/world.ts';

const internalIpsOf = ({ status }) =>
  status.addresses.filter(({ type }) => type === 'InternalIP').map(({ address }) => address);

test('a dual-stack cluster changes while it runs, and keeps its machine', async ({ world }) => {
  const { api, namespace } = world;
  const pool = await subnetPools.create(api, { name: namespace, prefixes: ['fd00:6::/56'] });
  world.afterwards(() => subnetPools.remove(api, pool));
  const v4 = { cidr: '10.6.0.0/24', allocationPools: [{ start: '10.6.0.10', end: '10.6.0.50' }] };
  const v6 = { subnetPool: { filter: { name: namespace } }, ipv6AddressMode: 'slaac' };
  const balancer = { dualStack: true, allowedCIDRs: ['192.0.2.0/24', '2001:db8::/32'] };
  const spec = {
    externalNetwork: { id: await externalNetworkId(world) },
    managedSubnets: [v4, v6],
    managedSecurityGroups: {},
    apiServerLoadBalancer: balancer,
    tags: ['before'],
  };
  const apply = (more) =>
    applyCluster(world, 'c', { ...spec, ...more }, { kind: v1beta1(openStackClusters) });
  const manifest = (kind, fields) => ({
    apiVersion: apiVersionOf(kind),
    kind: kind.kind,
    metadata: { name: 'c' },
    spec: fields,
  });
  const { group: apiGroup, kind } = openStackClusters;
  const planned = await commandsFor(world).plan([
    manifest(clusters, { infrastructureRef: { apiGroup, kind, name: 'c' } }),
    manifest(v1beta1(openStackClusters), { ...spec, identityRef: identityOf(world) }),
  ]);
  const ofSubnets = Object.entries(actionsIn(planned)).filter(([label]) => label.startsWith('Subnet/'));
  expect(ofSubnets.map(([, action]) => action)).toEqual(['create', 'create']);
  expect(Object.values(actionsIn(planned))).not.toContain('refuse');

  await apply({});
  const { status } = await clusterProvisioned(world, 'c');
  expect(status.network.subnets.map(({ cidr }) => cidr)).toEqual(['10.6.0.0/24', 'fd00:6::/64']);
  const { id: loadbalancer_id, additionalIPs, allowedCIDRs } = status.apiServerManagedLoadBalancer;
  expect(additionalIPs).toEqual([expect.stringMatching(/^fd00:6:/)]);
  expect(allowedCIDRs).toEqual(expect.arrayContaining(['2001:db8::/32', 'fd00:6::/64', '10.6.0.0/24']));
  const { security_group_rules: rules } = await securityGroups.get(api, status.workerSecurityGroup.id);
  expect(rules).toContainEqual(
    expect.objectContaining({ remote_ip_prefix: 'fd00:6::/64', port_range_min: 30000 }),
  );

  await applyMachine(world, 'c', 'm', {}, { controlPlane: true });
  const machine = await machineProvisioned(world, 'm');
  const addresses = internalIpsOf(machine);
  expect(addresses).toEqual([expect.stringMatching(/^10\.6\.0\./), expect.stringMatching(/^fd00:6:/)]);
  const servesOn = (...numbers) =>
    eventually(async () => {
      const found = await Promise.all(
        (await pools.list(api, { loadbalancer_id })).map(({ id }) => members.find(api, { pool_id: id })),
      );
      expect(
        new Set(found.flat().map(({ address, protocol_port }) => `${address} ${protocol_port}`)),
      ).toEqual(new Set(numbers.flatMap((port) => addresses.map((address) => `${address} ${port}`))));
      expect([found.length, (await listeners.list(api, { loadbalancer_id })).length]).toEqual([
        numbers.length,
        numbers.length,
      ]);
    });
  await servesOn(6443);

  const allocationPools = [{ start: '10.6.0.5', end: '10.6.0.99' }];
  const changes = {
    managedSubnets: [
      { ...v4, allocationPools, dnsNameservers: ['192.0.2.53'] },
      v6,
      { cidr: '10.6.1.0/24', failureDomains: ['nova'] },
      { ...v6, ipv6AddressMode: 'dhcpv6-stateful', failureDomains: ['nova'] },
    ],
    networkMTU: 1400,
    routerName: `${namespace}-edge`,
    tags: ['after'],
  };
  await apply({
    ...changes,
    apiServerLoadBalancer: { ...balancer, additionalPorts: [8132], monitor: { delay: 7 } },
  });
  await untilReady(world, openStackClusters, 'c');
  await servesOn(6443, 8132);
  const tags = expect.arrayContaining(['after']);
  expect(await networks.get(api, status.network.id)).toMatchObject({ mtu: 1400, tags });
  expect(await routers.get(api, status.router.id)).toMatchObject({ name: changes.routerName, tags });
  expect(await subnets.get(api, status.network.subnets[0].id)).toMatchObject({
    allocation_pools: allocationPools,
    dns_nameservers: ['192.0.2.53'],
  });
  for (const { healthmonitor_id: id } of await pools.list(api, { loadbalancer_id }))
    expect(await healthMonitors.get(api, id)).toMatchObject({ delay: 7 });
  await eventually(async () => {
    expect(withoutMark(await servers.get(api, machine.status.instanceID)).tags).toEqual(['after']);
    expect(await ports.get(api, machine.status.resources.ports[0].id)).toMatchObject({ tags });
  });

  await applyMachine(world, 'c', 'zoned', {}, { failureDomain: 'nova' });
  expect(
    new Set(
      internalIpsOf(await machineProvisioned(world, 'zoned')).map(
        (ip) => /^(10\.6\.1|fd00:6:0:1|fd00:6)/.exec(ip)?.[0],
      ),
    ),
  ).toEqual(new Set(['10.6.1', 'fd00:6:0:1', 'fd00:6']));

  await expect(apply({})).rejects.toThrow('subnets can only be appended');
  await apply(changes);
  await servesOn(6443);
  expect((await untilReady(world, openStackMachines, 'm')).status.instanceID).toBe(machine.status.instanceID);

  await Promise.all(['m', 'zoned'].map((name) => removeMachine(world, name)));
  await removeCluster(world, 'c');
  expect(await remainsOf(world)).toEqual([]);
  expect(await routers.get(api, status.router.id)).toBeUndefined();
});
