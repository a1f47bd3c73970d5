// The fields of `status.resource`. Each is said once: its type, its description, and where the cloud has it.
import { z } from 'zod';
import { isList, isRecord } from '../common/json.ts';
import { dateTime, int64 } from '../engine/schema.ts';
import type { Attributes } from '../openstack/collection.ts';
import type { Env } from './env.ts';
import { sorted, timeOf } from './fields.ts';

/** Stands for empty text that is to be written. Otherwise null, empty text and empty lists are left out. */
export const KEEP_EMPTY = '\0';

type Maybe<T> = T | null | undefined;
type Read<W, T> = (found: W, env: Env) => Maybe<T> | Promise<Maybe<T>>;

/** An attribute of the right type, or a function that works the value out. */
type From<W, T> = keyof { [K in keyof W as W[K] extends Maybe<T> ? K : never]: K } | Read<W, T>;

/** Makes the status fields of a `W`. They have no bounds, since what the cloud says must always be writable. */
export interface Seen<W> {
  text(from: From<W, string>, about: string): z.ZodOptional<z.ZodString>;
  flag(from: From<W, boolean>, about: string): z.ZodOptional<z.ZodBoolean>;
  count(from: From<W, number>, about: string): z.ZodOptional<z.ZodInt>;
  time(from: From<W, string>, about: string): z.ZodOptional<z.ZodString>;
  texts(from: From<W, readonly string[]>, about: string): z.ZodOptional<z.ZodArray<z.ZodString>>;
  /** Texts whose order means nothing. They are sorted, so that a cloud that shuffles them causes no write. */
  set(from: From<W, readonly string[]>, about: string): z.ZodOptional<z.ZodArray<z.ZodString>>;
  object<Inner, Shape extends z.ZodRawShape>(
    from: Read<W, Inner>,
    about: string,
    fields: (inner: Seen<Inner>) => Shape,
  ): z.ZodOptional<z.ZodObject<Shape>>;
  list<Item, Shape extends z.ZodRawShape>(
    from: Read<W, readonly Item[]>,
    about: string,
    fields: (item: Seen<Item>) => Shape,
  ): z.ZodOptional<z.ZodArray<z.ZodObject<Shape>>>;
}

const readers = new WeakMap<object, (found: never, env: Env) => unknown>();

function field<W, T, Schema extends z.ZodType>(
  schema: Schema,
  from: From<W, T>,
  about: string,
  convert: (value: T, env: Env) => unknown = (value) => value,
): z.ZodOptional<Schema> {
  const described = schema.optional().describe(about);
  const shown = (value: Maybe<T>, env: Env) => (value == null ? undefined : convert(value, env));
  // Few fields need a read of the cloud, and awaiting the others would take most of the time.
  readers.set(described, (found: W, env) => {
    const value = typeof from === 'function' ? from(found, env) : (found[from as keyof W] as Maybe<T>);
    return value instanceof Promise ? value.then((read) => shown(read, env)) : shown(value, env);
  });
  return described;
}

export function seenIn<W>(): Seen<W> {
  return {
    text: (from, about) => field(z.string(), from, about),
    flag: (from, about) => field(z.boolean(), from, about),
    count: (from, about) => field(int64(), from, about),
    time: (from, about) => field<W, string, z.ZodString>(dateTime(), from, about, timeOf),
    texts: (from, about) => field(z.array(z.string()), from, about),
    set: (from, about) =>
      field<W, readonly string[], z.ZodArray<z.ZodString>>(z.array(z.string()), from, about, sorted),
    object(from, about, fields) {
      const shape = fields(seenIn());
      return field(z.object(shape), from, about, (inner, env) => readAll(shape, inner, env));
    },
    list(from, about, fields) {
      const shape = fields(seenIn());
      return field(z.array(z.object(shape)), from, about, (items: readonly unknown[], env) =>
        Promise.all(items.map((item) => readAll(shape, item, env))),
      );
    },
  };
}

async function readAll(shape: z.ZodRawShape, found: unknown, env: Env): Promise<Attributes> {
  const values: Attributes = {};
  for (const [name, schema] of Object.entries(shape)) {
    const value = readers.get(schema)?.(found as never, env);
    values[name] = value instanceof Promise ? await value : value;
  }
  return values;
}

/** What status shows of a resource. */
export async function statusOf(shape: z.ZodRawShape, found: unknown, env: Env): Promise<Attributes> {
  return (compact(await readAll(shape, found, env)) ?? {}) as Attributes;
}

/** Leaves out what is empty. False and zero stay. */
function compact(value: unknown): unknown {
  if (value === KEEP_EMPTY) return '';
  if (isList(value)) return value.length > 0 ? value.map((item) => compact(item) ?? item) : undefined;
  if (!isRecord(value)) return value === '' ? undefined : value;
  let kept: Attributes | undefined;
  for (const key in value) {
    const inner = compact(value[key]);
    if (inner !== undefined) (kept ??= {})[key] = inner;
  }
  return kept;
}
