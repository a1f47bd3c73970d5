// Some resources show what they were made from only by name: a server its flavor, and a volume its type.
import { Reader } from '../common/topics.ts';
import type { Collection, Resource } from '../openstack/collection.ts';
import { isFault } from '../openstack/errors.ts';
import type { Env } from './env.ts';
import { parseLookup, type Ref } from './refs.ts';

/** By noun and ID. To read them through the mirror on every run would cost a request in every sweep. */
const knownNames = () => new Map<string, string | undefined>();

/** The name of a ref's target, or undefined if that cannot be known. The cloud is asked only if `shown` is news. */
export async function targetName<W extends Resource>(
  env: Env,
  collection: Collection<W>,
  target: Ref,
  shown: string | null | undefined,
): Promise<string | undefined> {
  const lookup = parseLookup(target.name);
  const written = lookup?.by === 'name' ? lookup.text : target.observed?.name;
  const id = target.knownId;
  if (typeof written === 'string' && (written === shown || id === undefined || !shown)) return written;
  if (id === undefined) return undefined;

  const known = env.cloud.shared(knownNames);
  const key = `${collection.noun} ${id}`;
  // One that has been deleted stays unknown. Any other may have been renamed.
  if (known.has(key) && [shown, undefined].includes(known.get(key))) return known.get(key);
  // The object's own reader would keep it in the sweeps until its next run, which may never come.
  const once = new Reader(() => {});
  const found = await env.cloud
    .mirror(collection)
    .read(id, once)
    .catch((error: unknown) => {
      if (!isFault(error, 'forbidden')) throw error;
    })
    .finally(() => once.close());
  known.set(key, found?.name ?? undefined);
  return known.get(key);
}
