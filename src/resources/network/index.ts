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
];
