import type { ResourceKind } from '../kind.ts';
import { volumeType } from './volume-type.ts';
import { volume } from './volume.ts';

export const volumeKinds: ResourceKind[] = [volumeType, volume];
