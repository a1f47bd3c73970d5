// The managed subnets. A subnet is known by its place in the list, and they are made in that order, each once the one
// before it is in service. So those that work are always the first so many, and the rest can be corrected or removed.
import { ipVersionOf } from '../../../common/ip.ts';
import { digest } from '../../../common/json.ts';
import type { ManagedSubnet, SubnetStatus } from '../../api/kinds.ts';
import { byId, mayExist } from '../../family/index.ts';
import { childIn, nameOf, roles, type ClusterState, type Inputs } from '../state.ts';
import { later, MADE_FROM, neutronTags, placeFor, step, type Step } from './step.ts';

/** A digest of the fields that Neutron cannot change. A first subnet with a plain range needs none. */
function originOf({ cidr, subnetPool, prefixLength, ipv6AddressMode }: ManagedSubnet, n: number) {
  return n > 0 || subnetPool
    ? digest({ cidr: cidr || undefined, subnetPool, prefixLength, ipv6AddressMode }, 16)
    : undefined;
}

/** The subnet's child, unless that was made from a spec that has been corrected since. */
export function currentSubnet(state: ClusterState, n: number) {
  const [child, asked] = [childIn(state, roles.subnetAt(n)), state.spec.managedSubnets?.[n]];
  const origin = asked && originOf(asked, n);
  return !origin || origin === child?.metadata.annotations?.[MADE_FROM] ? child : undefined;
}

/** A range that a pool chose is written into the child's spec, so that it outlasts a move and a repair. */
function rangeOf(state: ClusterState, n: number): string | undefined {
  const child = currentSubnet(state, n);
  return state.spec.managedSubnets?.[n]?.cidr || child?.spec.resource?.cidr || child?.status?.resource?.cidr;
}

/** Those that are known so far. */
export function managedRanges(state: ClusterState): string[] {
  return state.spec.managedSubnets?.flatMap((_, n) => rangeOf(state, n) ?? []) ?? [];
}

/** Whether a subnet has been made, and joined to the router if there is an external network to route it to. */
export function isInService(state: Omit<Inputs, 'status'>, n: number): boolean {
  const last = state.found.externalNetwork ? childIn(state, roles.interfaceAt(n)) : currentSubnet(state, n);
  return last?.status?.id !== undefined;
}

/** The subnets to place things on. A new cluster waits for them all, and one that runs makes do with those that work. */
export function usableSubnets({ spec, status }: Inputs): SubnetStatus[] | undefined {
  const { subnets = [] } = status.network ?? {};
  const needed = status.initialization?.provisioned ? 1 : (spec.managedSubnets?.length ?? 0);
  return subnets.length >= Math.max(needed, 1) ? subnets : undefined;
}

/** Whether a subnet must go to make way for its corrected spec. One that a router serves never does. */
function isSuperseded(state: ClusterState, n: number): boolean {
  const child = childIn(state, roles.subnetAt(n));
  const isInUse = n === 0 ? mayExist(child) : mayExist(childIn(state, roles.interfaceAt(n)));
  return child !== undefined && !currentSubnet(state, n) && !isInUse;
}

export function subnetStep(inputs: Inputs, asked: ManagedSubnet, n: number): Step {
  const role = roles.subnetAt(n);
  const { names, found } = inputs;
  if (isSuperseded(inputs, n)) return { ...placeFor(inputs, role), replaces: true };
  if (n > 0 && !childIn(inputs, role) && !isInService(inputs, n - 1))
    return later(inputs, role, `the subnets before managedSubnets[${n}]`);
  const { value: pool, problem } = found.subnetPools?.[n] ?? {};
  if (problem) return { ...placeFor(inputs, role), problem };

  const had = currentSubnet(inputs, n)?.spec.resource;
  const cidr = rangeOf(inputs, n);
  const mode = asked.ipv6AddressMode;
  const resource = {
    name: names.subnet(n),
    description: names.description,
    tags: neutronTags(inputs),
    networkRef: nameOf(inputs, roles.network),
    ipVersion: cidr ? ipVersionOf(cidr) : (pool?.ip_version ?? had?.ipVersion ?? 4),
    cidr,
    subnetPoolRef: asked.subnetPool && (pool ? byId(pool.id) : had?.subnetPoolRef),
    prefixLength: asked.prefixLength,
    // Neutron joins a subnet to a router only if that router is to advertise the mode.
    ipv6: mode && { addressMode: mode, raMode: mode },
    dnsNameservers: asked.dnsNameservers,
    allocationPools: asked.allocationPools,
  };
  const origin = originOf(asked, n);
  return { ...step(inputs, role, { resource }), annotations: origin ? { [MADE_FROM]: origin } : undefined };
}

export function interfaceStep(state: ClusterState, borrowedRouterId: string | undefined, n = 0): Step {
  const routerRef = borrowedRouterId ? byId(borrowedRouterId) : nameOf(state, roles.router);
  const subnetRef = nameOf(state, roles.subnetAt(n));
  return step(state, roles.interfaceAt(n), { type: 'Subnet', routerRef, subnetRef });
}

export function interfaceSteps(inputs: Inputs): Step[] {
  return (inputs.spec.managedSubnets ?? []).map((_, n) => {
    const replaces = isSuperseded(inputs, n);
    return n === 0 || (childIn(inputs, roles.subnetAt(n)) && !replaces)
      ? interfaceStep(inputs, inputs.found.router?.id, n)
      : { ...later(inputs, roles.interfaceAt(n), `managedSubnets[${n}]`), replaces };
  });
}
