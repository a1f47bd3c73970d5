/** What the OVN provider does otherwise than the amphora one. */
import { fail, Fault } from '../core/http.ts';
import { createPort } from '../neutron/ports.ts';
import { standard } from '../neutron/store.ts';
import type { LoadBalancer, Store } from './store.ts';

/** Refuses, on a cloud whose provider is OVN, what that provider lacks. */
export function refuseOnOvn({ provider }: Store, asked: unknown, reason: string) {
  if (provider === 'ovn' && asked) fail(501, `Provider 'ovn' does not support a requested option: ${reason}`);
}

export const lacks = (feature: string) => `OVN provider does not support ${feature}`;

const monitorOwner = 'ovn-lb-hm:distributed';

/** Health checks come from one port on each subnet that has a monitored member, which all load balancers share. */
export function syncMonitorPorts(store: Store, { project_id }: LoadBalancer) {
  const { networking, monitors, members, loadBalancers } = store;
  const monitored = new Set(monitors.all().map(({ pool_id }) => pool_id));
  const wanted = new Set(
    members
      .all()
      .filter(({ pool_id }) => monitored.has(pool_id))
      .flatMap(({ root, subnet_id, address }) => {
        const subnet = subnet_id ?? loadBalancers.get(root).vip_subnet_id;
        return networking.ports.count('address', `${subnet}/${address}`) > 0 ? [subnet] : [];
      }),
  );
  for (const { id: subnet_id, network_id } of networking.subnets.all()) {
    const name = `ovn-lb-hm-${subnet_id}`;
    const present = networking.ports.by('device_id', name);
    if (!wanted.has(subnet_id)) networking.ports.delete(...present);
    else if (present.length === 0) {
      const device = { device_id: name, device_owner: monitorOwner, port_security_enabled: false };
      const port = { ...device, name, network_id, fixed_ips: [{ subnet_id }] };
      try {
        createPort(networking, port, standard(networking, project_id));
      } catch (error) {
        // The provider only logs it.
        if (!(error instanceof Fault)) throw error;
      }
    }
  }
}
