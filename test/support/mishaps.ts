// Somebody deletes a part of a cluster behind its back.
import { unlessMissing } from '../../src/openstack/errors.ts';
import { floatingIps } from '../../src/openstack/services/floating-ips.ts';
import { removeWithCascade } from '../../src/openstack/services/load-balancers.ts';
import { ports } from '../../src/openstack/services/ports.ts';
import { routerInterfaces, routers } from '../../src/openstack/services/routers.ts';
import { securityGroups } from '../../src/openstack/services/security-groups.ts';
import { servers } from '../../src/openstack/services/servers.ts';

/** By the API and the cluster's status. Each does what OpenStack demands beforehand. */
export const mishaps = {
  'load balancer': (api, status) => removeWithCascade(api, status.apiServerManagedLoadBalancer.id),
  async router(api, { router, network }) {
    for (const ip of await floatingIps.list(api, { router_id: router.id }))
      await floatingIps.update(api, ip, { port_id: null });
    for (const { id } of network.subnets)
      await unlessMissing(routerInterfaces.remove(api, { router_id: router.id, subnet_id: id }));
    await routers.remove(api, router);
  },
  async 'security group'(api, { controlPlaneSecurityGroup: group }) {
    for (const port of await ports.list(api, { security_groups: group.id }))
      await ports.update(api, port, { security_groups: [] });
    await securityGroups.remove(api, group);
  },
  bastion: (api, { bastion }) => servers.remove(api, bastion),
};
