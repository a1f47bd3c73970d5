// Lists of Neutron's resources by many values of one attribute, and what a sweep can learn from them.
import { setImmediate } from 'node:timers/promises';
import { ensure, groupBy, sortBy } from '../../common/collections.ts';
import { sameJson } from '../../common/json.ts';
import type { Api, Query } from '../api.ts';
import { byId, type Resource } from '../collection.ts';
import type { Source } from '../source.ts';
import { listByEach } from './listing.ts';

/** Some of a resource's fields, which between them show every change. It may be the whole. */
export type Outline<W extends Resource> = Pick<W, 'id'> & Partial<W>;

type List<W> = (api: Api, query?: Query) => Promise<W[]>;

function fits<W extends Resource>(known: W, outline: Outline<W> | undefined): boolean {
  for (const field in outline)
    if (!sameJson(Reflect.get(outline, field), Reflect.get(known, field))) return false;
  return outline !== undefined;
}

export function keysWhere<V>(
  known: ReadonlyMap<string, V>,
  holds: (value: V, key: string) => boolean,
): string[] {
  return [...known].filter(([key, value]) => holds(value, key)).map(([key]) => key);
}

/** The IDs whose resources still fit their outlines. Those that `listed` will bring are not asked for by ID. */
export async function unchangedById<W extends Resource>(
  api: Api,
  { outlines }: { outlines: List<Outline<W>> },
  known: ReadonlyMap<string, W>,
  listed?: {
    keyOf(resource: W): string | null;
    together(api: Api, values: string[]): Promise<Map<string, Outline<W>>>;
  },
): Promise<string[]> {
  const others = keysWhere(known, (resource) => !listed?.keyOf(resource));
  const [shared, own] = await Promise.all([
    listed?.together(
      api,
      [...known.values()].flatMap((resource) => listed.keyOf(resource) || []),
    ),
    listByEach(others, (id) => outlines(api, { id })).then(byId),
  ]);
  return keysWhere(known, (resource, id) => fits(resource, shared?.get(id) ?? own.get(id)));
}

/** What a collection has for each of many values of one attribute, which its outlines must show. */
export function listerBy<W extends Resource>(
  { list, outlines }: { list: List<W>; outlines: List<Outline<W>> },
  attribute: keyof W & string,
  orderOf: (resource: W) => string,
) {
  const rounds = new WeakMap<Api, { values: Set<string>; found: Promise<Map<string, Outline<W>>> }>();
  const valueOf = (resource: Outline<W>): unknown => resource[attribute];

  const whole = async (api: Api, values: readonly string[]) =>
    sortBy(await listByEach(values, (some) => list(api, { [attribute]: some })), orderOf);

  function openRound(api: Api) {
    const values = new Set<string>();
    const found = setImmediate().then(async () => {
      rounds.delete(api);
      return byId(await listByEach([...values], (some) => outlines(api, { [attribute]: some })));
    });
    return { values, found };
  }

  /** At least the outlines for these values, by ID. Those who ask at one moment, as in a sweep, share the requests. */
  function together(api: Api, values: readonly string[]): Promise<Map<string, Outline<W>>> {
    const round = ensure(rounds, api, () => openRound(api));
    for (const value of values) round.values.add(value);
    return round.found;
  }

  const gather = async (api: Api, values: readonly string[]) => {
    const found = groupBy(await whole(api, values), valueOf);
    return new Map(values.map((value) => [value, found.get(value) ?? []]));
  };

  const source = {
    gather,
    get: (api, value) => whole(api, [value]),
    async unchanged(api, known) {
      const found = await together(api, [...known.keys()]);
      const counted = groupBy(found.values(), valueOf);
      return keysWhere(
        known,
        (all, value) =>
          all.length === (counted.get(value)?.length ?? 0) &&
          all.every((each) => fits(each, found.get(each.id))),
      );
    },
  } satisfies Source<W[]>;
  return { source, whole, together };
}
