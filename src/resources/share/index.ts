import type { ResourceKind } from '../kind.ts';
import { shareNetwork } from './share-network.ts';

export const shareKinds: ResourceKind[] = [shareNetwork];
