import type { ResourceKind } from '../kind.ts';
import { certificate } from './certificate.ts';

export const keymanagerKinds: ResourceKind[] = [certificate];
