import { byId } from '../../family/index.ts';
import { childIn, roles, type Inputs } from '../state.ts';
import { neutronTags, step, type Step } from './step.ts';
import { interfaceSteps, subnetStep } from './subnets.ts';

/** Without `managedSubnets` all of the network is borrowed, and there is nothing to make. */
export function networkSteps(inputs: Inputs): Step[] {
  const { spec, names } = inputs;
  if (!spec.managedSubnets?.length) return [];
  const { mtu, enablePortSecurity: portSecurityEnabled } = spec.managedNetwork ?? {};
  const resource = {
    name: names.network,
    tags: neutronTags(inputs),
    mtu: mtu || undefined,
    portSecurityEnabled,
  };
  return [
    step(inputs, roles.network, { resource }),
    ...spec.managedSubnets.map((asked, n) => subnetStep(inputs, asked, n)),
  ];
}

/** A managed subnet is routed if there is an external network to route it to. */
export function routerSteps(inputs: Inputs): Step[] {
  const { spec, names, found } = inputs;
  if (!spec.managedSubnets?.length || !found.externalNetwork) return [];
  const joined = interfaceSteps(inputs);
  if (found.router) return joined;

  const gateway = {
    networkRef: byId(found.externalNetwork.id),
    fixedIPs: found.gatewayAddresses?.map(({ subnetId, ip }) => ({ subnetRef: byId(subnetId), ip })),
  };
  const resource = {
    name: spec.managedRouter?.name || names.network,
    description: names.description,
    tags: neutronTags(inputs),
    externalGateways: childIn(inputs, roles.router)?.spec.resource?.externalGateways ?? [gateway],
  };
  return [step(inputs, roles.router, { resource }), ...joined];
}
