// The one place that deletes a resource without a mark. Its callers hold the proof that the resource may go.
import type { Reader } from '../common/topics.ts';
import type { Happening } from '../kube/events.ts';
import type { Cloud } from '../openstack/clouds.ts';
import type { Collection, Resource } from '../openstack/collection.ts';
import { unlessMissing } from '../openstack/errors.ts';
import { markOf } from '../openstack/marks.ts';
import { announce } from '../openstack/searches.ts';
import { routers } from '../openstack/services/routers.ts';
import { removeRoute, type Route } from '../openstack/services/routes.ts';

/** On whose behalf it is done. */
export interface Deleter {
  cloud: Cloud;
  reader: Reader;
  event(happening: Happening): void;
}

export type Fate = 'gone' | 'going' | 'kept';

const GOING = { label: 'deletion of a leftover', until: (now: unknown) => !now };

/**
 * Deletes what somebody else left behind, and says so with `why`. One that has a mark is an object's, and is kept.
 * While it is going, the reader hears of its changes and may call again.
 */
export async function deleteLeftover<W extends Resource>(
  by: Deleter,
  collection: Collection<W>,
  resource: W,
  why: string,
  remove = () => collection.remove(by.cloud.api, resource),
): Promise<Fate> {
  const { cloud, reader } = by;
  const { id } = resource;
  if (markOf(resource)) return 'kept';
  const mirror = cloud.mirror(collection);
  if (!collection.isDeleting?.(resource) && !mirror.isExpecting(id, GOING.label)) {
    const result = await unlessMissing(remove());
    if (result)
      by.event({ type: 'Normal', reason: 'Deleted', message: `Deleted ${collection.noun} ${id}, ${why}` });
    if (result !== 'going') {
      announce(cloud, collection);
      return 'gone';
    }
  }
  if (!(await mirror.read(id, reader))) return 'gone';
  cloud.expect(collection, id, GOING, { renew: false });
  return 'going';
}

/** Takes a route off a router, and leaves its others. */
export async function deleteLeftoverRoute(
  by: Deleter,
  routerId: string,
  route: Route,
  why: string,
): Promise<Fate> {
  await unlessMissing(removeRoute(by.cloud.api, routerId, route));
  const message = `Deleted the route to ${route.destination} via ${route.nexthop} of router ${routerId}, ${why}`;
  by.event({ type: 'Normal', reason: 'Deleted', message });
  by.cloud.poke(routers, routerId);
  announce(by.cloud, routers);
  return 'gone';
}
