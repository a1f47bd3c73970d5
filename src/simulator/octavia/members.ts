import { z } from 'zod';
import { ipAddress, ipVersion, overlaps } from '../core/addresses.ts';
import { accepted, fail, isTrue, type Call } from '../core/http.ts';
import { flag, integer, text, unwrap, uuid } from '../core/input.ts';
import { add, findOwn, kind, named, provision, publicView, requireMutable } from './kind.ts';
import { lacks, refuseOnOvn } from './ovn.ts';
import type { Member, Pool, Store } from './store.ts';

const port = integer(1, 65_535);
const changes = z
  .strictObject({
    ...named,
    weight: integer(0, 256),
    backup: flag,
    monitor_address: ipAddress.nullable(),
    monitor_port: port.nullable(),
  })
  .partial();

export const nestedMember = changes.extend({
  address: ipAddress,
  protocol_port: port,
  subnet_id: uuid.optional(),
  project_id: text.optional(),
});
type Creation = z.infer<typeof nestedMember> & { pool_id?: string };

export const membersOf = (store: Store, pool: Pool) =>
  store.members.by('root', pool.root).filter((member) => member.pool_id === pool.id);

const sameEndpoint = (a: Pick<Member, 'address' | 'protocol_port'>) => (b: typeof a) =>
  a.address === b.address && a.protocol_port === b.protocol_port;

function checkMonitorOptions(store: Store, { monitor_address, monitor_port }: z.infer<typeof changes>) {
  const reason = 'OVN Load Balancer does not support different member monitor address or port.';
  refuseOnOvn(store, monitor_address ?? monitor_port, reason);
}

/** OVN needs a subnet for each member, and falls back on the VIP's. */
function checkAddress(store: Store, root: string, address: string, subnetId: string | null) {
  const { vip_subnet_id, additional_vips } = store.loadBalancers.get(root);
  const [cidr, ...others] = [vip_subnet_id, ...additional_vips.map((vip) => vip.subnet_id)].flatMap(
    (id) => store.networking.subnets.find(id)?.cidr ?? [],
  );
  if (!cidr) return;
  refuseOnOvn(
    store,
    [cidr, ...others].every((block) => ipVersion(block) !== ipVersion(address)),
    lacks('mixing IPv4/IPv6 configuration within the same Load Balancer.'),
  );
  refuseOnOvn(
    store,
    !subnetId && !overlaps(cidr, address),
    'Subnet is required, or Loadbalancer associated with Pool must have a subnet, for Member creation with OVN Provider Driver if it is not the same as LB VIP subnet',
  );
}

export const members = (store: Store) =>
  kind<Member, Creation, z.infer<typeof changes>>({
    singular: 'member',
    quota: 'member',
    table: store.members,
    under: { table: store.pools, plural: 'pools', key: 'pool_id' },
    creation: nestedMember,
    changes,
    rootOf: ({ pool_id = '' }) => store.pools.get(pool_id).root,

    create({ pool_id = '', subnet_id = null, ...input }, base) {
      if (subnet_id && !store.networking.subnets.find(subnet_id)) fail(400, `Subnet ${subnet_id} not found.`);
      if (membersOf(store, store.pools.get(pool_id)).some(sameEndpoint(input))) {
        fail(
          409,
          `Another member on this pool is already using ip ${input.address} on protocol_port ${input.protocol_port}`,
        );
      }
      checkMonitorOptions(store, input);
      checkAddress(store, base.root, input.address, subnet_id);
      const defaults = {
        weight: 1,
        backup: false,
        monitor_address: null,
        monitor_port: null,
        vnic_type: 'normal',
      };
      return {
        ...base,
        ...defaults,
        ...input,
        pool_id,
        subnet_id,
        project_id: base.project_id,
        operating_status: 'NO_MONITOR',
      };
    },

    check: (_, input) => checkMonitorOptions(store, input),
    // OVN works out a member's health only from the administrative state in the update.
    updated(member, { admin_state_up }) {
      if (store.provider !== 'ovn') return;
      member.operating_status = admin_state_up === false ? 'OFFLINE' : 'NO_MONITOR';
    },
    view: publicView,
  });

/** Makes a pool's members those given, matching them by address and port. */
export function replaceMembers(store: Store, call: Call, poolId: string) {
  const wanted = unwrap(call.body, 'members', z.array(nestedMember));
  const pool = findOwn(store.pools, call.caller, poolId);
  requireMutable(store, pool.root);
  const old = membersOf(store, pool);
  const surplus = isTrue(call.query.get('additive_only'))
    ? []
    : old.filter((member) => !wanted.some(sameEndpoint(member)));
  provision(store, pool.root, { work: () => store.members.delete(...surplus) });
  for (const member of surplus) member.provisioning_status = 'PENDING_DELETE';
  for (const input of wanted) {
    const existing = old.find(sameEndpoint(input));
    if (existing) Object.assign(existing, input, { provisioning_status: 'PENDING_UPDATE' });
    else add(store, members(store), { ...input, pool_id: poolId }, call.caller);
  }
  return accepted();
}
