import { z } from 'zod';
import { ipAddress, ipVersion } from '../core/addresses.ts';
import { accepted, fail, Fault, ok, owns, type Call, type Caller, type Routes } from '../core/http.ts';
import { newerThan, refuseUnknown, unwrap, uuid } from '../core/input.ts';
import { createPort, deletePort, updatePort } from '../neutron/ports.ts';
import { requireQuota, standard, type Port } from '../neutron/store.ts';
import { findServer, hostOf, readyServer, type Server, type Store } from './store.ts';

/** An existing port, or else a network on which Nova makes one. */
export interface Nic {
  port?: string | null;
  uuid?: string;
  fixed_ip?: string;
}

export const portsOf = ({ networking }: Store, server: Server) => networking.ports.by('device_id', server.id);

export const usableNetworks = ({ networking }: Store, { projectId }: Caller) =>
  networking.networks.all().filter((network) => network.shared || network.project_id === projectId);

export function checkNic({ networking }: Store, caller: Caller, nic: Nic, notFound = 400) {
  if (nic.port) {
    const port = networking.ports.find(nic.port);
    if (!port || !owns(caller, port.project_id))
      return fail(notFound, `Port id ${nic.port} could not be found.`);
    if (port.project_id !== caller.projectId) fail(400, `Port ${port.id} not usable for instance.`);
    if (port.device_id) fail(409, `Port ${port.id} is still in use.`);
    if (port.fixed_ips.length === 0) fail(400, `Port ${port.id} requires a FixedIP in order to be used.`);
    return;
  }
  const network = networking.networks.find(nic.uuid);
  if (!network || !(network.shared || owns(caller, network.project_id)))
    return fail(notFound, `Network ${nic.uuid} could not be found.`);
  if (networking.subnets.count('network_id', network.id) === 0)
    fail(400, `Network ${network.id} requires a subnet in order to boot instances on.`);
}

export function plug(store: Store, server: Server, nic: Nic, securityGroups: string[] = []) {
  const { networking } = store;
  const { projectId } = server.owner;
  const zone = server.zone ?? '';
  const binding = {
    device_id: server.id,
    device_owner: `compute:${zone}`,
    'binding:host_id': hostOf(zone),
    dns_name: server.hostname,
  };
  checkNic(store, server.owner, nic);
  if (nic.port) {
    const port = networking.ports.get(nic.port);
    if (port['binding:vnic_type'] !== 'normal')
      fail(500, `Binding failed for port ${port.id}, please check neutron logs for more information.`);
    return updatePort(networking, port, binding);
  }
  requireQuota(networking, networking.ports, 'port', projectId);
  const port = createPort(
    networking,
    {
      ...binding,
      network_id: nic.uuid ?? '',
      ...(nic.fixed_ip && { fixed_ips: [{ ip_address: nic.fixed_ip }] }),
      ...(securityGroups.length > 0 && { security_groups: securityGroups }),
    },
    standard(networking, projectId),
  );
  server.ownPorts.add(port.id);
  return port;
}

export function unplug({ networking }: Store, server: Server, port: Port) {
  updatePort(networking, port, { device_id: '', device_owner: '', 'binding:host_id': '', dns_name: '' });
  try {
    if (server.ownPorts.delete(port.id)) deletePort(networking, port);
  } catch (error) {
    // Nova leaves behind a port that a trunk holds.
    if (!(error instanceof Fault)) throw error;
  }
}

export function refreshAddresses(store: Store, server: Server) {
  const { networks, floatingIps } = store.networking;
  server.addresses = {};
  for (const port of portsOf(store, server)) {
    const entry = (addr: string, type: string) => ({
      version: ipVersion(addr),
      addr,
      'OS-EXT-IPS:type': type,
      'OS-EXT-IPS-MAC:mac_addr': port.mac_address,
    });
    (server.addresses[networks.get(port.network_id).name] ??= []).push(
      ...port.fixed_ips.map((ip) => entry(ip.ip_address, 'fixed')),
      ...floatingIps.by('port_id', port.id).map((ip) => entry(ip.floating_ip_address, 'floating')),
    );
  }
}

const attachSchema = z
  .strictObject({
    port_id: uuid,
    net_id: uuid,
    fixed_ips: z.tuple([z.strictObject({ ip_address: ipAddress })]),
    tag: z.string().max(60),
  })
  .partial();

export function interfaceRoutes(store: Store): Routes {
  store.networking.deviceListeners.add((deviceId) => {
    const server = store.servers.find(deviceId);
    if (server) store.time.after('refresh', () => refreshAddresses(store, server));
  });

  const view = ({ version }: Call, port: Port) => ({
    port_id: port.id,
    net_id: port.network_id,
    mac_addr: port.mac_address,
    port_state: port.status,
    fixed_ips: port.fixed_ips,
    ...(version >= 70 && { tag: null }),
  });

  return {
    'GET /v2.1/servers/*/os-interface': (call, id) =>
      ok({
        interfaceAttachments: portsOf(store, findServer(store, call, id)).map((port) => view(call, port)),
      }),
    'GET /v2.1/servers/*/os-interface/*': (call, id, portId) => {
      const port = portsOf(store, findServer(store, call, id)).find((other) => other.id === portId);
      return ok({
        interfaceAttachment: view(
          call,
          port ?? fail(404, `Instance ${id} does not have a port with id ${portId}`),
        ),
      });
    },
    'POST /v2.1/servers/*/os-interface': (call, id) => {
      const input = unwrap(call.body, 'interfaceAttachment', attachSchema);
      refuseUnknown(input, newerThan(call.version, { tag: 49 }), 'interfaceAttachment');
      if (input.port_id && input.net_id) fail(400, 'Must not input both network_id and port_id');
      const server = readyServer(store, call, id, 'attach_interface');
      const nic = { port: input.port_id, uuid: input.net_id, fixed_ip: input.fixed_ips?.[0].ip_address };
      checkNic(store, server.owner, nic, 404);
      const port = plug(store, server, nic);
      refreshAddresses(store, server);
      return ok({ interfaceAttachment: view(call, port) });
    },
    // Nova accepts this even for a port that the server does not have.
    'DELETE /v2.1/servers/*/os-interface/*': (call, id, portId) => {
      const server = readyServer(store, call, id, 'detach_interface');
      store.time.after('attach', () => {
        for (const port of portsOf(store, server)) if (port.id === portId) unplug(store, server, port);
      });
      return accepted();
    },
  };
}
