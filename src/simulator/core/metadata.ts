import { z } from 'zod';
import { fail, ok, type Call, type Reply, type Routes } from './http.ts';
import { omit, text, unwrap } from './input.ts';

export type Metadata = Record<string, string>;

/** Cinder's rule for keys. Nova's is the same but for the slash. */
export const metadataSchema = z.record(z.string().regex(/^[a-zA-Z0-9-_:. /]{1,255}$/), text);

interface Holder {
  /** Holds one wildcard, for the ID of the owner. */
  path: string;
  /** The key of the whole map in a body. */
  key: string;
  /** The key of a single item in a body. Extra specs have none. */
  itemKey?: string;
  schema?: z.ZodType<Metadata>;
  read(call: Call, id: string): Metadata;
  write(call: Call, id: string, metadata: Metadata): void;
  missing(id: string, key: string): string;
  deleted: Reply;
}

/** The sub-resource through which metadata and extra specs are read and changed. */
export function metadataRoutes(holder: Holder): Routes {
  const { path, key, itemKey, schema = metadataSchema } = holder;
  const item = (call: Call, id: string, name: string) => ({
    [name]: holder.read(call, id)[name] ?? fail(404, holder.missing(id, name)),
  });
  const itemReply = (body: Metadata) => ok(itemKey ? { [itemKey]: body } : body);
  return {
    [`GET ${path}`]: (call, id) => ok({ [key]: holder.read(call, id) }),
    [`POST ${path}`]: (call, id) => {
      const given = unwrap(call.body, key, schema);
      holder.write(call, id, { ...holder.read(call, id), ...given });
      return ok({ [key]: itemKey ? holder.read(call, id) : given });
    },
    ...(itemKey && {
      [`PUT ${path}`]: (call, id) => {
        holder.write(call, id, unwrap(call.body, key, schema));
        return ok({ [key]: holder.read(call, id) });
      },
    }),
    [`GET ${path}/*`]: (call, id, name) => itemReply(item(call, id, name)),
    [`PUT ${path}/*`]: (call, id, name) => {
      const given = itemKey ? unwrap(call.body, itemKey, schema) : unwrap({ [key]: call.body }, key, schema);
      if (Object.keys(given).join() !== name) fail(400, 'Request body and URI mismatch');
      holder.write(call, id, { ...holder.read(call, id), ...given });
      return itemReply(given);
    },
    [`DELETE ${path}/*`]: (call, id, name) => {
      holder.write(call, id, schema.parse(omit(holder.read(call, id), Object.keys(item(call, id, name)))));
      return holder.deleted;
    },
  };
}
