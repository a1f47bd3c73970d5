import { STATUS_CODES } from 'node:http';
import { z } from 'zod';
import { ipAddress, overlaps } from '../core/addresses.ts';
import { fail, Fault, owns, type Caller } from '../core/http.ts';
import { text, uuid } from '../core/input.ts';
import { visibleNetwork } from '../neutron/networks.ts';
import { createPort, deletePort, updatePort } from '../neutron/ports.ts';
import { requireQuota, standard, type Network, type Port } from '../neutron/store.ts';
import { visibleSubnet } from '../neutron/subnets.ts';
import { add, described, kind, publicView } from './kind.ts';
import { listeners, nestedListener } from './listeners.ts';
import { nestedPool, pools } from './pools.ts';
import { idsOf, invalid, tablesOfParts, type Part, type Store } from './store.ts';

const changes = z.strictObject({ ...described, vip_qos_policy_id: z.null() }).partial();
const creation = changes
  .extend({
    project_id: text,
    vip_address: ipAddress,
    vip_port_id: uuid,
    vip_subnet_id: uuid,
    vip_network_id: uuid,
    additional_vips: z.array(z.strictObject({ subnet_id: uuid, ip_address: ipAddress.optional() })),
    provider: text,
    flavor_id: uuid,
    availability_zone: text,
    listeners: z.array(nestedListener),
    pools: z.array(nestedPool),
  })
  .partial();
type Creation = z.infer<typeof creation>;

export const providersOf = ({ provider }: Store) =>
  provider === 'amphora' ? [provider, 'octavia'] : [provider];

/** Octavia answers 400 where Neutron has told it 404. */
function fromNeutron<T>(what: string, id: string, find: (id: string) => T) {
  try {
    return find(id);
  } catch (error) {
    throw error instanceof Fault ? new Fault(400, `${what} ${id} not found.`) : error;
  }
}

function placeVip({ networking }: Store, input: Creation, caller: Caller) {
  const { vip_port_id, vip_subnet_id, vip_network_id, vip_address } = input;
  const subnetOf = (id: string) => fromNeutron('Subnet', id, () => visibleSubnet(networking, caller, id));
  if (vip_port_id) {
    const port = fromNeutron('Port', vip_port_id, (id) =>
      networking.ports.get(id, (row) => owns(caller, row.project_id)),
    );
    const fixed = port.fixed_ips.find(
      (ip) =>
        (vip_subnet_id ?? ip.subnet_id) === ip.subnet_id && (vip_address ?? ip.ip_address) === ip.ip_address,
    );
    return {
      port,
      subnet: subnetOf(
        fixed?.subnet_id ?? invalid('Specified VIP address not found on the specified VIP port.'),
      ),
    };
  }
  if (vip_subnet_id) {
    const subnet = subnetOf(vip_subnet_id);
    return (vip_network_id ?? subnet.network_id) === subnet.network_id
      ? { subnet }
      : fail(400, `Subnet ${vip_subnet_id} not found.`);
  }
  const networkId =
    vip_network_id ?? invalid('VIP must contain one of: vip_port_id, vip_network_id, vip_subnet_id.');
  fromNeutron('Network', networkId, (id) => visibleNetwork(networking, caller, id));
  const [subnet] = networking.subnets
    .by('network_id', networkId)
    .filter(({ cidr }) => !vip_address || overlaps(cidr, vip_address))
    .sort((a, b) => a.ip_version - b.ip_version);
  return { subnet: subnet ?? invalid('Supplied network does not contain a subnet.') };
}

interface Vip {
  subnet_id: string;
  ip_address?: string;
}

const addressOn = (port: Port, subnetId: string) =>
  port.fixed_ips.find((ip) => ip.subnet_id === subnetId)?.ip_address;

