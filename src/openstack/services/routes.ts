import type { Api } from '../api.ts';
import { routers, type Router } from './routers.ts';

export type Route = NonNullable<Router['routes']>[number];

/** Without Neutron's atomic call, the revision keeps a route that somebody adds meanwhile from being lost. */
export async function removeRoute(api: Api, id: string, { destination, nexthop }: Route): Promise<void> {
  if (await api.hasExtension('extraroute-atomic'))
    return routers.call(api, 'PUT', [id, 'remove_extraroutes'], {
      router: { routes: [{ destination, nexthop }] },
    });
  const router = await routers.get(api, id);
  if (!router) return;
  const routes = router.routes?.filter(
    (each) => each.destination !== destination || each.nexthop !== nexthop,
  );
  const ifRevision = router.revision_number;
  await api.request({
    service: 'network',
    method: 'PUT',
    path: ['routers', id],
    ifRevision,
    body: { router: { routes } },
  });
}
