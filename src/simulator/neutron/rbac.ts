import { z } from 'zod';
import { fail, owns } from '../core/http.ts';
import { pick, text, uuid } from '../core/input.ts';
import { collection } from './collection.ts';
import { disallowed, type RbacPolicy, type Standard, type Store } from './store.ts';

const creation = z.object({
  object_type: z.enum(['network', 'qos_policy', 'security_group', 'subnetpool', 'address_scope']),
  object_id: uuid,
  target_tenant: text,
  action: z.literal('access_as_shared'),
});

function objectOf(store: Store, { object_type, object_id }: z.infer<typeof creation>): Standard {
  return {
    network: store.networks,
    qos_policy: store.qosPolicies,
    security_group: store.securityGroups,
    subnetpool: store.subnetPools,
    address_scope: store.addressScopes,
  }[object_type].get(object_id);
}

function usersOf(store: Store, { object_id: id }: RbacPolicy): Standard[] {
  return [
    ...store.ports.by('network_id', id),
    ...store.ports.by('security_groups', id),
    ...[...store.ports.all(), ...store.networks.all()].filter((row) => row.qos_policy_id === id),
    ...store.subnets.all().filter((subnet) => subnet.subnetpool_id === id),
    ...store.subnetPools.all().filter((pool) => pool.address_scope_id === id),
  ];
}

/** Only sharing is here. A resource's own `shared` makes no policy, as it does in Neutron. */
export const rbacPolicies = (store: Store) =>
  collection({
    singular: 'rbac_policy',
    plural: 'rbac_policies',
    table: store.rbacPolicies,
    creation,
    changes: z.object({}),
    untagged: true,
    create(input, base, caller) {
      if (!owns(caller, objectOf(store, input).project_id) || (input.target_tenant === '*' && !caller.admin))
        disallowed('create_rbac_policy');
      if (
        store.rbacPolicies
          .by('object_id', input.object_id)
          .some((old) => old.target_tenant === input.target_tenant)
      )
        fail(409, 'An RBAC policy already exists with those values.', 'DuplicateRbacPolicy');
      return store.rbacPolicies.save({ ...base, ...input });
    },
    update: () => ({}),
    remove(policy) {
      const { object_id, target_tenant } = policy;
      const isOwn = objectOf(store, creation.parse(policy)).project_id === target_tenant;
      if (!isOwn && usersOf(store, policy).some((user) => user.project_id === target_tenant)) {
        fail(
          409,
          `RBAC policy on object ${object_id} cannot be removed because other objects depend on it.\nDetails: project_id=${target_tenant}`,
          'RbacPolicyInUse',
        );
      }
    },
    view: (policy) => pick(policy, ['id', 'project_id', 'tenant_id', ...Object.keys(creation.shape)]),
  });
