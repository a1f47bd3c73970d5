interface Keyed<K, V> {
  get(key: K): V | undefined;
  set(key: K, value: V): unknown;
}

/** The value under a key, made on first use. */
export function ensure<K, V>(map: Keyed<K, V>, key: K, make: () => NoInfer<V>): V {
  let value = map.get(key);
  if (value === undefined) map.set(key, (value = make()));
  return value;
}

export function groupBy<T, K>(items: Iterable<T>, keyOf: (item: T) => K): Map<K, T[]> {
  const groups = new Map<K, T[]>();
  for (const item of items) ensure(groups, keyOf(item), () => []).push(item);
  return groups;
}

export function chunks<T>(items: readonly T[], size: number): T[][] {
  return Array.from({ length: Math.ceil(items.length / size) }, (_, n) =>
    items.slice(n * size, (n + 1) * size),
  );
}

export function unique<T>(items: Iterable<T>): T[] {
  return [...new Set(items)];
}

/** In code-unit order, which no locale changes. */
export function sortBy<T>(items: Iterable<T>, keyOf: (item: T) => string): T[] {
  return [...items].sort((a, b) => (keyOf(a) < keyOf(b) ? -1 : Number(keyOf(a) > keyOf(b))));
}

/** For a field that is left out rather than empty. */
export function unlessEmpty<T>(items: T[] | undefined): T[] | undefined {
  return items?.length ? items : undefined;
}
