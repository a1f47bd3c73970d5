// "Did you mean", for a name that the cloud does not know.
import { ensure } from '../common/collections.ts';
import { nearest } from '../common/nearest.ts';
import type { Reader } from '../common/topics.ts';
import type { Cloud } from './clouds.ts';
import type { Collection } from './collection.ts';
import type { Source } from './source.ts';

/** A project may have thousands of these, which no hint is worth listing. */
const TOO_MANY = new Set(['port', 'server', 'volume']);

const sources = new WeakMap<Collection, Source<string[]>>();

function namesOf(collection: Collection): Source<string[]> {
  return ensure(sources, collection, () => ({
    get: (api) =>
      collection.find(api, {}).then(
        (all) => all.flatMap(({ name }) => name || []).sort(),
        // A hint must not turn a wait into an error.
        () => [],
      ),
  }));
}

/** The name in the cloud that is most like this one. One list serves all who ask. */
export async function nearestName(
  cloud: Cloud,
  reader: Reader,
  collection: Collection,
  name: string,
): Promise<string | undefined> {
  if (TOO_MANY.has(collection.noun)) return undefined;
  return nearest(name, (await cloud.mirror(namesOf(collection)).read('', reader)) ?? []);
}
