// Neutron seldom says which port keeps it from deleting something.
import type { Api, Query } from '../../openstack/api.ts';
import { ports, type Port } from '../../openstack/services/ports.ts';
import { isInterface } from '../../openstack/services/routers.ts';
import type { Blocker } from '../definition.ts';

/** Neutron deletes these ports itself. */
const HOUSEKEEPING = ['network:dhcp', 'network:distributed'];

export async function portsInTheWay(
  api: Api,
  query: Query,
  blocks = (port: Port) => !HOUSEKEEPING.includes(port.device_owner),
): Promise<Blocker[]> {
  return (await ports.list(api, query)).filter(blocks).map(asBlocker);
}

function asBlocker(port: Port): Blocker {
  const { id, name, device_owner, device_id } = port;
  // Octavia's ports go only with their load balancer.
  const balancer = /^(?:octavia-lb|ovn-lb-vip)-([\da-f-]{36})$/.exec(name ?? '')?.[1];
  if (balancer)
    return {
      id: balancer,
      label: `load balancer ${balancer} (port ${id})`,
      command: `loadbalancer delete --cascade ${balancer}`,
    };
  const about = [name && JSON.stringify(name), device_owner, device_id].filter(Boolean).join(' ');
  const command = isInterface(port) ? `router remove port ${device_id} ${id}` : `port delete ${id}`;
  return { id, label: about ? `port ${id} (${about})` : `port ${id}`, command };
}
