import type { ResourceKind } from '../kind.ts';
import { applicationCredential } from './application-credential.ts';
import { domain } from './domain.ts';
import { ec2Credential } from './ec2-credential.ts';
import { endpoint } from './endpoint.ts';
import { groupMembership } from './group-membership.ts';
import { group } from './group.ts';
import { limit } from './limit.ts';
import { project } from './project.ts';
import { region } from './region.ts';
import { registeredLimit } from './registered-limit.ts';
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
  region,
  registeredLimit,
  limit,
  groupMembership,
  ec2Credential,
];
