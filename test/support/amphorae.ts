// Octavia fails by itself, on the simulator as on a real cloud, when an amphora finds no free address.
import { loadBalancers, pools } from '../../src/openstack/services/load-balancers.ts';
import { members } from '../../src/openstack/services/members.ts';
import { networks } from '../../src/openstack/services/networks.ts';
import { ports } from '../../src/openstack/services/ports.ts';
import { subnets } from '../../src/openstack/services/subnets.ts';

/** A subnet whose only address is taken by the first port. */
export async function tinySubnet({ api }) {
  const { id } = await networks.create(api, { name: 'tiny' });
  return subnets.create(api, {
    network_id: id,
    cidr: '10.8.0.0/29',
    ip_version: 4,
    enable_dhcp: false,
    allocation_pools: [{ start: '10.8.0.2', end: '10.8.0.2' }],
  });
}

export const widen = ({ api }, subnet) =>
  subnets.update(api, subnet, { allocation_pools: [{ start: '10.8.0.2', end: '10.8.0.6' }] });

/** Fills the tiny subnet, and puts a member on it. That goes to ERROR, and every failover fails. Returns its port. */
export async function addUnreachableMember(
  { api },
  loadbalancer_id,
  { id: subnet_id, network_id },
  protocol_port = 80,
) {
  const port = await ports.create(api, { network_id });
  const [{ id: pool_id }] = await pools.list(api, { loadbalancer_id });
  await members.create(api, { pool_id, address: '10.8.0.2', protocol_port, subnet_id });
  return port;
}

/** As the cloud's administrator does, to replace an amphora. */
export const failOver = ({ adminApi }, id) => loadBalancers.call(adminApi, 'PUT', [id, 'failover']);
