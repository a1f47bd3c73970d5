// Putting a control-plane machine behind the cluster's endpoint.
import { isIP } from 'node:net';
import { awaitsPart, invalidSpec } from '../../causes/index.ts';
import { sortBy, unlessEmpty } from '../../common/collections.ts';
import { ipVersionOf, isWithin } from '../../common/ip.ts';
import { refuse, waitFor } from '../../engine/outcome.ts';
import { isDeleting, type ObjectOf } from '../../kube/objects.ts';
import { pools } from '../../openstack/services/load-balancers.ts';
import type { OpenStackCluster, OpenStackClusterSpec } from '../api/kinds.ts';
import * as kinds from '../child-kinds.ts';
import { cloudNames } from '../cluster/names.ts';
import { apiPortOf, balancedPortsOf, hasApiAddress, loadBalancerOf } from '../cluster/spec.ts';
import { roles } from '../cluster/state.ts';
import {
  byId,
  childName,
  envelope,
  idIn,
  isComposed,
  isManagedElsewhere,
  isReleased,
  isUnseen,
  mayExist,
  ofKind,
  parentOf,
  type Child,
} from '../family/index.ts';
import { readAll } from '../lookups.ts';
import { addressesOn, portName, type PortAddress, type PortObject } from '../server/parts.ts';
import { associationFor } from '../server/pool-address.ts';
import { isControlPlane, serverOf, type Infrastructure, type MachineRun, type MachineState } from './plan.ts';

/** How a control-plane machine comes to be reached at the cluster's endpoint, if that is for us to arrange. */
export function ingressOf(spec: OpenStackClusterSpec) {
  if (loadBalancerOf(spec)) return 'members';
  return hasApiAddress(spec) ? 'floating IP' : undefined;
}

/** The Members or the association. Undefined while those that exist are to stay as they are. */
export async function ingressChildren(run: MachineRun): Promise<Child[] | undefined> {
  const { ctx, self, owner, cluster } = run;
  const server = serverOf(run);
  const isDue = owner && isControlPlane(owner) && server?.status?.ready && run.inherited.length === 0;
  if (!isDue || !cluster || !server.spec) return undefined;
  const ingress = ingressOf(cluster.spec);
  if (!ingress) return [];
  const existing = ofKind(run.children, kinds.member);
  const ports = await Promise.all(server.spec.ports.map((_, n) => ctx.get(kinds.port, portName(server, n))));
  const to = backendAddress(cluster, ports, existing);

  if (ingress === 'floating IP') {
    const address =
      [cluster.spec.controlPlaneEndpoint?.host, cluster.spec.apiServer?.floatingIP].find(
        (host) => host && isIP(host),
      ) ??
      refuse(
        invalidSpec("neither the cluster's controlPlaneEndpoint nor its apiServer.floatingIP is an address"),
      );
    // Its name comes from the cluster, so that only one machine at a time can have this child.
    const child = associationFor(cluster, address, to, envelope(server.spec.identityRef, run.resyncPeriod));
    const taken = await ctx.get(kinds.association, child.name);
    return taken && parentOf(taken)?.name !== self.metadata.name ? [] : [child];
  }
  const found = await (isManagedElsewhere(cluster) ? poolsByName : poolsOfChildren)(run, cluster);
  if (!found || (isManagedElsewhere(cluster) && found.length < balancedPortsOf(cluster.spec).length))
    waitFor(awaitsPart("the load balancer's pools"));
  const addresses = [to, ...secondAddress(cluster, ports, to)];
  return found.flatMap((pool) =>
    addresses.map((at) => {
      // An adopted member keeps the subnet that CAPO gave it.
      const same = existing.find(
        ({ spec: { resource } }) => resource?.address === at.ip && resource.port === pool.port,
      );
      const subnetId = same ? idIn(same.spec.resource?.subnetRef) : memberSubnet(cluster, at);
      return memberChild(run, cluster, { ...pool, address: at.ip, subnetId });
    }),
  );
}

/** OVN's load balancer does not translate, so each of its virtual IPs needs members of the same IP version. */
function secondAddress(
  { spec }: Infrastructure,
  ports: readonly (PortObject | undefined)[],
  first: PortAddress,
): PortAddress[] {
  if (!loadBalancerOf(spec)?.dualStack) return [];
  if (ports.some(isUnseen)) waitFor(awaitsPart("the machine's ports"));
  const isOther = ({ networkId, ip }: PortAddress) =>
    networkId === first.networkId && ipVersionOf(ip) !== ipVersionOf(first.ip);
  const others = addressesOn(ports).filter(isOther);
  return sortBy(others, ({ ip }) => ip).slice(0, 1);
}

