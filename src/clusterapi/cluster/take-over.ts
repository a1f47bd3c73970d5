// Finding what CAPO made for a cluster: by the IDs in its status, and else by the names that it gives.
import { isIP } from 'node:net';
import { ipVersionOf } from '../../common/ip.ts';
import { refuse } from '../../engine/outcome.ts';
import { hasFinalizer, withAnnotations, withFinalizer, type KubeObject } from '../../kube/objects.ts';
import type { Collection, Resource } from '../../openstack/collection.ts';
import { floatingIps, type FloatingIp } from '../../openstack/services/floating-ips.ts';
import { listeners, loadBalancers, pools } from '../../openstack/services/load-balancers.ts';
import { networks } from '../../openstack/services/networks.ts';
import { ports } from '../../openstack/services/ports.ts';
import { routerInterfaces, routers } from '../../openstack/services/routers.ts';
import { securityGroups } from '../../openstack/services/security-groups.ts';
import { subnets } from '../../openstack/services/subnets.ts';
import { INVALID } from '../../resources/messages.ts';
import { openStackServers, type OpenStackCluster } from '../api/kinds.ts';
import { idOf } from '../family/causes.ts';
import { applyChild, isResource } from '../family/children.ts';
import { asComposed } from '../family/inheritance.ts';
import { isChild } from '../family/labels.ts';
import { readAll } from '../lookups.ts';
import { familyOf, type Run } from './children.ts';
import type { Search } from './find.ts';
import { interfaceEnds } from './plan/network.ts';
import { byId, envelope, placeFor, step, type Step } from './plan/step.ts';
import { childIn, nameOf, roles, type Role, type Situation } from './situation.ts';
import { balancedPortsOf, hasApiAddress, isNamedAddress, loadBalancerOf } from './wishes.ts';

export const CLUSTER_FINALIZER = 'openstackcluster.infrastructure.cluster.x-k8s.io';
/** On a cluster that was CAPO's. Only such a cluster can have ports that no child knows of. */
export const INHERITED = 'moorage.dev/inherited';

/** Something of CAPO's that has no child yet. */
export interface Heirloom {
  id: string;
  /** A child that can adopt it and do no more. It serves where the resource is only to be deleted. */
  husk: Step;
  /** Of a floating IP. */
  address?: string;
}

/** A status that names resources shows CAPO's work as well as its finalizer does, which a restore may have dropped. */
export function withOurFinalizer(cluster: OpenStackCluster): OpenStackCluster {
  const isNew = !hasFinalizer(cluster, CLUSTER_FINALIZER) && !cluster.status?.network?.id;
  return (isNew ? asComposed : withFinalizer)(cluster, CLUSTER_FINALIZER);
}

export function asTakenOver(cluster: OpenStackCluster): OpenStackCluster {
  return withAnnotations(asComposed(cluster, CLUSTER_FINALIZER), { [INHERITED]: 'true' });
}

/** Makes CAPO's bastion a child, as it is. It takes its own resources over. */
export async function claimBastion(ctx: Run, situation: Situation): Promise<void> {
  const name = situation.names.bastion;
  const server = await ctx.get(openStackServers, name);
  const isOurs = ({ metadata }: KubeObject) =>
    metadata.ownerReferences?.some(
      (owner) => owner.kind === ctx.self.kind && owner.name === ctx.self.metadata.name,
    ) ?? false;
  if (!server || isChild(server) || !isOurs(server)) return;
  await applyChild(ctx, familyOf(situation), {
    kind: openStackServers,
    name,
    spec: server.spec,
    inherits: isOurs,
  });
}

export function husk(situation: Situation, role: Role, resource: object): Step {
  const spec = { ...envelope({ ...situation, syncPeriodMs: 0 }), resource };
  return { ...placeFor(situation, role), spec };
}

