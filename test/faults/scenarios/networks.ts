// A dual-stack cluster with a subnet for its zone, and all that can be changed while it runs.
import { machines } from '../../../src/clusterapi/api/core.ts';
import { openStackClusters, openStackMachines } from '../../../src/clusterapi/api/kinds.ts';
import { applyCluster, applyMachine, clusterProvisioned } from '../../support/capi.ts';
import { HUSH } from '../rig/world.ts';

const first = { cidr: '10.6.0.0/24', allocationPools: [{ start: '10.6.0.10', end: '10.6.0.50' }] };
export const pooled = { subnetPool: { filter: { name: 'v6' } }, ipv6AddressMode: 'slaac' };
const balancer = (more) => ({ managedLoadBalancer: { enabled: true, dualStack: true, ...more } });

const built = { managedSubnets: [first, pooled], apiServer: balancer({}), tags: ['before'] };
const changed = {
  managedSubnets: [
    { ...first, allocationPools: [{ start: '10.6.0.10', end: '10.6.0.99' }], dnsNameservers: ['192.0.2.53'] },
    pooled,
    { cidr: '10.6.1.0/24', failureDomains: ['nova'] },
  ],
  apiServer: balancer({ additionalPorts: [8132], monitor: { delay: 7 } }),
  tags: ['after'],
  managedNetwork: { mtu: 1400 },
  managedRouter: { name: 'edge' },
};

const apply = (spec) => (world) => applyCluster(world, 'c', { managedSecurityGroups: {}, ...spec });

export const networkScenario = {
  name: 'A dual-stack cluster that changes',
  options: { profile: { subnetPools: { v6: '2001:db8:6::/56' } } },
  stages: {
    'create the cluster': apply(built),
    async 'create the machine'(world) {
      await clusterProvisioned(world, 'c');
      await applyMachine(world, 'c', 'm', {}, { controlPlane: true, bootstrap: `${HUSH}join` });
    },
    change: apply(changed),
    'remove the port': apply({ ...changed, apiServer: balancer({}) }),
    'delete the machine': (world) => world.delete(openStackMachines, 'm'),
    async 'delete the cluster'(world) {
      await world.delete(machines, 'm');
      await world.delete(openStackClusters, 'c');
    },
  },
};
