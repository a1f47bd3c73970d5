import type { ResourceKind } from '../kind.ts';

export const shareKinds: ResourceKind[] = [];
