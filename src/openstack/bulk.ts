import { Batcher } from '../common/batcher.ts';
import { chunks, ensure } from '../common/collections.ts';
import type { Cloud } from './clouds.ts';
import type { Attributes, Collection, Resource } from './collection.ts';
import { isFault } from './errors.ts';

/** One of the crowd was refused, and the reply does not say which, nor whether the others were made. */
export const REFUSED_IN_BULK = Symbol('refused in bulk');

type Created<W> = W | string | typeof REFUSED_IN_BULK;

/** Small enough to be answered well within a request's deadline by a slow Neutron. */
const BULK_SIZE = 50;
const PATIENCE = { quietMs: 20, quietInStreamMs: 100, longestMs: 400 };

const batchers = () => new Map<Collection, Batcher<Attributes, Created<Resource>>>();

/** Creates a resource, together with others that are asked for now where the API has a bulk form. */
export async function createGathered<W extends Resource>(
  cloud: Cloud,
  collection: Collection<W>,
  attributes: Attributes,
): Promise<Created<W>> {
  if (!collection.createMany) return collection.create(cloud.api, attributes);

  async function createChunk(chunk: Attributes[]): Promise<Created<W>[]> {
    if (chunk.length === 1 || !collection.createMany) {
      return Promise.all(chunk.map((each) => collection.create(cloud.api, each)));
    }
    try {
      return await collection.createMany(cloud.api, chunk);
    } catch (error) {
      if (!isFault(error, 'invalid', 'conflict', 'missing', 'forbidden', 'quota')) throw error;
      return chunk.map(() => REFUSED_IN_BULK);
    }
  }

  const batcher = ensure(cloud.shared(batchers), collection, () => {
    return new Batcher<Attributes, Created<Resource>>(cloud.options.clock, PATIENCE, (asked) => {
      const results = new Map<Attributes, Promise<Created<W> | undefined>>();
      // In turn, because bulks on one subnet fight over its addresses.
      let previous: Promise<unknown> = Promise.resolve();
      for (const chunk of chunks(asked, BULK_SIZE)) {
        const created = previous.then(() => createChunk(chunk));
        chunk.forEach((each, n) =>
          results.set(
            each,
            created.then((all) => all[n]),
          ),
        );
        previous = created.catch(() => {});
      }
      return async (each) => (await results.get(each)) ?? REFUSED_IN_BULK;
    });
  });
  return (await batcher.ask(attributes)) as Created<W>;
}
