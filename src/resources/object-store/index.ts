import type { ResourceKind } from '../kind.ts';
import { swiftContainer } from './container.ts';

export const objectStoreKinds: ResourceKind[] = [swiftContainer];
