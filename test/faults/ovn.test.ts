// What Octavia's OVN provider needs beyond what the API asks for.
import { expect } from 'vitest';
import { members } from '../../src/openstack/services/members.ts';
import { listeners } from '../../src/openstack/services/load-balancers.ts';
import { applyCluster, applyMachine, clusterProvisioned } from '../support/capi.ts';
import { complaints } from '../support/complaints.ts';
import { networkWithPorts } from '../support/stacks.ts';
import { habit } from './rig/habit.ts';
import { MINUTE } from './rig/world.ts';

const OVN = { profile: 'ovn-octavia' };

habit('new tags leave a listener at rest, and a disabled member offline', OVN, async (world) => {
  async function apply(kind, resource) {
    await world.manage(kind, 'web', resource);
    await world.wait(3 * MINUTE);
  }
  const pool = { loadBalancerRef: 'web', protocol: 'TCP', algorithm: 'SOURCE_IP_PORT' };
  const member = { poolRef: 'web', address: '10.1.0.9', port: 80 };
  await networkWithPorts(world);
  await apply('LoadBalancer', { vipSubnetRef: 'net' });
  await apply('Pool', pool);
  await apply('Listener', { loadBalancerRef: 'web', protocol: 'TCP', port: 80, defaultPoolRef: 'web' });
  await apply('Member', member);
  await apply('Member', { ...member, adminStateUp: false });

  await apply('Member', { ...member, adminStateUp: false, tags: ['new'] });
  expect(await members.find(world.api, {})).toMatchObject([{ operating_status: 'OFFLINE' }]);
  await apply('Pool', { ...pool, tags: ['new'] });
  expect(await listeners.list(world.api)).toMatchObject([{ provisioning_status: 'ACTIVE' }]);
  expect(await complaints(world)).toEqual([]);
});

habit("a machine on another subnet of the load balancer's network becomes a member", OVN, async (world) => {
  await networkWithPorts(world);
  await world.manage('Subnet', 'other', { networkRef: 'net', ipVersion: 4, cidr: '10.2.0.0/24' });
  await world.wait(MINUTE);
  const [first, other] = await Promise.all(
    ['net', 'other'].map(async (name) => (await world.get('Subnet', name)).status.id),
  );
  await applyCluster(world, 'c', {
    subnets: [{ id: first }, { id: other }],
    primarySubnet: { id: first },
    apiServer: { enableFloatingIP: false, managedLoadBalancer: { enabled: true, provider: 'ovn' } },
  });
  await world.wait(3 * MINUTE);
  await clusterProvisioned(world, 'c');
  await applyMachine(
    world,
    'c',
    'm',
    { ports: [{ fixedIPs: [{ subnet: { id: other } }] }] },
    { controlPlane: true },
  );
  await world.wait(3 * MINUTE);
  expect(await complaints(world)).toEqual([]);
  expect(await members.find(world.api, {})).toMatchObject([{ subnet_id: other }]);
  await world.delete('Machine', 'm');
});
