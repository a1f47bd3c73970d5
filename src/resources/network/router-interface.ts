import { z } from 'zod';
import { immutable } from '../../engine/schema.ts';
import { isWithin } from '../../common/ip.ts';
import { associations, floatingIps } from '../../openstack/services/floating-ips.ts';
import { ports } from '../../openstack/services/ports.ts';
import { isUp, routerInterfaces, routers } from '../../openstack/services/routers.ts';
import { subnets } from '../../openstack/services/subnets.ts';
import { defineRelation } from '../kind.ts';
import { ref } from '../refs.ts';

export const routerInterface = defineRelation({
  kind: 'RouterInterface',
  description: "Joins a router to a subnet, at the subnet's gateway address. Its ID is that of its port.",
  collection: routerInterfaces,
  credentialsFrom: 'routerRef',

  spec: z.object({
    type: immutable(z.enum(['Subnet'])).describe('What the router is joined to.'),
    routerRef: immutable(ref('Router')).describe(
      'The router. Its credentials serve unless others are given.',
    ),
    subnetRef: immutable(ref('Subnet')).optional().describe('The subnet, where the type is Subnet.'),
  }),
  specRules: [
    [
      "self.type == 'Subnet' ? has(self.subnetRef) : !has(self.subnetRef)",
      "subnetRef is required when type is 'Subnet' and not permitted otherwise",
    ],
  ],
  attributes: { router_id: 'routerRef', subnet_id: 'subnetRef' },

  state: {
    available: isUp,
    id: (found) => found.port_id,
    unblockedBy: [floatingIps, associations, ports, routers],
  },
  deletion: {
    async blockers({ router_id, subnet_id }, env) {
      const cidr = (await env.read(subnets, subnet_id))?.cidr ?? '';
      const routed = await floatingIps.list(env.api, { router_id });
      const here = routed.filter((ip) => ip.fixed_ip_address && isWithin(ip.fixed_ip_address, cidr));
      const routes = (await routers.get(env.api, router_id))?.routes ?? [];
      const addresses = here.map(({ id, floating_ip_address, port_id }) => ({
        id,
        label: `floating ip ${floating_ip_address} (on port ${port_id})`,
        command: `floating ip unset --port ${id}`,
      }));
      const through = routes
        .filter(({ nexthop }) => isWithin(nexthop, cidr))
        .map(({ destination, nexthop }) => ({
          id: router_id,
          label: `the route to ${destination} via ${nexthop}`,
          command: `router unset --route destination=${destination},gateway=${nexthop} ${router_id}`,
        }));
      return [...addresses, ...through];
    },
  },

  commands: {
    existing: {
      spec: (found) => ({ type: 'Subnet', routerRef: found.router_id, subnetRef: found.subnet_id }),
      partOf: ['Router', 'Subnet'],
    },
    predict: (_, unknown) => ({ status: 'ACTIVE', port_id: unknown.id }),
    quota: () => ({ network: { port: 1 } }),
  },
});
