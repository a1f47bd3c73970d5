import type { ResourceKind } from '../kind.ts';
import { server } from './server.ts';

export const computeKinds: ResourceKind[] = [server];
