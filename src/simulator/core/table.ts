import { randomUUID } from 'node:crypto';

export const newId = (): string => randomUUID();
/** Keystone's IDs have no dashes. */
export const newHexId = () => newId().replaceAll('-', '');

type Keys<Row> = (row: Row) => string | null | readonly string[];

/** Rows by ID, with indexes. Whoever changes an indexed attribute saves the row again. */
export class Table<Row extends { id: string }> {
  readonly #rows = new Map<string, Row>();
  readonly #indexes: Map<string, { keysOf: Keys<Row>; buckets: Map<string, Set<Row>> }>;
  readonly #filedIn = new Map<string, (() => void)[]>();
  readonly #missing: (id: string) => never;

  constructor(missing: (id: string) => never, indexes: Record<string, Keys<Row>> = {}) {
    this.#missing = missing;
    this.#indexes = new Map(
      Object.entries(indexes).map(([name, keysOf]) => [name, { keysOf, buckets: new Map() }]),
    );
  }

  find(id: string | null | undefined) {
    return this.#rows.get(id ?? '');
  }

  /** Fails with the service's 404 if the row is absent or may not be seen. */
  get(id: string, visible: (row: Row) => boolean = () => true): Row {
    const row = this.#rows.get(id);
    return row && visible(row) ? row : this.#missing(id);
  }

  /** Whether this very row is still stored. */
  holds(row: Row) {
    return this.#rows.get(row.id) === row;
  }

  all() {
    return [...this.#rows.values()];
  }

  indexes(name: string) {
    return this.#indexes.has(name);
  }

  by(index: string, key: string): Row[] {
    return [...(this.#bucket(index, key) ?? [])];
  }

  count(index: string, key: string) {
    return this.#bucket(index, key)?.size ?? 0;
  }

  save(row: Row): Row {
    this.#unfile(row.id);
    this.#rows.set(row.id, row);
    const undo = [];
    for (const { keysOf, buckets } of this.#indexes.values()) {
      for (const key of [keysOf(row) ?? []].flat()) {
        const bucket = buckets.get(key) ?? new Set();
        buckets.set(key, bucket.add(row));
        undo.push(() => {
          if (bucket.delete(row) && bucket.size === 0) buckets.delete(key);
        });
      }
    }
    this.#filedIn.set(row.id, undo);
    return row;
  }

  delete(...rows: Row[]) {
    for (const { id } of rows) {
      this.#unfile(id);
      this.#rows.delete(id);
    }
  }

  #bucket(name: string, key: string) {
    const index = this.#indexes.get(name);
    if (!index) throw new Error(`no index is named ${name}`);
    return index.buckets.get(key);
  }

  #unfile(id: string) {
    for (const undo of this.#filedIn.get(id) ?? []) undo();
    this.#filedIn.delete(id);
  }
}
