import { z } from 'zod';
import { ipAddress, ipVersion } from '../core/addresses.ts';
import { fail, owns, type Caller } from '../core/http.ts';
import { pick, text, uuid } from '../core/input.ts';
import { collection } from './collection.ts';
import { allocate } from './ipam.ts';
import { dnsDomain, visibleNetwork } from './networks.ts';
import { announce, createPort } from './ports.ts';
import { requireQosPolicy } from './qos.ts';
import { gatewayOf } from './routers.ts';
import { badRequest, owners, revise, standard, type FloatingIp, type Port, type Store } from './store.ts';

const changes = z
  .object({
    description: text,
    port_id: uuid.nullable(),
    fixed_ip_address: ipAddress.nullable(),
    qos_policy_id: uuid.nullable(),
  })
  .partial();

const creation = changes.extend({
  floating_network_id: uuid,
  subnet_id: uuid.nullish(),
  floating_ip_address: ipAddress.nullish(),
  dns_name: text.optional(),
  dns_domain: dnsDomain.optional(),
});

const refuse = (reason: string) => badRequest('floatingip', reason);

function refuseIfForwarding(store: Store, { id }: FloatingIp) {
  if (store.portForwardings.count('floatingip_id', id) > 0)
    fail(409, `Floating IP ${id} in use by Port Forwarding resources.`, 'FipInUseByPortForwarding');
}

function targetOn(port: Port, wanted?: string | null) {
  const addresses = port.fixed_ips.filter((ip) => ipVersion(ip.ip_address) === 4);
  if (wanted)
    return (
      addresses.find((ip) => ip.ip_address === wanted) ??
      refuse(`Port ${port.id} does not have fixed ip ${wanted}`)
    );
  if (addresses.length > 1) {
    refuse(
      `Port ${port.id} has multiple fixed IPv4 addresses.  Must provide a specific IPv4 address when assigning a floating IP`,
    );
  }
  return addresses[0] ?? refuse(`Cannot add floating IP to port ${port.id} that has no fixed IPv4 addresses`);
}

function association(
  store: Store,
  ip: FloatingIp,
  { port_id, fixed_ip_address }: z.infer<typeof changes>,
  caller: Caller,
) {
  if (!port_id) {
    if (fixed_ip_address) refuse('fixed_ip_address cannot be specified without a port_id');
    return { port_id: null, fixed_ip_address: null, router_id: null };
  }
  const port = store.ports.get(port_id, (row) => owns(caller, row.project_id));
  if (port.project_id !== ip.project_id && !caller.admin) {
    refuse(
      `Port ${port.id} is associated with a different tenant than Floating IP ${ip.id} and therefore cannot be bound`,
    );
  }
  refuseIfForwarding(store, ip);
  const { subnet_id, ip_address } = targetOn(port, fixed_ip_address);
  const outside = ip.floating_network_id;
  const { device_id: router_id } =
    store.ports
      .by('routedSubnet', subnet_id)
      .find(({ device_id }) => gatewayOf(store, device_id)?.network_id === outside) ??
    fail(
      404,
      `External network ${outside} is not reachable from subnet ${subnet_id}.  Therefore, cannot associate Port ${port.id} with a Floating IP.`,
      'ExternalGatewayForFloatingIPNotFound',
    );
  const rivals = store.floatingIps
    .by('port_id', port.id)
    .filter((other) => other !== ip && other.floating_network_id === outside);
  if (rivals.some((other) => other.fixed_ip_address === ip_address)) {
    fail(
      409,
      `Cannot associate floating IP ${ip.floating_ip_address} (${ip.id}) with port ${port.id} using fixed IP ${ip_address}, as that fixed IP already has a floating IP on external network ${outside}.`,
      'FloatingIPPortAlreadyAssociated',
    );
  }
  return { port_id, fixed_ip_address: ip_address, router_id };
}

export function floatingIps(store: Store) {
  /** The reply shows the old status, and the next read the new one. */
  function settle(ip: FloatingIp) {
    const before = ip.port_id;
    store.time.after('moment', () => {
      const status = ip.port_id ? 'ACTIVE' : 'DOWN';
      if (store.floatingIps.holds(ip) && ip.status !== status)
        revise(store, store.floatingIps, ip, { status });
      for (const portId of [before, ip.port_id]) announce(store, store.ports.find(portId)?.device_id ?? '');
    });
  }

  return collection({
    singular: 'floatingip',
    table: store.floatingIps,
    creation,
    changes,
    readOnly: ['status', 'router_id', 'port_details'],
    adminOnly: ['floating_ip_address'],

    create({ subnet_id, floating_ip_address, ...input }, base, caller) {
      requireQosPolicy(store, caller, input.qos_policy_id);
      const { id: network_id, 'router:external': external } = visibleNetwork(
        store,
        caller,
        input.floating_network_id,
      );
      if (!external) refuse(`Network ${network_id} is not a valid external network`);
      if (!store.subnets.by('network_id', network_id).some((subnet) => subnet.ip_version === 4)) {
        refuse(`Network ${network_id} does not contain any IPv4 subnet`);
      }
      const holder = {
        ...standard(store, ''),
        network_id,
        device_owner: owners.floatingIp,
        mac_address: '00:00:00:00:00:00',
        fixed_ips: [],
      };
      const request = { subnet_id: subnet_id ?? undefined, ip_address: floating_ip_address ?? undefined };
      const address =
        allocate(store, holder, subnet_id || floating_ip_address ? [request] : undefined).find(
          (ip) => ipVersion(ip.ip_address) === 4,
        ) ?? refuse('IPv6 addresses cannot be floating IPs');
      const ip = {
        ...base,
        dns_name: '',
        dns_domain: '',
        qos_policy_id: null,
        ...input,
        floating_ip_address: address.ip_address,
        status: 'DOWN',
        port_id: null,
        fixed_ip_address: null,
        router_id: null,
        revision_number: 0,
      };
      Object.assign(ip, association(store, ip, input, caller));
      createPort(
        store,
        { network_id, fixed_ips: [address], device_id: ip.id, device_owner: owners.floatingIp },
        standard(store, ''),
      );
      settle(ip);
      return store.floatingIps.save(ip);
    },

    update(ip, input, caller) {
      requireQosPolicy(store, caller, input.qos_policy_id);
      settle(ip);
      // An empty update disassociates, too.
      const reassociates =
        'port_id' in input || 'fixed_ip_address' in input || Object.keys(input).length === 0;
      return { ...input, ...(reassociates && association(store, ip, input, caller)) };
    },

    remove(ip) {
      refuseIfForwarding(store, ip);
      settle(ip);
      store.ports.delete(...store.ports.by('device_id', ip.id));
    },

    view(ip) {
      const port = store.ports.find(ip.port_id);
      const shown = [
        'name',
        'network_id',
        'mac_address',
        'admin_state_up',
        'status',
        'device_id',
        'device_owner',
      ];
      const port_forwardings = store.portForwardings
        .by('floatingip_id', ip.id)
        .map((each) =>
          pick(each, [
            'id',
            'protocol',
            'external_port',
            'internal_port',
            'internal_ip_address',
            'internal_port_id',
          ]),
        );
      return { ...ip, port_forwardings, port_details: port ? pick(port, shown) : null };
    },
  });
}