export async function findHeirlooms(search: Search): Promise<Heirloom[]> {
  const { cloud, reader, spec, names, cluster } = search;
  const status = cluster.status ?? {};
  const { projectId } = await cloud.api.scope();

  async function named<W extends Resource & { project_id?: string | null }>(
    role: Role,
    collection: Collection<W>,
    { id, name }: { id?: string; name: string },
    needed: (resource: W) => object = () => ({}),
  ): Promise<Heirloom[]> {
    if (childIn(search, role)) return [];
    const recorded = id ? await cloud.mirror(collection).read(id, reader) : undefined;
    const namesakes = recorded ? [] : await readAll(cloud, reader, collection, { name });
    const found = recorded ? [recorded] : namesakes.filter(({ project_id }) => project_id === projectId);
    if (found.length > 1) {
      const ids = found.map((each) => each.id).join(', ');
      refuse(INVALID, `more than one ${collection.noun} is called ${name} (${ids}): rename the others`);
    }
    return found.map((each) => ({ id: each.id, husk: husk(search, role, { name, ...needed(each) }) }));
  }

  const onNetwork = (id: string | undefined) => ({ id, name: names.network });
  const managed = Boolean(spec.managedSubnets?.length);
  const groups = [
    ['controlplane', status.controlPlaneSecurityGroup],
    ['worker', status.workerSecurityGroup],
    ['bastion', status.bastionSecurityGroup],
  ] as const;
  const balancer = { id: status.apiServerManagedLoadBalancer?.id, name: names.loadBalancer };
  const found = await Promise.all([
    managed ? named(roles.network, networks, onNetwork(status.network?.id)) : [],
    managed
      ? named(roles.subnet, subnets, onNetwork(status.network?.subnets?.[0]?.id), ({ cidr }) => ({
          networkRef: nameOf(search, roles.network),
          ipVersion: ipVersionOf(cidr),
          cidr,
        }))
      : [],
    managed && !spec.router ? named(roles.router, routers, onNetwork(status.router?.id)) : [],
    ...(spec.managedSecurityGroups ? groups : []).map(async ([group, known]) =>
      named(roles.group(group), securityGroups, { id: known?.id, name: names.group(group) }),
    ),
    loadBalancerOf(spec)
      ? named(roles.loadBalancer, loadBalancers, balancer, ({ vip_network_id }) => ({
          vipNetworkRef: byId(vip_network_id ?? ''),
          cascade: true,
        }))
      : [],
    // A load balancer that is only to be deleted takes these along.
    ...(cluster.metadata.deletionTimestamp ? [] : balancedPortsOf(spec)).flatMap((number) => [
      named(roles.listener(number), listeners, { name: names.listener(number) }),
      named(roles.pool(number), pools, { name: names.listener(number) }),
    ]),
    findAddresses(search, projectId),
  ]);
  return found.flat();
}

/** CAPO describes the floating IPs that it allocates. One that the spec names is the user's all the same. */
async function findAddresses(search: Search, project_id: string): Promise<Heirloom[]> {
  const { cloud, reader, spec, names, cluster } = search;
  const described = await readAll(cloud, reader, floatingIps, { description: names.description, project_id });
  const candidates = described.filter((ip) => !isNamedAddress(spec, ip.floating_ip_address));
  const withAddress = (address: string) => candidates.find((ip) => ip.floating_ip_address === address);

  const { apiServerManagedLoadBalancer: balancer, bastion } = cluster.status ?? {};
  const endpoint = balancer?.ip || spec.controlPlaneEndpoint?.host;
  // An older address with this description was left by an earlier cluster of this name.
  const isRecent = ({ created_at = '' }: FloatingIp) =>
    created_at >= (cluster.metadata.creationTimestamp ?? '');
  const ofApi = endpoint ? isIP(endpoint) && withAddress(endpoint) : candidates.find(isRecent);

  let ofBastion = bastion?.floatingIP ? withAddress(bastion.floatingIP) : undefined;
  for (const ip of bastion?.floatingIP ? [] : candidates) {
    const holder = ip.port_id ? await cloud.mirror(ports).read(ip.port_id, reader) : undefined;
    if (holder?.name?.startsWith(names.bastion)) ofBastion = ip;
  }

  const heirloom = (role: Role, ip: FloatingIp | undefined): Heirloom[] => {
    if (!ip || childIn(search, role)) return [];
    const resource = { description: names.description, floatingNetworkRef: byId(ip.floating_network_id) };
    return [{ id: ip.id, address: ip.floating_ip_address, husk: husk(search, role, resource) }];
  };
  return [
    ...heirloom(roles.apiAddress, (hasApiAddress(spec) && ofApi) || undefined),
    ...heirloom(roles.bastionAddress, ofBastion),
  ];
}

export function idIn(situation: Situation, role: Role): string | undefined {
  const child = childIn(situation, role);
  return child && isResource(child) ? idOf(child) : undefined;
}

/** It is adopted by its ends, so that its child need not wait for the subnet's and the router's. */
export async function findInterface(
  search: Search,
  heirlooms: readonly Heirloom[],
  borrowedRouterId: string | undefined,
): Promise<Heirloom[]> {
  const idFor = (role: Role) =>
    heirlooms.find(({ husk }) => husk.role === role.name)?.id ?? idIn(search, role);
  const subnetId = idFor(roles.subnet);
  const routerId = borrowedRouterId ?? idFor(roles.router);
  if (!subnetId || !routerId || childIn(search, roles.routerInterface)) return [];
  const joined = await search.cloud.mirror(routerInterfaces).read(`${routerId}/${subnetId}`, search.reader);
  const spec = { ...envelope({ ...search, syncPeriodMs: 0 }), ...interfaceEnds(search, borrowedRouterId) };
  return joined ? [{ id: joined.id, husk: step(search, roles.routerInterface, spec) }] : [];
}
