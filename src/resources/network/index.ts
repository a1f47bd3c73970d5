import type { ResourceKind } from '../kind.ts';
import { addressScope } from './address-scope.ts';
import { floatingIpAssociation } from './floating-ip-association.ts';
import { floatingIp } from './floating-ip.ts';
import { network } from './network.ts';
import { portForwarding } from './port-forwarding.ts';
import { qosPolicy } from './qos-policy.ts';
import { rbacPolicy } from './rbac-policy.ts';
import { routerInterface } from './router-interface.ts';
import { router } from './router.ts';
import { securityGroupRule } from './security-group-rule.ts';
import { securityGroup } from './security-group.ts';
import { subnetPool } from './subnet-pool.ts';
import { subnet } from './subnet.ts';
import { trunk } from './trunk.ts';
import { port } from './port.ts';

export const networkKinds: ResourceKind[] = [
  port,
  network,
  subnet,
  router,
  routerInterface,
  securityGroup,
  floatingIp,
  floatingIpAssociation,
  trunk,
  addressScope,
  subnetPool,
  securityGroupRule,
  qosPolicy,
  rbacPolicy,
  portForwarding,
];
