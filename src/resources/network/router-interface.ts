import { z } from 'zod';
import { immutable } from '../../engine/schema.ts';
import { isWithin } from '../../common/ip.ts';
import { associations, floatingIps } from '../../openstack/services/floating-ips.ts';
import { portForwardings } from '../../openstack/services/port-forwardings.ts';
import { ports, type Port } from '../../openstack/services/ports.ts';
import { isUp, routerInterfaces, routers, type RouterInterface } from '../../openstack/services/routers.ts';
import { subnets } from '../../openstack/services/subnets.ts';
import { waitForManagers } from '../cascades.ts';
import type { Env } from '../env.ts';
import { defineRelation } from '../kind.ts';
import { ref } from '../refs.ts';
import { removeRoutesOfLeaving } from './router-routes.ts';

async function rangesOf({ subnet_ids }: RouterInterface, env: Env): Promise<string[]> {
  const found = await Promise.all(subnet_ids.map((id) => env.read(subnets, id)));
  return found.flatMap((subnet) => subnet?.cidr ?? []);
}

export const routerInterface = defineRelation({
  kind: 'RouterInterface',
  description:
    "Joins a router to a subnet, at the subnet's gateway address or through a given port. Its ID is that of its port.",
  collection: routerInterfaces,
  credentialsFrom: 'routerRef',

  spec: z.object({
    type: immutable(z.enum(['Subnet', 'Port'])).describe('What the router is joined to.'),
    routerRef: immutable(ref('Router')).describe(
      'The router. Its credentials serve unless others are given.',
    ),
    subnetRef: immutable(ref('Subnet')).optional().describe('The subnet, where the type is Subnet.'),
    portRef: immutable(ref('Port'))
      .optional()
      .describe(
        'The port, where the type is Port. Neutron deletes it with the interface, so delete the two together.',
      ),
  }),
  specRules: [
    [
      "self.type == 'Subnet' ? has(self.subnetRef) : !has(self.subnetRef)",
      "subnetRef is required when type is 'Subnet' and not permitted otherwise",
    ],
    [
      "self.type == 'Port' ? has(self.portRef) : !has(self.portRef)",
      "portRef is required when type is 'Port' and not permitted otherwise",
    ],
  ],
  attributes: { router_id: 'routerRef', subnet_id: 'subnetRef', port_id: 'portRef' },

  state: {
    available: isUp,
    id: (found) => found.port_id,
    touches(found, { cloud, object: { status } }) {
      if (found && !found.subnet_id) {
        const until = (port?: Port) => port?.device_id !== '';
        cloud.expect(ports, found.port_id, { label: found.id, until }, { renew: false });
      } else if (!found && status?.id) cloud.poke(ports, status.id);
    },
    unblockedBy: [floatingIps, associations, portForwardings, ports, routers],
  },
  deletion: {
    async before(found, env) {
      // Neutron cannot take a port off a router without deleting it.
      const port = await env.managerOf('Port', found.port_id);
      if (port && !port.isLeavingToo) waitForManagers(env, [port]);
      await removeRoutesOfLeaving(found.router_id, () => rangesOf(found, env), env);
    },
    async blockers(found, env) {
      const { router_id } = found;
      const ranges = await rangesOf(found, env);
      const isHere = (address: string | null) =>
        address !== null && ranges.some((range) => isWithin(address, range));
      const routed = await floatingIps.list(env.api, { router_id });
      const here = routed.filter((ip) => isHere(ip.fixed_ip_address));
      const routes = (await routers.get(env.api, router_id))?.routes ?? [];
      const addresses = here.map(({ id, floating_ip_address, port_id }) => ({
        id,
        label: `floating ip ${floating_ip_address} (on port ${port_id})`,
        command: `floating ip unset --port ${id}`,
      }));
      const through = routes
        .filter(({ nexthop }) => isHere(nexthop))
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
    predict: ({ port_id }, unknown) => ({ status: 'ACTIVE', ...(!port_id && { port_id: unknown.id }) }),
    quota: ({ portRef }) => ({ network: { port: portRef ? 0 : 1 } }),
  },
});
