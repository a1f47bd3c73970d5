import type { ResourceKind } from '../kind.ts';
import { domain } from './domain.ts';
import { project } from './project.ts';

export const identityKinds: ResourceKind[] = [domain, project];
