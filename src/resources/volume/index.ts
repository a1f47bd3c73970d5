import type { ResourceKind } from '../kind.ts';
import { volumeSnapshot } from './volume-snapshot.ts';
import { volumeType } from './volume-type.ts';
import { volume } from './volume.ts';

export const volumeKinds: ResourceKind[] = [volumeType, volume, volumeSnapshot];
