import { ipVersionOf } from '../../../common/ip.ts';
import { byId } from '../../family/index.ts';
import { childIn, nameOf, roles, type ClusterState, type Inputs } from '../state.ts';
import { neutronTags, step, type Step } from './step.ts';

/** Without `managedSubnets` all of the network is borrowed, and there is nothing to make. */
export function networkSteps(inputs: Inputs): Step[] {
  const { spec, names } = inputs;
  const [subnet] = spec.managedSubnets ?? [];
  if (!subnet) return [];
  const common = { name: names.network, tags: neutronTags(inputs) };
  const { mtu, enablePortSecurity: portSecurityEnabled } = spec.managedNetwork ?? {};
  const onNetwork = { networkRef: nameOf(inputs, roles.network), ipVersion: ipVersionOf(subnet.cidr) };
  return [
    step(inputs, roles.network, { resource: { ...common, mtu: mtu || undefined, portSecurityEnabled } }),
    step(inputs, roles.subnet, {
      resource: { ...common, description: names.description, ...onNetwork, ...subnet },
    }),
  ];
}

/** A managed subnet is routed if there is an external network to route it to. */
export function routerSteps(inputs: Inputs): Step[] {
  const { spec, names, found } = inputs;
  if (!spec.managedSubnets?.length || !found.externalNetwork) return [];
  const joined = interfaceStep(inputs, found.router?.id);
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
  return [step(inputs, roles.router, { resource }), joined];
}

export function interfaceStep(state: ClusterState, borrowedRouterId: string | undefined): Step {
  const routerRef = borrowedRouterId ? byId(borrowedRouterId) : nameOf(state, roles.router);
  return step(state, roles.routerInterface, {
    type: 'Subnet',
    routerRef,
    subnetRef: nameOf(state, roles.subnet),
  });
}
