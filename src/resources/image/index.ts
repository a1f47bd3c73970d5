import type { ResourceKind } from '../kind.ts';
import { image } from './image.ts';

export const imageKinds: ResourceKind[] = [image];
