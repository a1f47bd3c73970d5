import type { ResourceKind } from '../kind.ts';
import { imageMember } from './image-member.ts';
import { image } from './image.ts';

export const imageKinds: ResourceKind[] = [image, imageMember];