/** The amphora provider puts all the VIPs on one port. OVN makes one for each, even if it was given a port. */
function vipPorts(store: Store, { id, project_id }: Part, network: Network, vips: Vip[], given?: Port) {
  const { networking, provider, profile } = store;
  const made: Port[] = [];
  const refuse = (reason: string) => fail(500, `Provider '${provider}' reports error: ${reason}`);
  function make(attributes: Omit<Parameters<typeof createPort>[1], 'network_id'>) {
    requireQuota(networking, networking.ports, 'port', project_id);
    const port = { ...attributes, network_id: network.id, device_id: `lb-${id}` };
    made.push(createPort(networking, port, standard(networking, project_id)));
  }
  try {
    if (provider === 'ovn') {
      for (const [n, vip] of vips.entries()) {
        const name = `ovn-lb-vip-${n > 0 ? `additional-${n}-` : ''}${id}`;
        make({ name, device_owner: 'ovn-lb:vip', fixed_ips: [vip] });
      }
    } else if (!network.port_security_enabled || profile.withoutExtensions?.includes('port-security')) {
      refuse('Port security must be enabled on the VIP network.');
    } else if (given) {
      updatePort(networking, given, { fixed_ips: [...given.fixed_ips, ...vips.slice(1)] });
    } else {
      const down = { admin_state_up: false, security_groups: [] };
      make({ ...down, name: `octavia-lb-${id}`, device_owner: 'Octavia', fixed_ips: vips });
    }
  } catch (error) {
    if (!(error instanceof Fault)) throw error;
    networking.ports.delete(...made);
    if (error.status === 500) throw error;
    // Of what Neutron said, the amphora provider passes on only the status.
    const name = STATUS_CODES[error.status]?.replaceAll(' ', '');
    refuse(provider === 'ovn' ? error.message : `${name}Exception: ${error.status}`);
  }
  return made;
}

function allocateVip(store: Store, input: Creation, base: Part, caller: Caller) {
  const { networking } = store;
  const { port: given, subnet } = placeVip(store, input, caller);
  const ip_address = input.vip_address ?? (given && addressOn(given, subnet.id));
  const vips = [{ subnet_id: subnet.id, ip_address }, ...(input.additional_vips ?? [])];
  const subnetIds = vips.map((vip) => vip.subnet_id);
  if (new Set(subnetIds).size < subnetIds.length)
    invalid('Duplicate VIP subnet(s) specified. Only one IP can be bound per subnet.');
  if (subnetIds.some((other) => networking.subnets.find(other)?.network_id !== subnet.network_id))
    invalid('All VIP subnets must belong to the same network.');

  const made = vipPorts(store, base, networking.networks.get(subnet.network_id), vips, given);
  const placed = (subnet_id: string) => {
    const port = made.find((each) => addressOn(each, subnet_id)) ?? networking.ports.get(given?.id ?? '');
    return { subnet_id, ip_address: addressOn(port, subnet_id), port_id: port.id };
  };
  return {
    ownPorts: made.map(({ id }) => id),
    vip_port_id: placed(subnet.id).port_id,
    vip_network_id: subnet.network_id,
    vip_subnet_id: subnet.id,
    vip_address: ip_address ?? placed(subnet.id).ip_address,
    additional_vips: subnetIds.slice(1).map(placed),
  };
}

export const loadBalancers = (store: Store) =>
  kind({
    singular: 'loadbalancer',
    quota: 'load_balancer',
    table: store.loadBalancers,
    creation,
    changes,

    create(input, base, caller) {
      const { provider = store.provider, flavor_id = null, availability_zone = null } = input;
      if (!providersOf(store).includes(provider)) fail(400, `Provider '${provider}' is not enabled.`);
      if (flavor_id && !store.flavors.find(flavor_id)?.enabled) invalid('Invalid flavor_id.');
      if (availability_zone && !store.zones.find(availability_zone)?.enabled)
        invalid('Invalid availability zone.');
      const defaults = { description: '', vip_qos_policy_id: null, vip_sg_ids: [], vip_vnic_type: 'normal' };
      return {
        ...base,
        ...defaults,
        ...input,
        provider,
        flavor_id,
        availability_zone,
        ...allocateVip(store, input, base, caller),
      };
    },

    populate({ id: loadbalancer_id }, input, caller) {
      for (const pool of input.pools ?? []) add(store, pools(store), { ...pool, loadbalancer_id }, caller);
      for (const listener of input.listeners ?? [])
        add(store, listeners(store), { ...listener, loadbalancer_id }, caller);
    },

    checkDelete({ id }, cascade) {
      if (!cascade && store.listeners.count('root', id) + store.pools.count('root', id) > 0)
        invalid(`Cannot delete Load Balancer ${id} - it has children`);
    },

    remove({ id, ownPorts }) {
      for (const table of tablesOfParts(store)) table.delete(...table.by('root', id));
      for (const port of ownPorts.flatMap((each) => store.networking.ports.find(each) ?? []))
        deletePort(store.networking, port);
    },

    view: (balancer) => ({
      ...publicView(balancer),
      listeners: idsOf(store.listeners.by('root', balancer.id)),
      pools: idsOf(store.pools.by('root', balancer.id)),
    }),
  });
