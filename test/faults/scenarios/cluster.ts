// A cluster with a load balancer and a bastion, and a control-plane machine with an address from a pool.
import { machines } from '../../../src/clusterapi/api/core.ts';
import {
  openStackClusters,
  openStackFloatingIPPools,
  openStackMachines,
} from '../../../src/clusterapi/api/kinds.ts';
import { applyCluster, applyMachine, clusterProvisioned, identityOf } from '../../support/capi.ts';
import { HUSH } from '../rig/world.ts';

const instance = { flavor: { filter: { name: 'm1.tiny' } }, image: { filter: { name: 'cirros' } } };
const poolRef = {
  apiGroup: openStackFloatingIPPools.group,
  kind: openStackFloatingIPPools.kind,
  name: 'pool',
};

export function clusterScenario({
  name = 'A cluster',
  cluster,
  machine,
  pool,
  failureDomain = 'nova',
  controlPlane = true,
} = {}) {
  return {
    name,
    stages: {
      'create the cluster': (world) =>
        applyCluster(world, 'c', {
          managedSubnets: [{ cidr: '10.6.0.0/24' }],
          managedSecurityGroups: {},
          apiServer: { managedLoadBalancer: { enabled: true } },
          bastion: { spec: instance },
          ...cluster,
        }),
      async 'create the machine'(world) {
        await clusterProvisioned(world, 'c');
        const spec = { identityRef: identityOf(world), reclaimPolicy: 'Delete', ...pool };
        await world.apply(openStackFloatingIPPools, 'pool', { spec });
        const fields = { rootVolume: { sizeGiB: 1 }, floatingIPPoolRef: poolRef, ...machine };
        await applyMachine(world, 'c', 'm', fields, {
          controlPlane,
          failureDomain,
          bootstrap: `${HUSH}join`,
        });
      },
      'delete the machine': (world) => world.delete(openStackMachines, 'm'),
      async 'delete the cluster'(world) {
        await world.delete(machines, 'm');
        await world.delete(openStackFloatingIPPools, 'pool');
        await world.delete(openStackClusters, 'c');
      },
    },
  };
}
