import { z } from 'zod';
import { payloadAt } from '../barbican/index.ts';
import { cidr, ipVersion, normalCidr } from '../core/addresses.ts';
import { fail, type Caller } from '../core/http.ts';
import { integer, omit, text, uuid } from '../core/input.ts';
import { add, described, drop, kind, publicView } from './kind.ts';
import { policies, policiesOf } from './l7.ts';
import { lacks, refuseOnOvn } from './ovn.ts';
import { checkProtocols, nestedPool, pools } from './pools.ts';
import { idsOf, invalid, type Listener, type Store } from './store.ts';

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
    default_tls_container_ref: text.nullable(),
    sni_container_refs: z
      .array(text)
      .nullable()
      .transform((refs) => refs ?? []),
  })
  .partial();

export const nestedListener = changes.extend({
  protocol: z.enum(['TCP', 'UDP', 'SCTP', 'HTTP', 'HTTPS', 'TERMINATED_HTTPS', 'PROMETHEUS']),
  protocol_port: integer(1, 65_535),
  default_pool: nestedPool.optional(),
});

const transportOf = (protocol: string) => (protocol === 'UDP' || protocol === 'SCTP' ? protocol : 'TCP');

function checkCertificates(
  store: Store,
  { protocol }: Listener,
  input: z.infer<typeof changes>,
  caller: Caller,
) {
  const refs = [...(input.sni_container_refs ?? []), input.default_tls_container_ref ?? []].flat();
  if (refs.length > 0 && !['TERMINATED_HTTPS', 'PROMETHEUS'].includes(protocol))
    invalid(`Certificate container references are not allowed on ${protocol} protocol listeners.`);
  const payloads = refs.map((ref) => payloadAt(store.keys, caller, ref));
  // A bundle is a long sequence that begins with the version, 3.
  if (payloads.some((payload) => payload && !/^3082.{4}020103/.test(payload.toString('hex', 0, 7))))
    fail(400, 'The PKCS12 bundle is unreadable. Please check the PKCS12 bundle validity.');
  const bad = refs.filter((_, n) => !payloads[n]).map((ref) => `'${ref}'`);
  if (bad.length > 0) fail(400, `Could not retrieve certificate: [${bad.join(', ')}]`);
}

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
  if (Object.keys(insert_headers).length > 0 && !['HTTP', 'TERMINATED_HTTPS'].includes(listener.protocol)) {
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

    create(input, base, caller) {
      const { protocol, protocol_port } = input;
      refuseOnOvn(store, transportOf(protocol) !== protocol, lacks(`${protocol} protocol`));
      if (
        protocol === 'TERMINATED_HTTPS' &&
        !input.default_tls_container_ref &&
        !input.sni_container_refs?.length
      )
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
      checkCertificates(store, listener, input, caller);
      return listener;
    },

    populate(listener, { default_pool }, caller) {
      if (default_pool) add(store, pools(store), { ...default_pool, listener_id: listener.id }, caller);
    },

    check(listener, input, caller) {
      check(store, listener, input);
      checkCertificates(store, listener, input, caller);
    },

    remove({ root, id }) {
      for (const policy of policiesOf(store, root, id)) drop(policies(store), policy);
    },

    view: (listener) => ({
      ...omit(publicView(listener), ['loadbalancer_id', 'default_pool']),
      loadbalancers: [{ id: listener.root }],
      l7policies: idsOf(policiesOf(store, listener.root, listener.id)),
    }),
  });
