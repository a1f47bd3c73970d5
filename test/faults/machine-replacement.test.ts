// What Cluster API does when it replaces a machine, as real clusters showed it.
import { expect } from 'vitest';
import { machines } from '../../src/clusterapi/api/core.ts';
import { openStackMachines } from '../../src/clusterapi/api/kinds.ts';
import { events } from '../../src/kube/events.ts';
import { findExactly } from '../../src/openstack/searches.ts';
import { pools } from '../../src/openstack/services/load-balancers.ts';
import { members } from '../../src/openstack/services/members.ts';
import { servers } from '../../src/openstack/services/servers.ts';
import { applyCluster, applyMachine, clusterProvisioned } from '../support/capi.ts';
import { habit } from './rig/habit.ts';
import { MINUTE } from './rig/world.ts';

// Cluster API takes a machine's etcd member away before it deletes the OpenStackMachine. From then on, the
// machine's API server still takes connections, and answers none.
habit(
  'a machine that is being drained gets connections only if no other can take them',
  {},
  async (world) => {
    const apiServer = { managedLoadBalancer: { enabled: true } };
    await applyCluster(world, 'c', { managedSubnets: [{ cidr: '10.6.0.0/24' }], apiServer });
    await world.wait(3 * MINUTE);
    await clusterProvisioned(world, 'c');
    for (const name of ['old', 'new']) await applyMachine(world, 'c', name, {}, { controlPlane: true });
    async function backups() {
      await world.wait(3 * MINUTE);
      const [pool] = await pools.list(world.api, {});
      const found = await findExactly(world.api, members, { pool_id: pool.id });
      return Object.fromEntries(found.map(({ name, backup }) => [name.split('-').at(-1), backup]));
    }
    expect(await backups()).toEqual({ old: false, new: false });

    await world.patch(machines, 'old', { metadata: { finalizers: ['machine.cluster.x-k8s.io'] } });
    await world.delete(machines, 'old');
    expect(await backups()).toEqual({ old: true, new: false });
    await world.patch(machines, 'old', { metadata: { finalizers: null } });
  },
);

habit(
  'a server that was deleted by hand is not told as a failure to create or delete it',
  { operator: { observePeriodMs: MINUTE } },
  async (world) => {
    await applyCluster(world, 'c', { managedSubnets: [{ cidr: '10.6.0.0/24' }] });
    await world.wait(3 * MINUTE);
    await clusterProvisioned(world, 'c');
    await applyMachine(world, 'c', 'm');
    await world.wait(3 * MINUTE);
    await servers.remove(world.api, (await servers.list(world.api, {}))[0]);
    await world.wait(3 * MINUTE);
    await world.delete(openStackMachines, 'm');
    await world.wait(3 * MINUTE);
    await world.delete(machines, 'm');
    const reasons = (await world.list(events)).map(({ reason }) => reason);
    expect(reasons).toEqual(expect.arrayContaining(['Successfulcreateserver', 'UnrecoverableError']));
    expect(reasons.filter((reason) => reason.startsWith('Failed'))).toEqual([]);
  },
);
