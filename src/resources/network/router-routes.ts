// A router's static routes. Others add them too: a cluster's cloud controller has one for each node.
import { isWithin } from '../../common/ip.ts';
import { waitFor } from '../../engine/outcome.ts';
import { isFault } from '../../openstack/errors.ts';
import { routerInterfaces, routers, type Router } from '../../openstack/services/routers.ts';
import { exchangeRoutes, routeKey, type Route } from '../../openstack/services/routes.ts';
import { canonicalRoute } from '../../openstack/services/subnets.ts';
import type { Change } from '../definition.ts';
import type { Env } from '../env.ts';
import { heldIds } from '../holds.ts';

type Spec = { routes?: { destination: string; nextHop: string }[] };

export function routeChanges({ routes }: Spec, { id, routes: present = [] }: Router, env: Env): Change[] {
  const held = env.held('route');
  if (!routes && held.length === 0) return [];
  const wanted = new Map(
    (routes ?? [])
      .map(({ destination, nextHop }) => canonicalRoute({ destination, nexthop: nextHop }))
      .map((route) => [routeKey(route), route]),
  );
  const had = present.map(routeKey);
  const missing = [...wanted].flatMap(([key, route]) => (had.includes(key) ? [] : [route]));
  // Without `routes`, only those that an earlier spec put there are removed.
  const isOurs = (key: string) => (routes !== undefined && !env.keepsForeign) || held.includes(key);
  const surplus = present.filter((route) => !wanted.has(routeKey(route)) && isOurs(routeKey(route)));
  const differences = [
    ...missing.map((route) => ({ field: 'routes', desired: routeKey(route), actual: undefined })),
    ...surplus.map((route) => ({ field: 'routes', desired: undefined, actual: routeKey(route) })),
  ];
  return [
    {
      differences,
      async apply() {
        await env.recordHolds({ route: [...held, ...wanted.keys()] });
        if (differences.length > 0) await exchange(env, id, surplus, missing);
        await env.recordHolds({ route: [...wanted.keys()] });
      },
    },
  ];
}

/** An interface is made only once its router is available, so a new router's routes wait for their interfaces. */
async function exchange({ api, cloud, reader }: Env, id: string, surplus: Route[], missing: Route[]) {
  // Subscribe before calling the cloud, so that an interface made during the call still wakes us.
  cloud.awaitActivity(routerInterfaces, reader);
  await exchangeRoutes(api, id, surplus, missing).catch((error: unknown) => {
    if (!isFault(error, 'conflict') || error.details.type !== 'InvalidRoutes') throw error;
    waitFor({ code: 'NextHopNotConnected', said: error.message, field: 'spec.resource.routes' });
  });
}

/** A Router that is being deleted waits for its interfaces, which Neutron keeps for its routes. Those go first. */
export async function removeRoutesOfLeaving(routerId: string, cidrs: () => Promise<string[]>, env: Env) {
  const manager = await env.managerOf('Router', routerId);
  const own = heldIds(manager?.record?.holds, 'route');
  if (!manager?.isLeavingToo || own.length === 0) return;
  const [router, ranges] = [await routers.get(env.api, routerId), await cidrs()];
  const through = (router?.routes ?? []).filter(
    (route) => own.includes(routeKey(route)) && ranges.some((range) => isWithin(route.nexthop, range)),
  );
  if (through.length > 0) await exchangeRoutes(env.api, routerId, through, []);
}
