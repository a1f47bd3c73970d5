import { z } from 'zod';
import { immutable, rule } from '../../engine/schema.ts';
import { assignmentKey, roleAssignments } from '../../openstack/services/role-assignments.ts';
import {} from '../fields.ts';
import { defineRelation } from '../kind.ts';
import { ref, type Ref } from '../refs.ts';

const ends = {
  roleRef: ref('Role').describe('The role that is granted.'),
  userRef: ref('User').optional().describe('The user who has the role.'),
  groupRef: ref('Group').optional().describe('The group whose members have the role.'),
  projectRef: ref('Project').optional().describe('The project in which the role holds.'),
  domainRef: ref('Domain').optional().describe('The domain in which the role holds.'),
};

function idsOf(refs: Partial<Record<keyof typeof ends, Ref>>) {
  return {
    role: refs.roleRef?.id,
    user: refs.userRef?.id,
    group: refs.groupRef?.id,
    project: refs.projectRef?.id,
    domain: refs.domainRef?.id,
  };
}

function eitherOf<S extends z.ZodType>(schema: S, a: string, b: string): S {
  const cel = `(has(self.${a}) && !has(self.${b})) || (!has(self.${a}) && has(self.${b}))`;
  return rule(schema, cel, `exactly one of ${a} or ${b} is required`);
}

export const roleAssignment = defineRelation({
  kind: 'RoleAssignment',
  description: 'A role that a user or a group has in a project or a domain.',
  collection: roleAssignments,

  spec: immutable(eitherOf(eitherOf(z.object(ends), 'userRef', 'groupRef'), 'projectRef', 'domainRef')),
  attributes: {
    role: 'roleRef',
    user: { from: 'userRef', unset: null, actual: (found) => found.user ?? null },
    group: { from: 'groupRef', unset: null, actual: (found) => found.group ?? null },
    project: { from: 'projectRef', unset: null, actual: (found) => found.project ?? null },
    domain: { from: 'domainRef', unset: null, actual: (found) => found.domain ?? null },
  },

  importing: {
    filter: z.object({ ...ends, roleRef: ends.roleRef.optional() }),
    wanted: idsOf,
    id: false,
  },

  status: (seen) => ({
    roleID: seen.text('role', 'The role that is granted.'),
    userID: seen.text('user', 'The user who has the role.'),
    groupID: seen.text('group', 'The group whose members have the role.'),
    projectID: seen.text('project', 'The project in which the role holds.'),
    domainID: seen.text('domain', 'The domain in which the role holds.'),
  }),
  inheritedKey: ({ roleID: role, userID: user, groupID: group, projectID: project, domainID: domain }) =>
    role && assignmentKey({ role, user, group, project, domain }),

  state: {
    id: () => undefined,
  },
  deletion: {
    goesWith: { Role: 'roleID', User: 'userID', Group: 'groupID', Project: 'projectID', Domain: 'domainID' },
  },
});
