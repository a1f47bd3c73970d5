// The ways to reach the Kubernetes API: a load balancer, a floating IP, a fixed IP, or somebody else's endpoint.
import { isIP } from 'node:net';
import { unique } from '../../../common/collections.ts';
import { canonicalCidr, ipVersionOf, isCidr, isWithin } from '../../../common/ip.ts';
import { ownershipOf } from '../../../resources/ownership.ts';
import type { ManagedLoadBalancer, OpenStackClusterStatus, SubnetStatus } from '../../api/kinds.ts';
import { isUnseen } from '../../family/causes.ts';
import { childIn, nameOf, roles, type Situation } from '../situation.ts';
import { balancedPortsOf, hasApiAddress, loadBalancerOf } from '../wishes.ts';
import { allocation, association, ownAddress } from './addresses.ts';
import { byId, envelope, later, step, tagsOf, type Hitch, type Inputs, type Step } from './step.ts';

/** On the cluster: the host of its endpoint, where that is a floating IP of its own and so not the user's. */
export const ALLOCATED_HOST = 'moorage.dev/allocated-host';

const MONITOR = { delay: 10, timeout: 5, maxRetries: 5, maxRetriesDown: 3 };

export function ownsApiAddress(situation: Situation): boolean {
  return childIn(situation, roles.apiAddress) !== undefined || allocatedHost(situation) !== undefined;
}

function allocatedHost({ cluster, spec }: Situation): string | undefined {
  const host = cluster.metadata.annotations?.[ALLOCATED_HOST];
  return host === spec.controlPlaneEndpoint?.host ? host : undefined;
}

/** Without a load balancer, an endpoint that was given is its giver's business. */
export function needsApiAddress(situation: Situation): boolean {
  const { spec } = situation;
  const isGiven = Boolean(spec.controlPlaneEndpoint?.host) && !loadBalancerOf(spec);
  return hasApiAddress(spec) && (!isGiven || ownsApiAddress(situation));
}

export function apiAddressOf(situation: Pick<Inputs, keyof Situation | 'found'>): string | undefined {
  return (
    ownAddress(situation, roles.apiAddress) ?? allocatedHost(situation) ?? situation.found.apiAddress?.address
  );
}

/** What the endpoint's host should be, once that is known. */
export function endpointHost(inputs: Inputs): string | undefined {
  const { spec, status } = inputs;
  if (spec.controlPlaneEndpoint?.host) return spec.controlPlaneEndpoint.host;
  if (hasApiAddress(spec)) return apiAddressOf(inputs);
  return (
    (loadBalancerOf(spec) ? status.apiServerManagedLoadBalancer?.internalIP : spec.apiServer?.fixedIP) ||
    undefined
  );
}

export function endpointSteps(inputs: Inputs): Step[] {
  const asked = loadBalancerOf(inputs.spec);
  // The address is written into the child's spec once it is known, so that a repair brings back the same one.
  const address = apiAddressOf(inputs);
  const wanted = inputs.found.apiAddress ?? (address ? { address } : undefined);
  return [
    ...(wanted || needsApiAddress(inputs) ? allocation(inputs, roles.apiAddress, wanted) : []),
    ...(asked ? [balancerStep(inputs, asked), ...portSteps(inputs, asked), ...vipAssociation(inputs)] : []),
  ];
}

/** Whether the load balancer has been made, after which its place no longer follows the spec. */
export function isPlaced(situation: Situation): boolean {
  const child = childIn(situation, roles.loadBalancer);
  return child !== undefined && ownershipOf(child)?.id !== undefined;
}

/** The first that can hold the virtual IP that is asked for, or take a floating IP, which is IPv4. */
function vipSubnetAmong(inputs: Inputs, subnets: readonly SubnetStatus[] = []) {
  const vipAddress =
    childIn(inputs, roles.loadBalancer)?.spec.resource?.vipAddress ?? inputs.found.vipAddress;
  const suits = ({ cidr }: SubnetStatus) =>
    vipAddress ? isWithin(vipAddress, cidr) : !hasApiAddress(inputs.spec) || ipVersionOf(cidr) === 4;
  return (subnets.find(suits) ?? subnets[0])?.id;
}

function placeOf(inputs: Inputs): { vipNetworkRef?: string; vipSubnetRef?: string } | undefined {
  const { spec, found } = inputs;
  if (found.loadBalancerNetwork) {
    const chosen = vipSubnetAmong(inputs, found.loadBalancerNetwork.subnets);
    return chosen ? { vipSubnetRef: byId(chosen) } : { vipNetworkRef: byId(found.loadBalancerNetwork.id) };
  }
  const id = spec.primarySubnet ? found.primarySubnetId : vipSubnetAmong(inputs, found.network?.subnets);
  if (id) return { vipSubnetRef: byId(id) };
  return spec.primarySubnet ? undefined : { vipSubnetRef: nameOf(inputs, roles.subnet) };
}

