// A server's addresses, from Neutron: Nova's own list lags behind it.
import { isIPv4 } from 'node:net';
import { sortBy, unique } from '../../common/collections.ts';
import type { Cloud } from '../../openstack/clouds.ts';
import { portFloatingIps } from '../../openstack/services/floating-ips.ts';
import { networks } from '../../openstack/services/networks.ts';
import { devicePorts } from '../../openstack/services/ports.ts';
import type { NodeAddress } from '../api/kinds.ts';
import type { Parts, ServerRun } from './parts.ts';
import { portIdsIn, stateOf } from './status.ts';

/** The addresses of one attached port. */
export interface Interface {
  networkName: string;
  fixed: string[];
  floating: string[];
}

/** By network name, then IPv4 before IPv6, then in the order given. The name comes last. */
export function nodeAddresses(serverName: string, interfaces: readonly Interface[]): NodeAddress[] {
  const all = interfaces.flatMap(({ networkName, fixed, floating }) => [
    ...fixed.map((address) => ({ networkName, type: 'InternalIP', address })),
    ...floating.map((address) => ({ networkName, type: 'ExternalIP', address })),
  ]);
  const byVersion = sortBy(all, ({ address }) => (isIPv4(address) ? '4' : '6'));
  const inOrder = sortBy(byVersion, ({ networkName }) => networkName);
  // Two networks may give out the same address.
  const distinct = new Map(inOrder.map(({ type, address }) => [`${type} ${address}`, { type, address }]));
  return [...distinct.values(), { type: 'InternalDNS', address: serverName }];
}

/** Every port that is attached, whoever attached it, with the server's own first. Undefined unless it has come up. */
export async function addressesOf(cloud: Cloud, { ctx: { reader }, self }: ServerRun, parts: Parts) {
  const { id: serverId, resource } = parts.server?.status ?? {};
  const state = stateOf(parts.server) ?? 'BUILD';
  const ownPortIds = portIdsIn(parts);
  const hasFloatingIps = await cloud.api.hasExtension('router');
  // Servers come up one by one. Told of their ports ahead, the first to ask for floating IPs asks for all.
  if (state === 'BUILD' && hasFloatingIps)
    for (const id of ownPortIds) cloud.mirror(portFloatingIps).anticipate(id, reader);
  if (!serverId || ['BUILD', 'DELETED', 'ERROR'].includes(state)) return undefined;

  const floatingOn = async (id: string) =>
    (hasFloatingIps && (await cloud.mirror(portFloatingIps).read(id, reader))) || [];
  const attached = (await cloud.mirror(devicePorts).read(serverId, reader)) ?? [];
  const inOrder = unique([...ownPortIds, ...attached.map(({ id }) => id)]).flatMap((id) =>
    attached.filter((port) => port.id === id),
  );
  const interfaces = await Promise.all(
    inOrder.map(async ({ id, network_id, fixed_ips }) => {
      const [network, floating] = await Promise.all([
        cloud.mirror(networks).read(network_id, reader),
        floatingOn(id),
      ]);
      return {
        networkName: network?.name ?? network_id,
        fixed: fixed_ips.map(({ ip_address }) => ip_address),
        floating: floating.map(({ floating_ip_address }) => floating_ip_address),
      };
    }),
  );
  return nodeAddresses(resource?.name ?? self.metadata.name, interfaces);
}
