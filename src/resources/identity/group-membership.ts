import { z } from 'zod';
import { immutable } from '../../engine/schema.ts';
import { groupMemberships, membershipKey } from '../../openstack/services/group-memberships.ts';
import { defineRelation } from '../kind.ts';
import { ref } from '../refs.ts';

const groupRef = ref('Group').describe('The group.');
const userRef = ref('User').describe('The user who is in it.');

export const groupMembership = defineRelation({
  kind: 'GroupMembership',
  group: 'openstack.moorage.dev',
  description: "Puts a user in a Keystone group. The group's other members are left alone.",
  columns: [
    { name: 'Group', jsonPath: '.spec.resource.groupRef', description: 'The group.' },
    { name: 'User', jsonPath: '.spec.resource.userRef', description: 'The user who is in it.' },
  ],
  collection: groupMemberships,

  spec: immutable(z.object({ groupRef, userRef })),
  attributes: { group_id: 'groupRef', user_id: 'userRef' },

  importing: {
    filter: z.object({ groupRef, userRef: userRef.optional() }),
    wanted: (filter) => ({ group_id: filter.groupRef.id, user_id: filter.userRef?.id }),
    id: false,
  },

  status: (seen) => ({
    groupID: seen.text('group_id', 'The group.'),
    userID: seen.text('user_id', 'The user who is in it.'),
  }),
  inheritedKey: ({ groupID, userID }) => groupID && membershipKey({ group_id: groupID, user_id: userID }),

  state: {
    id: () => undefined,
  },
  deletion: {
    goesWith: { Group: 'groupID', User: 'userID' },
  },
});
