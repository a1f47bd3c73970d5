import { Fault } from '../core/http.ts';
import { createPort, deletePort } from '../neutron/ports.ts';
import { standard } from '../neutron/store.ts';
import type { LoadBalancer, Store } from './store.ts';

/**
 * An amphora has a port of its own on the VIP's network and on each member's. They keep those networks from being
 * deleted for as long as the load balancer needs them. Returns whether it got them all.
 */
export function syncAmphora(store: Store, balancer: LoadBalancer) {
  const { networking } = store;
  const device_id = `amphora-${balancer.id}`;
  const memberNetworks = store.members
    .by('root', balancer.id)
    .flatMap(({ subnet_id }) => networking.subnets.find(subnet_id)?.network_id ?? []);
  const wanted = new Set(
    store.loadBalancers.holds(balancer) ? [balancer.vip_network_id, ...memberNetworks] : [],
  );
  for (const port of networking.ports.by('device_id', device_id))
    if (!wanted.delete(port.network_id)) networking.ports.delete(port);
  try {
    for (const network_id of wanted) {
      const port = {
        network_id,
        device_id,
        device_owner: 'compute:nova',
        name: `octavia-lb-vrrp-${balancer.id}`,
        security_groups: [],
      };
      createPort(networking, port, standard(networking, store.adminProjectId));
    }
    return true;
  } catch (error) {
    if (!(error instanceof Fault)) throw error;
    return false;
  }
}

/** An amphora that cannot be built leaves its load balancer in ERROR. A first build gives the VIP's port back. */
export function failBuild({ networking }: Store, balancer: LoadBalancer, isFirst: boolean) {
  balancer.provisioning_status = 'ERROR';
  if (!isFirst) return;
  for (const port of balancer.ownPorts.flatMap((id) => networking.ports.find(id) ?? []))
    deletePort(networking, port);
}
