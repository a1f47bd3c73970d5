import { z } from 'zod';
import { fail, owns, type Caller } from '../core/http.ts';
import { flag } from '../core/input.ts';
import { collection, described } from './collection.ts';
import { disallowed, type Store } from './store.ts';

const fields = z.object({ ...described, shared: flag }).partial();

/** They have no rules here, and only ports take them. */
export const qosPolicies = (store: Store) =>
  collection({
    singular: 'policy',
    plural: 'policies',
    below: '/qos',
    table: store.qosPolicies,
    creation: fields,
    changes: fields,
    shared: (policy) => policy.shared,
    create: (input, base, { admin }) =>
      admin
        ? store.qosPolicies.save({ ...base, name: '', shared: false, ...input })
        : disallowed('create_policy'),
    update: (_, input, { admin }) => (admin ? input : disallowed('update_policy')),
    remove({ id }, { admin }) {
      if (!admin) disallowed('delete_policy');
      const user = store.ports.all().find((port) => port.qos_policy_id === id);
      if (user) fail(409, `QoS Policy ${id} is used by port ${user.id}.`, 'QosPolicyInUse');
    },
  });

export function requireQosPolicy(store: Store, caller: Caller, id: string | null | undefined): void {
  if (id) store.qosPolicies.get(id, (policy) => policy.shared || owns(caller, policy.project_id));
}
