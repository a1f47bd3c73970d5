import { z } from 'zod';
import { ipAddress } from '../core/addresses.ts';
import { created, fail, noContent, ok, owns, type Call, type Routes } from '../core/http.ts';
import { integer, pick, textUpTo, unwrap, uuid } from '../core/input.ts';
import { badRequest, owners, standard, type FloatingIp, type PortForwarding, type Store } from './store.ts';

/** Ranges of ports are not here. */
const fields = z.strictObject({
  protocol: z.enum(['tcp', 'udp']),
  external_port: integer(1, 65535),
  internal_port: integer(1, 65535),
  internal_port_id: uuid,
  internal_ip_address: ipAddress,
  description: textUpTo(1024).optional(),
});

const one = 'port_forwarding';
const refuse = (reason: string) => badRequest(one, reason);
const view = (forwarding: PortForwarding) => pick(forwarding, ['id', ...Object.keys(fields.shape)]);

export function dropForwarding(store: Store, forwarding: PortForwarding) {
  store.portForwardings.delete(forwarding);
  const ip = store.floatingIps.get(forwarding.floatingip_id);
  if (store.portForwardings.count('floatingip_id', ip.id) === 0)
    store.floatingIps.save(Object.assign(ip, { router_id: null }));
}

function refuseCollisions(store: Store, asked: PortForwarding) {
  for (const other of store.portForwardings.all()) {
    if (other.id === asked.id || other.protocol !== asked.protocol) continue;
    const collide = (end: 'internal_port' | 'external_port') =>
      other[end] === asked[end] &&
      refuse(
        `There is a port collision with the ${end}_range. The following ranges collides: ${other[end]}:${other[end]} and ${asked[end]}:${asked[end]}`,
      );
    if (
      other.internal_port_id === asked.internal_port_id &&
      other.internal_ip_address === asked.internal_ip_address
    )
      collide('internal_port');
    if (other.floatingip_id === asked.floatingip_id) collide('external_port');
  }
}

function save(store: Store, { caller }: Call, ip: FloatingIp, asked: PortForwarding) {
  const { internal_port_id: portId, internal_ip_address: address } = asked;
  refuseCollisions(store, asked);
  for (const own of store.floatingIps.by('port_id', portId)) {
    fail(
      409,
      `Cannot create port forwarding to floating IP ${own.floating_ip_address} (${own.id}) with port ${portId} using fixed IP ${address}, as that port already has a binding floating IP.`,
      'PortHasBindingFloatingIP',
    );
  }
  if (ip.port_id) {
    fail(
      409,
      `Cannot associate floating IP ${ip.floating_ip_address} (${ip.id}) with port ${portId} using fixed IP ${address}, as that fixed IP already has a floating IP on external network ${ip.floating_network_id}.`,
      'FloatingIPPortAlreadyAssociated',
    );
  }
  const port = store.ports.get(portId, (row) => owns(caller, row.project_id));
  const { subnet_id } =
    port.fixed_ips.find(({ ip_address }) => ip_address === address) ??
    refuse(`Requested internal IP address ${address} is not suitable for internal neutron port ${portId}`);
  const leadsOut = (routerId: string) =>
    store.ports
      .by('device_id', routerId)
      .some((each) => each.device_owner === owners.gateway && each.network_id === ip.floating_network_id);
  const { device_id: router_id } =
    store.ports.by('routedSubnet', subnet_id).find(({ device_id }) => leadsOut(device_id)) ??
    refuse(
      `External network ${ip.floating_network_id} is not reachable from subnet ${subnet_id}. Cannot set Port forwarding for port ${portId} with Floating IP ${ip.id}`,
    );
  store.floatingIps.save(Object.assign(ip, { router_id }));
  return { [one]: view(store.portForwardings.save(asked)) };
}

export function forwardingRoutes(store: Store): Routes {
  const path = '/v2.0/floatingips/*/port_forwardings';
  const visible = ({ caller }: Call, id: string) =>
    store.floatingIps.get(id, (ip) => owns(caller, ip.project_id));
  const on = (ip: FloatingIp, id: string) =>
    store.portForwardings.get(id, (row) => row.floatingip_id === ip.id);
  return {
    [`GET ${path}`]: (call, ipId) =>
      ok({ port_forwardings: store.portForwardings.by('floatingip_id', visible(call, ipId).id).map(view) }),
    [`GET ${path}/*`]: (call, ipId, id) => ok({ [one]: view(on(visible(call, ipId), id)) }),
    [`POST ${path}`]: (call, ipId) => {
      const ip = visible(call, ipId);
      const asked = {
        ...standard(store, ip.project_id),
        ...unwrap(call.body, one, fields),
        floatingip_id: ip.id,
      };
      return created(save(store, call, ip, asked));
    },
    [`PUT ${path}/*`]: (call, ipId, id) => {
      const ip = visible(call, ipId);
      return ok(save(store, call, ip, { ...on(ip, id), ...unwrap(call.body, one, fields.partial()) }));
    },
    [`DELETE ${path}/*`]: (call, ipId, id) => {
      dropForwarding(store, on(visible(call, ipId), id));
      return noContent;
    },
  };
}
