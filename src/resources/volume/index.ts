import type { ResourceKind } from '../kind.ts';

export const volumeKinds: ResourceKind[] = [];
