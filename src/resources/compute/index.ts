import type { ResourceKind } from '../kind.ts';

export const computeKinds: ResourceKind[] = [];
