import { z } from 'zod';
import { fail } from '../core/http.ts';
import { flag, omit, text, uuid } from '../core/input.ts';
import { add, described, kind, publicView } from './kind.ts';
import { members, membersOf, nestedMember } from './members.ts';
import { monitorOf, monitors, nestedMonitor } from './monitors.ts';
import { lacks, refuseOnOvn } from './ovn.ts';
import { idsOf, invalid, type L7Policy, type Pool, type Store } from './store.ts';

const algorithm = z.enum(['ROUND_ROBIN', 'LEAST_CONNECTIONS', 'SOURCE_IP', 'SOURCE_IP_PORT']);
const persistence = z.strictObject({
  type: z.enum(['SOURCE_IP', 'HTTP_COOKIE', 'APP_COOKIE']),
  cookie_name: text.nullable().default(null),
  persistence_timeout: z.int().nullable().default(null),
  persistence_granularity: text.nullable().default(null),
});
const changes = z
  .strictObject({
    ...described,
    lb_algorithm: algorithm,
    session_persistence: persistence.nullable(),
    tls_enabled: flag,
  })
  .partial();

export const nestedPool = changes.extend({
  protocol: z.enum(['TCP', 'UDP', 'SCTP', 'HTTP', 'HTTPS', 'PROXY', 'PROXYV2']),
  lb_algorithm: algorithm,
  members: z.array(nestedMember).optional(),
  healthmonitor: nestedMonitor.optional(),
});

/** The pool protocols that may stand behind each listener protocol. */
const behind: Record<string, string[]> = {
  TCP: ['TCP', 'HTTP', 'HTTPS', 'PROXY', 'PROXYV2'],
  HTTP: ['HTTP', 'PROXY', 'PROXYV2'],
  HTTPS: ['TCP', 'HTTPS', 'PROXY', 'PROXYV2'],
  TERMINATED_HTTPS: ['HTTP', 'PROXY', 'PROXYV2'],
  UDP: ['UDP'],
  SCTP: ['SCTP'],
};

export function checkProtocols(listener: string, pool: string) {
  if (!behind[listener]?.includes(pool))
    invalid(`The pool protocol '${pool}' is invalid while the listener protocol is '${listener}'.`);
}

function checkAlgorithm(store: Store, { lb_algorithm }: z.infer<typeof changes>) {
  refuseOnOvn(store, lb_algorithm && lb_algorithm !== 'SOURCE_IP_PORT', lacks(`${lb_algorithm} algorithm`));
  if (lb_algorithm === 'SOURCE_IP_PORT' && store.provider !== 'ovn') {
    fail(
      501,
      "Provider 'amphora' does not support a requested option: Amphora provider does not support SOURCE_IP_PORT algorithm.",
    );
  }
}

const listenersOf = (store: Store, pool: Pool) =>
  store.listeners.by('root', pool.root).filter((listener) => listener.default_pool_id === pool.id);

const policiesFor = (store: Store, pool: Pool) =>
  store.policies.by('root', pool.root).filter((policy) => policy.redirect_pool_id === pool.id);

const isInForce = (store: Store, { id, root, admin_state_up }: L7Policy) =>
  admin_state_up && store.rules.by('root', root).some((rule) => rule.l7policy_id === id);

export const pools = (store: Store) =>
  kind({
    singular: 'pool',
    quota: 'pool',
    table: store.pools,
    creation: nestedPool.extend({
      loadbalancer_id: uuid.optional(),
      listener_id: uuid.optional(),
      project_id: text.optional(),
    }),
    changes,
    filters: ['load_balancer_id'],
    rootOf: ({ loadbalancer_id, listener_id }) =>
      listener_id
        ? store.listeners.get(listener_id).root
        : (loadbalancer_id ?? fail(400, 'Must provide at least one of: loadbalancer_id, listener_id')),

    create(input, base) {
      const listener = store.listeners.find(input.listener_id);
      if (listener) checkProtocols(listener.protocol, input.protocol);
      if (listener?.default_pool_id) fail(409, 'This listener already has a default pool');
      refuseOnOvn(
        store,
        !['TCP', 'UDP', 'SCTP'].includes(input.protocol),
        lacks(`${input.protocol} protocol`),
      );
      checkAlgorithm(store, input);
      if (listener) listener.default_pool_id = base.id;
      return {
        ...base,
        description: '',
        session_persistence: null,
        tls_enabled: false,
        ...input,
        project_id: base.project_id,
      };
    },

    populate({ id: pool_id }, input, caller) {
      for (const member of input.members ?? []) add(store, members(store), { ...member, pool_id }, caller);
      if (input.healthmonitor) add(store, monitors(store), { ...input.healthmonitor, pool_id }, caller);
    },

    check: (_, input) => checkAlgorithm(store, input),

    // Octavia marks the listeners as pending, and OVN's shortcut for "nothing to do" does not report on them.
    updated(pool, input) {
      if (store.provider !== 'ovn' || 'admin_state_up' in input || 'session_persistence' in input) return;
      for (const listener of listenersOf(store, pool)) listener.provisioning_status = 'PENDING_UPDATE';
    },

    checkDelete(pool) {
      const [policy] = policiesFor(store, pool);
      if (policy) fail(409, `Pool ${pool.id} is in use by L7 policy ${policy.id}`);
    },

    remove(pool) {
      for (const listener of listenersOf(store, pool)) listener.default_pool_id = null;
      store.members.delete(...membersOf(store, pool));
      store.monitors.delete(...monitorOf(store, pool));
    },

    view: (pool) => ({
      ...omit(publicView(pool), ['loadbalancer_id', 'listener_id', 'healthmonitor']),
      loadbalancers: [{ id: pool.root }],
      listeners: idsOf([
        ...new Set([
          ...listenersOf(store, pool),
          ...policiesFor(store, pool)
            .filter((each) => isInForce(store, each))
            .map((each) => store.listeners.get(each.listener_id)),
        ]),
      ]),
      members: idsOf(membersOf(store, pool)),
      healthmonitor_id: monitorOf(store, pool)[0]?.id,
    }),
  });
