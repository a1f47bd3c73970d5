import type { ResourceKind } from '../kind.ts';
import { applicationCredential } from './application-credential.ts';
import { domain } from './domain.ts';
import { endpoint } from './endpoint.ts';
import { group } from './group.ts';
import { project } from './project.ts';
import { roleAssignment } from './role-assignment.ts';
import { role } from './role.ts';
import { service } from './service.ts';
import { user } from './user.ts';

export const identityKinds: ResourceKind[] = [
  domain,
  project,
  user,
  group,
  role,
  roleAssignment,
  applicationCredential,
  service,
  endpoint,
];
