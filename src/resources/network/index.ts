import type { ResourceKind } from '../kind.ts';
import { addressScope } from './address-scope.ts';
import { floatingIpAssociation } from './floating-ip-association.ts';
import { floatingIp } from './floating-ip.ts';
import { network } from './network.ts';
import { routerInterface } from './router-interface.ts';
import { router } from './router.ts';
import { securityGroup } from './security-group.ts';
import { subnet } from './subnet.ts';
import { trunk } from './trunk.ts';

export const networkKinds: ResourceKind[] = [
  network,
  subnet,
  router,
  routerInterface,
  securityGroup,
  floatingIp,
  floatingIpAssociation,
  trunk,
  addressScope,
];