function balancerStep(inputs: Inputs, asked: ManagedLoadBalancer): Step {
  const { names, found } = inputs;
  const existing = childIn(inputs, roles.loadBalancer);
  const had = existing?.spec.resource;
  const place = isPlaced(inputs) ? had : placeOf(inputs);
  if (!place) return later(inputs, roles.loadBalancer, "the cluster's network");
  const { provider, flavor } = had ?? found.offerings ?? {};
  const resource = {
    name: names.loadBalancer,
    description: names.description,
    tags: tagsOf(inputs),
    vipNetworkRef: place.vipNetworkRef,
    vipSubnetRef: place.vipSubnetRef,
    vipAddress: had?.vipAddress ?? existing?.status?.resource?.vipAddress ?? found.vipAddress,
    provider,
    flavor,
    availabilityZone: asked.availabilityZone || undefined,
    cascade: true,
  };
  const replaces = had && had.vipSubnetRef !== place.vipSubnetRef;
  return { ...step(inputs, roles.loadBalancer, { ...envelope(inputs), resource }), replaces };
}

function portSteps(inputs: Inputs, { monitor = {} }: ManagedLoadBalancer): Step[] {
  const { allowedCIDRs } = inputs.status.apiServerManagedLoadBalancer ?? {};
  const provider = providerOf(inputs);
  // A listener must not shut these out because their addresses are not known just now.
  const admitted = [childIn(inputs, roles.bastionAddress), childIn(inputs, roles.router)];
  const isUnsure = Boolean(allowedCIDRs?.length) && admitted.some(isUnseen);
  return balancedPortsOf(inputs.spec).flatMap((port) => {
    const [listener, pool] = [roles.listener(port), roles.pool(port)];
    if (!provider || isUnsure)
      return [listener, pool].map((role) => later(inputs, role, 'the load balancer'));
    const common = { name: inputs.names.listener(port), tags: tagsOf(inputs), protocol: 'TCP' } as const;
    return [
      step(inputs, listener, {
        // A range that a stranger lets in is no more welcome than a stranger's rule in a group.
        ...envelope(inputs, { foreignItems: 'remove' }),
        resource: { ...common, loadBalancerRef: nameOf(inputs, roles.loadBalancer), port, allowedCIDRs },
      }),
      step(inputs, pool, {
        ...envelope(inputs),
        resource: {
          ...common,
          listenerRef: nameOf(inputs, listener),
          algorithm: provider === 'ovn' ? 'SOURCE_IP_PORT' : 'ROUND_ROBIN',
          monitor: {
            name: common.name,
            type: 'TCP',
            delay: monitor.delay || MONITOR.delay,
            timeout: monitor.timeout || MONITOR.timeout,
            maxRetries: monitor.maxRetries || MONITOR.maxRetries,
            maxRetriesDown: monitor.maxRetriesDown || MONITOR.maxRetriesDown,
          },
        },
      }),
    ];
  });
}

function vipAssociation(inputs: Inputs): Step[] {
  if (!hasApiAddress(inputs.spec)) return [];
  const role = roles.apiAssociation;
  const portId = childIn(inputs, roles.loadBalancer)?.status?.resource?.vipPortID;
  if (!portId) return [later(inputs, role, 'the load balancer')];
  return [association(inputs, { role, lender: roles.apiAddress, borrowed: inputs.found.apiAddress, portId })];
}

export function providerOf(situation: Situation): string | undefined {
  return childIn(situation, roles.loadBalancer)?.status?.resource?.provider;
}

/** Octavia takes only ranges in the IP version of the virtual IP. */
function suitsVip(situation: Situation, text: string | undefined): text is string {
  const vip = childIn(situation, roles.loadBalancer)?.status?.resource?.vipAddress ?? '';
  return text !== undefined && (isIP(text) !== 0 || isCidr(text)) && ipVersionOf(text) === ipVersionOf(vip);
}

/** Who may connect, if not everybody: those that the spec names, and the cluster itself. */
export function allowedCidrs(
  situation: Situation,
  status: OpenStackClusterStatus,
  vip: string,
): string[] | undefined {
  const asked = loadBalancerOf(situation.spec)?.allowedCIDRs;
  if (!asked?.length || providerOf(situation) === 'ovn') return undefined;
  const subnets = status.network?.subnets ?? situation.spec.managedSubnets ?? [];
  const { bastion, router } = status;
  const own = [bastion?.floatingIP, bastion?.ip, ...subnets.map(({ cidr }) => cidr), ...(router?.ips ?? [])];
  const ranges = [...asked, ...own].filter((text) => suitsVip(situation, text));
  // An empty list would let everybody in.
  return unique((ranges.length > 0 ? ranges : [vip]).map(canonicalCidr)).sort();
}

/** Says which of `allowedCIDRs` have no effect, and fails if that shuts out all but the cluster itself. */
export function unheededCidrs(situation: Situation): Hitch | undefined {
  const asked = loadBalancerOf(situation.spec)?.allowedCIDRs ?? [];
  const provider = providerOf(situation);
  if (asked.length > 0 && provider === 'ovn')
    return {
      message: 'allowedCIDRs has no effect, because the OVN provider cannot limit who connects',
      failed: false,
    };
  const others = asked.filter((text) => provider && !suitsVip(situation, text));
  if (others.length === 0) return undefined;
  const message = `allowedCIDRs takes only ranges in the load balancer's IP version, so these have no effect: ${others.join(', ')}`;
  return { message, failed: others.length === asked.length };
}
