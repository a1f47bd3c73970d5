// What state.json would say, from the objects that were kept beside it.
import type { KubeClient } from '../../kube/client.ts';
import { listObjects } from '../../kube/verbs.ts';
import { notedOwnerId } from '../../operator/owner.ts';
import { resourceKinds } from '../../resources/index.ts';
import { ownershipOf } from '../../resources/ownership.ts';
import type { Display } from './display.ts';
import type { Built, KeptState } from './state.ts';

/** Undefined if no operator has run on these objects. */
export async function recall(
  state: KeptState,
  client: KubeClient,
  display: Display,
): Promise<Built | undefined> {
  const written = state.read();
  const ownerId = written ? undefined : await notedOwnerId(client);
  if (ownerId === undefined) return written;

  display.say(
    `state.json in ${state.directory} is missing or damaged. Going by the objects that were kept there.`,
    'yellow',
  );
  const lists = await Promise.all(resourceKinds.map((kind) => listObjects(client, kind)));
  const places = new Map(
    lists
      .flatMap(({ items }) => items.map(ownershipOf))
      .flatMap((record) =>
        record?.project ? [{ project: record.project, region: record.region ?? '' }] : [],
      )
      .map((place) => [JSON.stringify(place), place]),
  );
  return { ownerId, places: [...places.values()] };
}
