// The ways to reach the Kubernetes API: a load balancer, a floating IP, a fixed IP, or somebody else's endpoint.
import { isIPv4 } from 'node:net';
import { unique } from '../../../common/collections.ts';
import { canonicalCidr } from '../../../common/ip.ts';
import { ownershipOf } from '../../../resources/ownership.ts';
import type { ManagedLoadBalancer, OpenStackClusterSpec, OpenStackClusterStatus } from '../../api/kinds.ts';
import { isUnseen } from '../../family/causes.ts';
import { childIn, nameOf, roles, type Situation } from '../situation.ts';
import { balancedPortsOf, hasApiAddress, loadBalancerOf } from '../wishes.ts';
import { allocation, association, ownAddress } from './addresses.ts';
import { byId, envelope, later, step, tagsOf, type Inputs, type Step } from './step.ts';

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

function placeOf(inputs: Inputs): { vipNetworkRef?: string; vipSubnetRef?: string } | undefined {
  const { spec, found } = inputs;
  if (found.loadBalancerNetwork) {
    const { id, subnets: [first] = [] } = found.loadBalancerNetwork;
    return first ? { vipSubnetRef: byId(first.id) } : { vipNetworkRef: byId(id) };
  }
  const id = spec.primarySubnet ? found.primarySubnetId : found.network?.subnets?.[0]?.id;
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

function isIPv4Range(text: string): boolean {
  const [address = '', bits = '32', ...more] = text.split('/');
  return isIPv4(address) && /^\d+$/.test(bits) && Number(bits) <= 32 && more.length === 0;
}

/** Who may connect, if not everybody: those that the spec names, and the cluster itself. */
export function allowedCidrs(
  spec: OpenStackClusterSpec,
  status: OpenStackClusterStatus,
): string[] | undefined {
  const asked = loadBalancerOf(spec)?.allowedCIDRs;
  if (!asked?.length) return undefined;
  const subnets = status.network?.subnets ?? spec.managedSubnets ?? [];
  const { bastion, router } = status;
  const own = [bastion?.floatingIP, bastion?.ip, ...subnets.map(({ cidr }) => cidr), ...(router?.ips ?? [])];
  const ranges = [...asked, ...own].flatMap((text) =>
    text && isIPv4Range(text) ? [canonicalCidr(text)] : [],
  );
  return unique(ranges).sort();
}

/** Says which of `allowedCIDRs` have no effect. */
export function unheededCidrs(situation: Situation): string | undefined {
  const asked = loadBalancerOf(situation.spec)?.allowedCIDRs ?? [];
  if (asked.length > 0 && providerOf(situation) === 'ovn') {
    return 'allowedCIDRs has no effect, because the OVN provider cannot limit who connects';
  }
  const others = asked.filter((text) => !isIPv4Range(text));
  return others.length > 0
    ? `allowedCIDRs takes only IPv4, so these have no effect: ${others.join(', ')}`
    : undefined;
}

/** Whether the load balancer limits who connects, and not one of `allowedCIDRs` has any effect. */
export function admitsNobody(situation: Situation): boolean {
  const asked = loadBalancerOf(situation.spec)?.allowedCIDRs ?? [];
  return asked.length > 0 && providerOf(situation) !== 'ovn' && !asked.some(isIPv4Range);
}
