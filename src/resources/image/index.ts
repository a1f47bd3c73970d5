import type { ResourceKind } from '../kind.ts';

export const imageKinds: ResourceKind[] = [];
