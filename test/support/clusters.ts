// Looking at an OpenStackCluster, and at what it has in the cloud.
import { expect } from 'vitest';
import { openStackClusters } from '../../src/clusterapi/api/kinds.ts';
import { conditionOf } from '../../src/engine/conditions.ts';
import { parseLookup } from '../../src/resources/refs.ts';
import { floatingIps } from '../../src/openstack/services/floating-ips.ts';
import { loadBalancers } from '../../src/openstack/services/load-balancers.ts';
import { networks } from '../../src/openstack/services/networks.ts';
import { routers } from '../../src/openstack/services/routers.ts';
import { securityGroups } from '../../src/openstack/services/security-groups.ts';
import { externalNetwork } from './topology.ts';

/** Other tests make external networks of their own, so a cluster on a shared cloud must name this one. */
export async function externalNetworkId({ api }) {
  return (await networks.list(api, { name: parseLookup(externalNetwork).text }))[0].id;
}

/** Waits until a condition speaks of the current spec, and says this. Returns the OpenStackCluster. */
export function untilCondition(world, name, type, expected) {
  return world.until(openStackClusters, name, (cluster) => {
    const { generation: observedGeneration } = cluster.metadata;
    expect(conditionOf(cluster, type)).toMatchObject({ ...expected, observedGeneration });
  });
}

/** What the clusters of this world still have in the cloud. All else stands on these, and cannot outlive them. */
export async function remainsOf({ api, namespace }) {
  const collections = [networks, routers, securityGroups, floatingIps, loadBalancers];
  const all = (await Promise.all(collections.map((collection) => collection.list(api)))).flat();
  const isOurs = (text) => text?.includes(`cluster-${namespace}-`) || text?.includes(`cluster ${namespace}-`);
  return all.filter(({ name, description }) => isOurs(name) || isOurs(description)).map(({ name }) => name);
}
