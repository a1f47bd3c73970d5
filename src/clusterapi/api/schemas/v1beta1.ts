// v1beta1, told as its differences from v1beta2. The conversion moves the same fields.
import { z } from 'zod';
import { causeList } from '../../../engine/published-causes.ts';
import { rule } from '../../../engine/schema.ts';
import * as status from './cluster-status.ts';
import * as cluster from './cluster.ts';
import {
  correctableFields,
  flag,
  initialization,
  optional,
  olderConditions as conditions,
  string,
  stringList,
} from './fields.ts';
import { instanceStatus, resolvedWith, withPlainFlavor } from './instance.ts';
import * as machine from './machine.ts';
import { disablePortSecurity, portOptions, resolvedPort } from './ports.ts';

function withDisablePortSecurity(port: z.ZodObject) {
  return port.omit({ enablePortSecurity: true }).extend({ disablePortSecurity });
}

export const machineSpec = withPlainFlavor({
  ...machine.machineSpec.omit({ flavor: true }).shape,
  ports: machine.portsOf(withDisablePortSecurity(portOptions)),
});

const { clusterNodesSecurityGroupRules, ...rulesByRole } = cluster.securityGroupRules(
  z.array(cluster.managedGroupName),
);

const clusterFields = z
  .object(cluster.clusterFields)
  .omit({ apiServer: true, enableExternalNetwork: true, managedNetwork: true, managedRouter: true })
  .extend({
    networkMTU: cluster.managedNetwork.shape.mtu,
    disablePortSecurity: flag('Turn off port security on the network, if the cluster creates it.'),
    externalRouterIPs: cluster.managedRouter.shape.externalIPs,
    routerName: cluster.managedRouter.shape.name,
    disableExternalNetwork: flag('Give the cluster no external network.'),
    apiServerPort: cluster.apiServer.shape.port,
    disableAPIServerFloatingIP: flag('Give the endpoint no floating IP.'),
    apiServerFloatingIP: cluster.apiServer.shape.floatingIP,
    apiServerFixedIP: cluster.apiServer.shape.fixedIP,
    apiServerLoadBalancer: cluster.apiServer.shape.managedLoadBalancer,
    managedSecurityGroups: optional(
      z.object({
        allowAllInClusterTraffic: cluster.managedSecurityGroups.shape.allowAllInClusterTraffic,
        allNodesSecurityGroupRules: clusterNodesSecurityGroupRules,
        ...rulesByRole,
      }),
      cluster.clusterFields.managedSecurityGroups.description ?? '',
    ),
    bastion: cluster.bastionOf(machineSpec),
  });

const NO_EXTERNAL_NETWORK = 'has(self.disableExternalNetwork) && self.disableExternalNetwork';

export const clusterSpec = rule(
  rule(
    clusterFields,
    `${NO_EXTERNAL_NETWORK} ? !has(self.bastion) || !has(self.bastion.floatingIP) : true`,
    'bastion floating IP cannot be set when disableExternalNetwork is true',
  ),
  `${NO_EXTERNAL_NETWORK} ? has(self.disableAPIServerFloatingIP) && self.disableAPIServerFloatingIP : true`,
  'disableAPIServerFloatingIP cannot be false when disableExternalNetwork is true',
);

export const machineTemplateSpec = machine.machineTemplateOf(machineSpec);
export const clusterTemplateSpec = cluster.clusterTemplateOf(clusterSpec, {});

const READY = 'Whether it has been ready at least once. Never goes back to false.';

const progress = {
  conditions,
  initialization,
  failureReason: string('The kind of error, when there is one that trying again cannot mend.'),
  failureMessage: string('That error in full.'),
};

const resolved = resolvedWith(withDisablePortSecurity(resolvedPort));

export const machineStatus = z.object({
  ready: flag('Whether it has been ready at least once, and its server has not gone.'),
  ...progress,
  ...instanceStatus,
  resolved,
});

export const machineTemplateStatus = machine.machineTemplateStatus
  .omit({ deprecated: true })
  .extend({ conditions });

const { apiServerManagedLoadBalancer, ...resources } = status.clusterResources(stringList);

export const clusterStatus = z.object({
  ready: z.boolean().default(false).describe(READY),
  ...progress,
  causes: causeList,
  correctableFields,
  ...resources,
  apiServerLoadBalancer: apiServerManagedLoadBalancer,
  bastion: optional(status.bastionStatus.extend({ resolved }), 'The bastion.'),
  failureDomains: optional(
    z.record(z.string(), status.failureDomain.omit({ name: true })),
    'The zones that machines can be spread over, by name.',
  ),
});
