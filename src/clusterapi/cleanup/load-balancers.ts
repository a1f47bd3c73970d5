// The load balancers that the cloud controller made for the cluster's Services, with their floating IPs.
import { unique } from '../../common/collections.ts';
import { isFault, type Fault } from '../../openstack/errors.ts';
import { floatingIps, type FloatingIp } from '../../openstack/services/floating-ips.ts';
import {
  loadBalancers,
  removeWithCascade,
  type LoadBalancer,
} from '../../openstack/services/load-balancers.ts';
import { members } from '../../openstack/services/members.ts';
import { isDeleting, isPending } from '../../openstack/services/octavia.ts';
import { deleteLeftover, type Deleter } from '../../resources/leftovers.ts';
import { heldByOthers, isOlder, machineAt, recorded, type Evidence, type Finding } from './evidence.ts';
import { neighboursIn, type Neighbours, type Served } from './neighbours.ts';
import type { Reason } from './record.ts';
import { isAddressFor, isMarkedToKeep, serviceBehind } from './signatures.ts';

/** Between Octavia's clock and the workload cluster's. */
const CLOCK_SLACK_MS = 60_000;

export async function findLoadBalancers(evidence: Evidence): Promise<Finding[]> {
  const neighbours = await neighboursIn(evidence.cloud);
  const found = await candidates(evidence, neighbours);
  const examined = found.map(async (each) =>
    (await mayBeOurs(evidence, neighbours, each)) ? examine(evidence, each) : [],
  );
  return (await Promise.all(examined)).flat();
}

/** At least the cloud controller's load balancers that are tied to the cluster, as its own credentials show them now. */
async function candidates(evidence: Evidence, neighbours: Neighbours): Promise<LoadBalancer[]> {
  const { cloud, known, workload, listMaxAgeMs = 0 } = evidence;
  const { projectId: project_id } = await cloud.api.scope();
  const signed = (all: (LoadBalancer | undefined)[]) =>
    all.flatMap((each) =>
      each?.project_id === project_id && serviceBehind(each) && each.provisioning_status !== 'DELETED'
        ? each
        : [],
    );
  const listing = neighbours.list(listMaxAgeMs);
  const listed = listing && (await listing);
  if (!listed) {
    const list = loadBalancers.list(cloud.api, { project_id }).then(signed);
    // The cloud controller has then made none either.
    return neighbours.shareList(list.catch(insteadOf([], 'unsupported', 'forbidden')));
  }
  const likely = await Promise.all(listed.map((each) => mayBeOurs(evidence, neighbours, each)));
  const ids = unique([
    ...listed.filter((_, n) => likely[n]).map(({ id }) => id),
    ...known.items.flatMap(({ type, id }) => (type === 'LoadBalancer' ? id : [])),
    ...(workload?.services ?? []).flatMap(({ loadBalancerId }) => loadBalancerId || []),
  ]);
  const read = (id: string) =>
    loadBalancers.get(cloud.api, id).catch(insteadOf(undefined, 'unsupported', 'forbidden', 'invalid'));
  return signed(await Promise.all(ids.map(read)));
}

function insteadOf<T>(instead: T, ...faults: Fault[]) {
  return (error: unknown): T => {
    if (!isFault(error, ...faults)) throw error;
    return instead;
  };
}

function isTied(evidence: Evidence, { id, vip_subnet_id }: LoadBalancer): boolean {
  return (
    recorded(evidence, 'LoadBalancer', id) !== undefined ||
    evidence.ownSubnets.some((subnet) => subnet.id === vip_subnet_id) ||
    (evidence.workload?.services.some(({ loadBalancerId }) => loadBalancerId === id) ?? false)
  );
}

function servesUs(evidence: Evidence, served: Served[]): boolean {
  return served.some((member) => {
    const machine = machineAt(evidence, member);
    // A member that is older than the machine at its address was made for an earlier holder.
    return machine
      ? !isOlder(member.createdAt, machine.since)
      : evidence.ownSubnets.some((own) => own.id === member.subnetId);
  });
}

async function mayBeOurs(
  evidence: Evidence,
  neighbours: Neighbours,
  balancer: LoadBalancer,
): Promise<boolean> {
  const { isLast, ownSubnets, machines } = evidence;
  if (isTied(evidence, balancer)) return true;
  if ((isLast ? ownSubnets : machines.addresses).length === 0) return false;
  const served = await (neighbours.membersOf(balancer) ??
    neighbours.shareMembers(balancer, membersOf(evidence, balancer)));
  return !served || servesUs(evidence, served);
}

