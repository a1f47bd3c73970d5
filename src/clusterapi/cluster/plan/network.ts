import { byId } from '../../family/index.ts';
import { namesGateway } from '../spec.ts';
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
    externalGateways: gatewaysOfRouter(inputs) ?? [gateway],
  };
  return [step(inputs, roles.router, { resource }), ...joined];
}

/** Those that it was made with, unless an admin has changed its addresses and the spec has followed. */
function gatewaysOfRouter(inputs: Inputs) {
  const { spec, status } = childIn(inputs, roles.router) ?? {};
  const had = spec?.resource?.externalGateways;
  const actual = status?.resource?.externalGateways?.[0]?.fixedIPs ?? [];
  const hasMoved = status?.drift?.some(({ field }) => field === 'external_gateway_info');
  const addresses = actual.flatMap(({ ip }) => ip ?? []);
  if (!hasMoved || !namesGateway(inputs.spec, addresses)) return had;
  const fixedIPs = actual.map(({ subnetID = '', ip }) => ({ subnetRef: byId(subnetID), ip }));
  return had?.map((gateway) => ({ ...gateway, fixedIPs }));
}
