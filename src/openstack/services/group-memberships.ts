// A user's being in a group. Its key is `<group's ID>/<user's ID>`.
import type { Api } from '../api.ts';
import type { Attributes, RelationCollection, Resource } from '../collection.ts';
import { unlessMissing } from '../errors.ts';
import { groups } from './keystone.ts';

export interface GroupMembership extends Resource {
  group_id: string;
  user_id: string;
}

export function membershipKey({ group_id, user_id }: Attributes): string {
  return [group_id, user_id].join('/');
}

function fromKey(id: string): GroupMembership {
  const [group_id = '', user_id = ''] = id.split('/');
  return { id, group_id, user_id };
}

async function call(api: Api, method: 'GET' | 'PUT' | 'DELETE', key: string): Promise<GroupMembership> {
  const membership = fromKey(key);
  await groups.call(api, method, [membership.group_id, 'users', membership.user_id]);
  return membership;
}

export const groupMemberships: RelationCollection<GroupMembership> = {
  noun: 'group membership',
  idFromEnds: membershipKey,
  get: (api, key) => unlessMissing(call(api, 'GET', key)),
  async find(api, { group_id }) {
    if (typeof group_id !== 'string') return [];
    const members = await api.list<Resource>(
      { service: 'identity', path: ['groups', group_id, 'users'] },
      'users',
    );
    return members.map(({ id }) => fromKey(membershipKey({ group_id, user_id: id })));
  },
  create: (api, ends) => call(api, 'PUT', membershipKey(ends)),
  update: (_, current) => Promise.resolve(current),
  async remove(api, { id }) {
    await call(api, 'DELETE', id);
    return 'gone';
  },
};
