// An RBAC policy has no field for a mark, and no two are alike. Its key is `<type>/<object's ID>/<target project's ID>`.
import { unique } from '../../common/collections.ts';
import type { Api, Query } from '../api.ts';
import { byId, toQuery, type Attributes, type RelationCollection } from '../collection.ts';
import { listByEach } from './listing.ts';
import { neutron, type NeutronResource } from './neutron.ts';

interface Reply extends NeutronResource {
  object_type: string;
  object_id: string;
  target_tenant: string;
  action: string;
}

export interface RbacPolicy extends Reply {
  /** The ID as Neutron knows it. */
  own_id: string;
}

const action = 'access_as_shared';

const base = neutron<Reply>({
  noun: 'rbac policy',
  path: 'rbac-policies',
  one: 'rbac_policy',
  many: 'rbac_policies',
  extension: 'rbac-policies',
});

function keyOf({ object_type, object_id, target_tenant }: Attributes): string {
  return [object_type, object_id, target_tenant].join('/');
}

const keyed = (reply: Reply): RbacPolicy => ({ ...reply, id: keyOf({ ...reply }), own_id: reply.id });

/** The other policies are how Neutron stores a resource's own `shared` and `router:external`. */
const isForOneProject = (reply: Reply) => reply.action === action && reply.target_tenant !== '*';

async function list(api: Api, query: Query): Promise<RbacPolicy[]> {
  return (await base.list(api, query)).filter(isForOneProject).map(keyed);
}

async function gather(api: Api, keys: string[]) {
  const whole = keys.filter((key) => key.includes('/'));
  const objects = unique(whole.flatMap((key) => key.split('/')[1] ?? []));
  const found = byId(await listByEach(objects, (object_id) => list(api, { object_id })));
  return new Map(whole.map((key) => [key, found.get(key)]));
}

export const rbacPolicies: RelationCollection<RbacPolicy> = {
  noun: base.noun,
  idFromEnds: keyOf,
  gather,
  async get(api, key) {
    if (key.includes('/')) return (await gather(api, [key])).get(key);
    const reply = await base.get(api, key);
    return reply && isForOneProject(reply) ? keyed(reply) : undefined;
  },
  find: (api, wanted) => list(api, toQuery(wanted, ['object_type', 'object_id', 'target_tenant'])),
  create: async (api, ends) => keyed((await base.create(api, { ...ends, action })) as Reply),
  update: (_, current) => Promise.resolve(current),
  remove: (api, policy) => base.remove(api, { ...policy, id: policy.own_id }),
  projectOf: (policy) => policy.project_id,
};
