import type { ResourceKind } from '../kind.ts';
import { volume } from './volume.ts';

export const volumeKinds: ResourceKind[] = [volume];
