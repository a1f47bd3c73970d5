// The routes by which the cloud controller led each node's pod range to that node.
import { unique } from '../../common/collections.ts';
import { canonicalIp, isWithin } from '../../common/ip.ts';
import { ports } from '../../openstack/services/ports.ts';
import { INTERFACE_OWNERS, routers, type Router } from '../../openstack/services/routers.ts';
import type { Route } from '../../openstack/services/routes.ts';
import { deleteLeftoverRoute } from '../../resources/leftovers.ts';
import { heldByOthers, type Evidence, type Finding } from './evidence.ts';

export async function findRoutes(evidence: Evidence): Promise<Finding[]> {
  const candidates = (await routersOf(evidence)).flatMap(({ id, routes = [] }) =>
    routes.flatMap((route) => {
      const subnetId = leadsToPods(evidence, route) && subnetOf(evidence, id, route);
      return subnetId ? [{ routerId: id, route, ip: route.nexthop, subnetId }] : [];
    }),
  );
  // On a borrowed subnet, a namesake's node may have come to have both the address and the range.
  const others = await heldByOthers(evidence, candidates);
  return candidates
    .filter((each) => !others.includes(each))
    .map(({ routerId, route, subnetId }) => ({
      type: 'Route',
      id: routerId,
      name: `${route.destination} via ${route.nexthop}`,
      route: { ...route, subnetId },
      remove: (by) => deleteLeftoverRoute(by, routerId, route, "which led to one of the cluster's nodes"),
    }));
}

/** A route has no description, so its destination is all the signature that it has. */
function leadsToPods({ known: { podRanges } }: Evidence, { destination }: Route): boolean {
  const [address = '', bits] = destination.split('/');
  const covers = (range: string) => isWithin(address, range) && Number(bits) >= Number(range.split('/')[1]);
  return podRanges?.some(covers) ?? Number(bits) > 0;
}

/** The subnet on which the route's next hop is, or was, one of the cluster's. */
function subnetOf(
  { known, machines, ownSubnets }: Evidence,
  routerId: string,
  { destination, nexthop }: Route,
) {
  const before = known.items.find(
    ({ id, route }) => id === routerId && route?.destination === destination && route.nexthop === nexthop,
  );
  return (
    machines.addresses.find(({ ip }) => ip === canonicalIp(nexthop))?.subnetId ??
    ownSubnets.find(({ cidr }) => isWithin(nexthop, cidr))?.id ??
    before?.route?.subnetId
  );
}

/** A spec that borrows a network need not name its router. */
async function routersOf({
  cloud,
  reader,
  known,
  machines,
  ownSubnets,
  routerId,
  isLast,
}: Evidence): Promise<Router[]> {
  const network_id = routerId ? [] : unique(machines.addresses.map(({ networkId }) => networkId));
  const joins =
    network_id.length > 0 ? await ports.list(cloud.api, { network_id, device_owner: INTERFACE_OWNERS }) : [];
  const ids = unique([
    ...(routerId ? [routerId] : joins.map(({ device_id }) => device_id)),
    ...known.items.flatMap(({ id, route }) => (route ? id : [])),
  ]);
  // A route to a subnet of our own can still be told at the end. Until then, what the last sweep saw will do.
  const maxAgeMs = isLast || ownSubnets.length === 0 ? 0 : undefined;
  const found = await Promise.all(ids.map((id) => cloud.mirror(routers).read(id, reader, maxAgeMs)));
  return found.filter((router) => router !== undefined);
}
