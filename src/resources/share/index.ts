import type { ResourceKind } from '../kind.ts';
import { shareNetwork } from './share-network.ts';
import { share } from './share.ts';

export const shareKinds: ResourceKind[] = [shareNetwork, share];