async function examine(evidence: Evidence, balancer: LoadBalancer): Promise<Finding[]> {
  const { cloud, workload } = evidence;
  const { id, name, vip_port_id } = balancer;
  const before = recorded(evidence, 'LoadBalancer', id);
  const users = workload?.services.filter(({ loadBalancerId }) => loadBalancerId === id) ?? [];
  const served = await membersOf(evidence, balancer);
  if (!isTied(evidence, balancer) && !servesUs(evidence, served)) return [];

  const isOlderThanUsers = users.every(({ createdAt }) =>
    isOlder(balancer.created_at, createdAt, CLOCK_SLACK_MS),
  );
  const isNews = !before || before.isUnasked;
  const isBrought = isNews
    ? users.length > 0 && isOlderThanUsers
    : before.keep === 'Brought' && (users.length === 0 || isOlderThanUsers);
  const isUnasked = (isNews && !workload) || undefined;
  const isShared = async () =>
    (await evidence.hasRival(id)) || (await heldByOthers(evidence, served)).length > 0;
  const keep = isMarkedToKeep(balancer)
    ? 'Asked'
    : isBrought
      ? 'Brought'
      : (await isShared())
        ? 'Shared'
        : undefined;

  const ips = vip_port_id ? await floatingIps.list(cloud.api, { port_id: vip_port_id }) : [];
  const addresses = ips.map(
    (ip) => ({ ip, keep: whyAddressStays(evidence, ip, balancer) ?? (keep && 'WithLoadBalancer') }) as const,
  );
  const doomed = addresses.flatMap((each) => (each.keep ? [] : each.ip));
  return [
    {
      type: 'LoadBalancer',
      id,
      name: name ?? '',
      keep,
      isUnasked,
      remove: (by) => remove(by, balancer, doomed),
    },
    ...addresses.map(({ ip, keep: why }): Finding => ({
      type: 'FloatingIP',
      id: ip.id,
      name: ip.floating_ip_address,
      keep: why,
    })),
  ];
}

/** Octavia reaches a member that names no subnet from the VIP's. */
async function membersOf({ cloud }: Evidence, { pools, vip_subnet_id }: LoadBalancer) {
  const all = await Promise.all(pools.map(({ id }) => members.find(cloud.api, { pool_id: id })));
  return all.flat().map(({ address, subnet_id, created_at }) => ({
    ip: address,
    subnetId: subnet_id ?? vip_subnet_id ?? '',
    createdAt: created_at,
  }));
}

function whyAddressStays(evidence: Evidence, ip: FloatingIp, balancer: LoadBalancer): Reason | undefined {
  if (isMarkedToKeep(ip)) return 'Asked';
  // One that was kept from an earlier Service still has the cloud controller's description.
  if (!isAddressFor(ip, balancer) || isOlder(ip.created_at, balancer.created_at, CLOCK_SLACK_MS))
    return 'Brought';
  const services = evidence.workload?.services.filter(
    ({ loadBalancerId, name }) => loadBalancerId === balancer.id || name === serviceBehind(balancer),
  );
  if (services?.some(({ keepsAddress }) => keepsAddress)) return 'Asked';
  if (services?.some(({ askedAddress }) => askedAddress === ip.floating_ip_address)) return 'Brought';
  if (services?.length) return undefined;
  const before = recorded(evidence, 'FloatingIP', ip.id);
  if (before) return before.keep === 'WithLoadBalancer' ? undefined : before.keep;
  return evidence.known.hasApi ? 'Unknown' : undefined;
}

/** The addresses go first, since only the load balancer leads to them. */
async function remove(by: Deleter, balancer: LoadBalancer, addresses: FloatingIp[]) {
  const why = `which the cloud controller made for the Service ${serviceBehind(balancer)}`;
  if (isPending(balancer) && !isDeleting(balancer)) {
    // Octavia refuses until it is at rest. The mirror follows it until then.
    const now = await by.cloud.refresh(loadBalancers, balancer.id, by.reader);
    if (isPending(now)) return 'going';
  }
  for (const ip of addresses) await deleteLeftover(by, floatingIps, ip, why);
  return deleteLeftover(by, loadBalancers, balancer, why, () => removeWithCascade(by.cloud.api, balancer.id));
}
