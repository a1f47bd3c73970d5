import type { ResourceKind } from '../kind.ts';
import { flavor } from './flavor.ts';
import { keyPair } from './keypair.ts';
import { serverGroup } from './server-group.ts';
import { server } from './server.ts';

export const computeKinds: ResourceKind[] = [flavor, keyPair, serverGroup, server];
