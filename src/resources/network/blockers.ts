// Neutron seldom says which port keeps it from deleting something.
import type { Api, Query } from '../../openstack/api.ts';
import { ports, type Port } from '../../openstack/services/ports.ts';

const MAX_NAMED = 5;
/** Neutron deletes these ports itself. */
const HOUSEKEEPING = ['network:dhcp', 'network:distributed'];

export function firstFew(names: string[]): string[] {
  const more = names.length - MAX_NAMED;
  return [...names.toSorted().slice(0, MAX_NAMED), ...(more > 0 ? [`and ${more} more`] : [])];
}

export async function portsInTheWay(
  api: Api,
  query: Query,
  blocks = (port: Port) => !HOUSEKEEPING.includes(port.device_owner),
): Promise<string[]> {
  return firstFew((await ports.list(api, query)).filter(blocks).map(describe));
}

function describe({ id, name, device_owner, device_id }: Port): string {
  const about = [name && JSON.stringify(name), device_owner, device_id].filter(Boolean).join(' ');
  return about ? `port ${id} (${about})` : `port ${id}`;
}
