// Finding what CAPO made for a cluster: by the IDs in its status, and else by the names that it gives.
import { isIP } from 'node:net';
import { invalidSpec } from '../../causes/index.ts';
import { ipVersionOf } from '../../common/ip.ts';
import { refuse } from '../../engine/outcome.ts';
import { isDeleting } from '../../kube/objects.ts';
import type { Collection, Resource } from '../../openstack/collection.ts';
import { floatingIps, type FloatingIp } from '../../openstack/services/floating-ips.ts';
import { listeners, loadBalancers, pools } from '../../openstack/services/load-balancers.ts';
import { networks } from '../../openstack/services/networks.ts';
import { ports } from '../../openstack/services/ports.ts';
import { routerInterfaces, routers } from '../../openstack/services/routers.ts';
import { securityGroups } from '../../openstack/services/security-groups.ts';
import { subnets } from '../../openstack/services/subnets.ts';
import { findExternalNetwork } from '../cluster/look-up.ts';
import { interfaceStep } from '../cluster/plan/subnets.ts';
import { placeFor } from '../cluster/plan/step.ts';
import { balancedPortsOf, hasApiAddress, isNamedAddress, loadBalancerOf } from '../cluster/spec.ts';
import {
  childIn,
  nameOf,
  roles,
  type ClusterRun,
  type ClusterState,
  type Role,
  type Search,
} from '../cluster/state.ts';
import {
  byId,
  concerning,
  envelope,
  idOf,
  isComposed,
  isLeftByCapo,
  isResource,
  type Child,
  type Inheritance,
} from '../family/index.ts';
import { lookUpOne, readAll } from '../lookups.ts';
import { claimServer } from './claim-server.ts';
import { INHERITED } from './leaked-ports.ts';

export async function takeOverCluster(run: ClusterRun): Promise<Inheritance | undefined> {
  const { ctx, self, names } = run;
  // A status that names resources shows CAPO's work as well as its finalizer does, which a restore may have dropped.
  const isCapos = isLeftByCapo(self) || (!isComposed(self) && Boolean(self.status?.network?.id));
  if (!isCapos) return undefined;
  const search = { ...run, cloud: await run.openCloud() };

  await concerning('BastionReady', claimServer(ctx, run, names.bastion));
  const found = { ...search, inherited: await findResources(search) };
  return {
    children: [...found.inherited, ...(await findInterface(found))],
    annotations: { [INHERITED]: 'true' },
  };
}

/** A child that can adopt a resource and do no more. It is never resynced, since its spec is not the whole. */
function adopter(state: ClusterState, role: Role, adopt: string, resource: object): Child {
  const spec = { ...envelope(state.spec.identityRef, '0s', { foreignItems: 'keep' }), resource };
  return { ...placeFor(state, role), spec, adopt };
}

function idFor(state: ClusterState, role: Role): string | undefined {
  const child = childIn(state, role);
  const inherited = state.inherited.find(({ name }) => name === nameOf(state, role));
  return child && isResource(child) ? idOf(child) : inherited?.adopt;
}

async function findResources(search: Search): Promise<Child[]> {
  const { cloud, ctx, spec, names, self } = search;
  const status = self.status ?? {};
  const { projectId } = await cloud.api.scope();

  async function named<W extends Resource & { project_id?: string | null }>(
    role: Role,
    collection: Collection<W>,
    { id, name }: { id?: string; name: string },
    needed: (resource: W) => object = () => ({}),
  ): Promise<Child[]> {
    if (childIn(search, role)) return [];
    const recorded = id ? await cloud.mirror(collection).read(id, ctx.reader) : undefined;
    const namesakes = recorded ? [] : await readAll(cloud, ctx.reader, collection, { name });
    const found = recorded ? [recorded] : namesakes.filter(({ project_id }) => project_id === projectId);
    if (found.length > 1) {
      const ids = found.map((each) => each.id).join(', ');
      refuse(invalidSpec(`more than one ${collection.noun} is called ${name} (${ids}): rename the others`));
    }
    return found.map((each) => adopter(search, role, each.id, { name, ...needed(each) }));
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
    ...(self.metadata.deletionTimestamp ? [] : balancedPortsOf(spec)).flatMap((number) => [
      named(roles.listener(number), listeners, { name: names.listener(number) }),
      named(roles.pool(number), pools, { name: names.listener(number) }),
    ]),
    findAddresses(search, projectId),
  ]);
  return found.flat();
}

/** CAPO describes the floating IPs that it allocates. One that the spec names is the user's all the same. */
async function findAddresses(search: Search, project_id: string): Promise<Child[]> {
  const { cloud, ctx, spec, names, self } = search;
  const described = await readAll(cloud, ctx.reader, floatingIps, {
    description: names.description,
    project_id,
  });
  const candidates = described.filter((ip) => !isNamedAddress(spec, ip.floating_ip_address));
  const withAddress = (address: string) => candidates.find((ip) => ip.floating_ip_address === address);

  const { apiServerManagedLoadBalancer: balancer, bastion } = self.status ?? {};
  const endpoint = balancer?.ip || spec.controlPlaneEndpoint?.host;
  // An older address with this description was left by an earlier cluster of this name.
  const isRecent = ({ created_at = '' }: FloatingIp) => created_at >= (self.metadata.creationTimestamp ?? '');
  const ofApi = endpoint ? isIP(endpoint) && withAddress(endpoint) : candidates.find(isRecent);

  let ofBastion = bastion?.floatingIP ? withAddress(bastion.floatingIP) : undefined;
  for (const ip of bastion?.floatingIP ? [] : candidates) {
    const holder = ip.port_id ? await cloud.mirror(ports).read(ip.port_id, ctx.reader) : undefined;
    if (holder?.name?.startsWith(names.bastion)) ofBastion = ip;
  }

  const inherit = (role: Role, ip: FloatingIp | undefined): Child[] => {
    if (!ip || childIn(search, role)) return [];
    const place = { floatingNetworkRef: byId(ip.floating_network_id), floatingIP: ip.floating_ip_address };
    return [adopter(search, role, ip.id, { description: names.description, ...place })];
  };
  return [
    ...inherit(roles.apiAddress, (hasApiAddress(spec) && ofApi) || undefined),
    ...inherit(roles.bastionAddress, ofBastion),
  ];
}

/** It is adopted by its ends, so that its child need not wait for the subnet's and the router's. */
async function findInterface(search: Search): Promise<Child[]> {
  const { cloud, ctx, spec, self } = search;
  const subnetId = idFor(search, roles.subnet);
  if (!subnetId || childIn(search, roles.routerInterface)) return [];
  // Without an external network CAPO joins no router, so an interface would be somebody else's.
  if (!isDeleting(self) && !(await concerning('NetworkReady', findExternalNetwork(search)))) return [];
  const borrowed =
    spec.router &&
    (self.status?.router?.id ??
      (await concerning('RouterReady', lookUpOne(cloud, ctx.reader, routers, spec.router))).id);
  const routerId = borrowed ?? idFor(search, roles.router);
  const joined =
    routerId && (await cloud.mirror(routerInterfaces).read(`${routerId}/${subnetId}`, ctx.reader));
  return joined ? [{ ...interfaceStep(search, borrowed), adopt: joined.id }] : [];
}
