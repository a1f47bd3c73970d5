import type { ResourceKind } from '../kind.ts';
import { quota } from './quota.ts';

export const quotaKinds: ResourceKind[] = [quota];
