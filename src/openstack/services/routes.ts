import type { Api } from '../api.ts';
import { routers, type Router } from './routers.ts';
import { canonicalRoute } from './subnets.ts';

export type Route = NonNullable<Router['routes']>[number];

/** Equal for routes that are the same, however they are spelled. */
export function routeKey(route: Route): string {
  const { destination, nexthop } = canonicalRoute(route);
  return `${destination} via ${nexthop}`;
}

/** Neutron takes the whole list. The revision keeps a route that somebody adds meanwhile from being lost. */
export async function exchangeRoutes(api: Api, id: string, removed: Route[], added: Route[]): Promise<void> {
  const router = await routers.get(api, id);
  if (!router) return;
  const named = [...removed, ...added].map(routeKey);
  const others = router.routes?.filter((each) => !named.includes(routeKey(each))) ?? [];
  await api.request({
    service: 'network',
    method: 'PUT',
    path: ['routers', id],
    ifRevision: router.revision_number,
    body: { router: { routes: [...others, ...added] } },
  });
}

export async function removeRoute(api: Api, id: string, { destination, nexthop }: Route): Promise<void> {
  const routes = [{ destination, nexthop }];
  return (await api.hasExtension('extraroute-atomic'))
    ? routers.call(api, 'PUT', [id, 'remove_extraroutes'], { router: { routes } })
    : exchangeRoutes(api, id, routes, []);
}
