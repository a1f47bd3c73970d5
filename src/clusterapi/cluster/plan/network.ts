import { ipVersionOf } from '../../../common/ip.ts';
import { childIn, nameOf, roles, type Situation } from '../situation.ts';
import { byId, envelope, neutronTags, step, type Inputs, type Step } from './step.ts';

/** Without `managedSubnets` all of the network is borrowed, and there is nothing to make. */
export function networkSteps(inputs: Inputs): Step[] {
  const { spec, names } = inputs;
  const [subnet] = spec.managedSubnets ?? [];
  if (!subnet) return [];
  const common = { name: names.network, tags: neutronTags(inputs) };
  const { mtu, enablePortSecurity: portSecurityEnabled } = spec.managedNetwork ?? {};
  return [
    step(inputs, roles.network, {
      ...envelope(inputs),
      resource: { ...common, mtu: mtu || undefined, portSecurityEnabled },
    }),
    step(inputs, roles.subnet, {
      ...envelope(inputs),
      resource: {
        ...common,
        description: names.description,
        networkRef: nameOf(inputs, roles.network),
        ipVersion: ipVersionOf(subnet.cidr),
        cidr: subnet.cidr,
        dnsNameservers: subnet.dnsNameservers,
        allocationPools: subnet.allocationPools,
      },
    }),
  ];
}

/** A managed subnet is routed if there is an external network to route it to. */
export function routerSteps(inputs: Inputs): Step[] {
  const { spec, names, found } = inputs;
  if (!spec.managedSubnets?.length || !found.externalNetwork) return [];
  const joined = step(inputs, roles.routerInterface, {
    ...envelope(inputs),
    ...interfaceEnds(inputs, found.router?.id),
  });
  if (found.router) return [joined];

  const gateway = {
    networkRef: byId(found.externalNetwork.id),
    fixedIPs: found.gatewayAddresses?.map(({ subnetId, ip }) => ({ subnetRef: byId(subnetId), ip })),
  };
  const resource = {
    name: names.network,
    description: names.description,
    tags: neutronTags(inputs),
    externalGateways: childIn(inputs, roles.router)?.spec.resource?.externalGateways ?? [gateway],
  };
  return [step(inputs, roles.router, { ...envelope(inputs), resource }), joined];
}

export function interfaceEnds(inputs: Situation, borrowedRouterId: string | undefined) {
  return {
    type: 'Subnet',
    routerRef: borrowedRouterId ? byId(borrowedRouterId) : nameOf(inputs, roles.router),
    subnetRef: nameOf(inputs, roles.subnet),
  };
}