/** A pool of the API's load balancer. `name` is that of this machine's member in it. */
interface ApiPool {
  poolId: string;
  port: number;
  name: string;
}

/** Undefined until all exist, but for that of a port which is being added: it must not keep a machine from serving the API. */
export async function poolsOfChildren({ ctx, self }: MachineRun, cluster: Infrastructure) {
  const found: ApiPool[] = [];
  // Until then, as after a move or a take-over, a pool may exist though no object shows it.
  const isServed = isComposed(cluster) && cluster.status?.initialization?.provisioned;
  for (const port of balancedPortsOf(cluster.spec)) {
    const pool = await ctx.get(kinds.pool, childName(cluster, roles.pool(port).name));
    const isAbsent = !pool || isReleased(pool) || !mayExist(pool);
    if (isAbsent && port !== apiPortOf(cluster.spec) && isServed) continue;
    if (!pool?.status?.id) return undefined;
    found.push({ poolId: pool.status.id, port, name: `${pool.spec.resource?.name}-${self.metadata.name}` });
  }
  return found;
}

/** Where they have no objects, CAPO's names are all that there is to go by. Those that do not exist are left out. */
export async function poolsByName(run: MachineRun, cluster: Infrastructure): Promise<ApiPool[]> {
  const cloud = await run.openCloud(cluster.spec.identityRef);
  const each = balancedPortsOf(cluster.spec).map(async (port) => {
    const name = cloudNames(cluster.metadata.namespace, run.clusterName ?? '').listener(port);
    const found = await readAll(cloud, run.ctx.reader, pools, { name });
    if (found.length > 1) refuse(invalidSpec(`more than one pool is called ${name}`));
    return found.map(({ id }) => ({ poolId: id, port, name: `${name}-${run.self.metadata.name}` }));
  });
  return (await Promise.all(each)).flat();
}

/** The machine's address on the cluster's network: the one in use, or else one in the endpoint's IP version. */
export function backendAddress(
  { status }: OpenStackCluster,
  ports: readonly (PortObject | undefined)[],
  members: readonly ObjectOf<typeof kinds.member>[],
): PortAddress {
  const network = status?.network?.id ?? waitFor(awaitsPart("the cluster's network"));
  const candidates = addressesOn(ports).filter(({ networkId }) => networkId === network);
  const inUse = candidates.find(({ ip }) => members.some(({ spec }) => spec.resource?.address === ip));
  if (inUse) return inUse;
  const vip = status?.apiServerManagedLoadBalancer?.internalIP ?? '';
  const first = candidates.find(({ ip }) => ipVersionOf(ip) === ipVersionOf(vip)) ?? candidates[0];
  if (ports.some(isUnseen) || (!first && ports.includes(undefined)))
    waitFor(awaitsPart("the machine's ports"));
  return first ?? refuse(invalidSpec(`the machine has no address on the cluster's network ${network}`));
}

/** The address of a member cannot change, so one for another is another child. */
export function memberChild(
  { self, owner, resyncPeriod }: MachineState,
  { spec }: Infrastructure,
  { poolId, port, name, address, subnetId }: ApiPool & { address: string; subnetId: string | undefined },
): Child {
  // Cluster API removes a Machine's etcd member before it deletes the OpenStackMachine, and the API server then hangs.
  // As a backup the machine gets new connections only while no other is up, which its own drain may still need.
  const backup = (owner && isDeleting(owner)) || undefined;
  const place = { poolRef: byId(poolId), address, port, subnetRef: subnetId && byId(subnetId) };
  const resource = { name, tags: unlessEmpty(spec.tags), ...place, backup };
  return {
    kind: kinds.member,
    name: childName(self, `member-${port}-${address}-${poolId}`),
    spec: { ...envelope(spec.identityRef, resyncPeriod, { foreignItems: 'keep' }), resource },
  };
}

/** A load balancer has to be told where a member is that lies outside its own subnet. OVN's refuses it otherwise. */
function memberSubnet({ status }: OpenStackCluster, { networkId, subnetId }: PortAddress) {
  const { loadBalancerNetwork, internalIP } = status?.apiServerManagedLoadBalancer ?? {};
  if (loadBalancerNetwork?.id && loadBalancerNetwork.id !== networkId) return subnetId;
  const cidr = status?.network?.subnets?.find(({ id }) => id === subnetId)?.cidr;
  return cidr && internalIP && !isWithin(internalIP, cidr) ? subnetId : undefined;
}
