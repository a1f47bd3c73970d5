import type { ResourceKind } from '../kind.ts';

export const loadbalancerKinds: ResourceKind[] = [];
