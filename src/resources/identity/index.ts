import type { ResourceKind } from '../kind.ts';

export const identityKinds: ResourceKind[] = [];
