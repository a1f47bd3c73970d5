import type { ResourceKind } from '../kind.ts';
import { network } from './network.ts';

export const networkKinds: ResourceKind[] = [network];
