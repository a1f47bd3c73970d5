import { z } from 'zod';
import { cidr, ipVersion, normalCidr } from '../core/addresses.ts';
import { fail } from '../core/http.ts';
import { integer, omit, text, uuid } from '../core/input.ts';
import { add, described, kind, publicView } from './kind.ts';
import { lacks, refuseOnOvn } from './ovn.ts';
import { checkProtocols, nestedPool, pools } from './pools.ts';
import { invalid, type Listener, type Store } from './store.ts';

const timeout = integer(0);
const changes = z
  .strictObject({
    ...described,
    default_pool_id: uuid.nullable(),
    connection_limit: integer(-1),
    allowed_cidrs: z
      .array(cidr)
      .nullable()
      .transform((blocks) => (blocks?.length ? blocks.map(normalCidr).sort() : null)),
    insert_headers: z.record(z.string(), z.string()),
    timeout_client_data: timeout,
    timeout_member_connect: timeout,
    timeout_member_data: timeout,
    timeout_tcp_inspect: timeout,
    default_tls_container_ref: z.null(),
  })
  .partial();

export const nestedListener = changes.extend({
  protocol: z.enum(['TCP', 'UDP', 'SCTP', 'HTTP', 'HTTPS', 'TERMINATED_HTTPS', 'PROMETHEUS']),
  protocol_port: integer(1, 65_535),
  default_pool: nestedPool.optional(),
});

const transportOf = (protocol: string) => (protocol === 'UDP' || protocol === 'SCTP' ? protocol : 'TCP');

function check(
  store: Store,
  listener: Listener,
  { default_pool_id, allowed_cidrs, insert_headers = {} }: z.infer<typeof changes>,
) {
  refuseOnOvn(store, allowed_cidrs, lacks('allowed_cidrs option'));
  const vips =
    store.networking.ports.find(store.loadBalancers.get(listener.root).vip_port_id)?.fixed_ips ?? [];
  const stray = allowed_cidrs?.find(
    (block) => !vips.some((vip) => ipVersion(vip.ip_address) === ipVersion(block)),
  );
  if (stray) invalid(`CIDR ${stray} IP version incompatible with all VIPs IP version.`);
  if (Object.keys(insert_headers).length > 0 && listener.protocol !== 'HTTP') {
    fail(400, `insert-headers is not a valid option for a ${listener.protocol} protocol listener.`);
  }
  if (default_pool_id)
    checkProtocols(
      listener.protocol,
      store.pools.get(default_pool_id, (pool) => pool.root === listener.root).protocol,
    );
}

export const listeners = (store: Store) =>
  kind({
    singular: 'listener',
    quota: 'listener',
    table: store.listeners,
    creation: nestedListener.extend({ loadbalancer_id: uuid, project_id: text.optional() }),
    changes,
    filters: ['load_balancer_id'],
    rootOf: (input) => input.loadbalancer_id,

    create(input, base) {
      const { protocol, protocol_port } = input;
      refuseOnOvn(store, transportOf(protocol) !== protocol, lacks(`${protocol} protocol`));
      if (protocol === 'TERMINATED_HTTPS')
        invalid(
          'An SNI or default certificate container reference must be provided for TERMINATED_HTTPS listeners.',
        );
      if (
        store.listeners
          .by('root', base.root)
          .some(
            (other) =>
              other.protocol_port === protocol_port && transportOf(other.protocol) === transportOf(protocol),
          )
      ) {
        fail(
          409,
          `Another Listener on this Load Balancer is already using protocol ${protocol} and protocol_port ${protocol_port}`,
        );
      }
      const listener = {
        ...base,
        description: '',
        connection_limit: -1,
        default_pool_id: null,
        allowed_cidrs: null,
        insert_headers: {},
        l7policies: [],
        default_tls_container_ref: null,
        sni_container_refs: [],
        timeout_client_data: 50_000,
        timeout_member_connect: 5000,
        timeout_member_data: 50_000,
        timeout_tcp_inspect: 0,
        ...input,
        project_id: base.project_id,
      };
      check(store, listener, input);
      return listener;
    },

    populate(listener, { default_pool }, caller) {
      if (default_pool) add(store, pools(store), { ...default_pool, listener_id: listener.id }, caller);
    },

    check: (listener, input) => check(store, listener, input),
    view: (listener) => ({
      ...omit(publicView(listener), ['loadbalancer_id', 'default_pool']),
      loadbalancers: [{ id: listener.root }],
    }),
  });
