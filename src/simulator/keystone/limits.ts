import { z } from 'zod';
import { created, fail, noContent, ok, type Call, type Routes } from '../core/http.ts';
import { text, unwrap } from '../core/input.ts';
import { equalityMatcher } from '../core/listing.ts';
import { newHexId, type Table } from '../core/table.ts';
import { withLink } from './entities.ts';
import { authorize, listBody, type Entity, type Store } from './store.ts';

const amount = z
  .int()
  .min(-1)
  .max(2 ** 31 - 1);
const reference = z.string().nullable().default(null);
const description = z.string().nullable();
const common = {
  service_id: z.string(),
  resource_name: text,
  region_id: reference,
  description: description.default(null),
};

const RESOURCE = ['service_id', 'resource_name', 'region_id'];
const alike = (keys: string[], row: Record<string, unknown>) => (other: Entity) =>
  keys.every((key) => other[key] === row[key]);

interface Kind {
  table: Table<Entity>;
  creation: z.ZodType<Record<string, unknown>>;
  changes: z.ZodType<Record<string, unknown>>;
  /** No two rows have the same of these, and lists are filtered by them. */
  keys: string[];
  isListed(call: Call, row: Entity): boolean;
  beforeCreate?(row: Record<string, unknown>): void;
  beforeChange?(row: Entity): void;
}

function kindRoutes(store: Store, one: string, kind: Kind): Routes {
  const { table, keys } = kind;
  const many = `${one}s`;

  function create(input: Record<string, unknown>) {
    const parents = {
      service_id: store.services,
      region_id: store.regions,
      project_id: store.projects,
      domain_id: store.domains,
    };
    for (const [key, rows] of Object.entries(parents)) {
      const id = input[key];
      if (typeof id === 'string' && !rows.find(id)) fail(400, `Expecting to find ${key} in ${one}.`);
    }
    kind.beforeCreate?.(input);
    if (table.all().some(alike(keys, input)))
      fail(409, `Conflict occurred attempting to store ${one} - Duplicate entry.`);
    return table.save({ ...input, id: newHexId() });
  }

  function changeable(call: Call, verb: string, id: string) {
    authorize(call, `${verb}_${one}`);
    const row = table.get(id);
    kind.beforeChange?.(row);
    return row;
  }

  return {
    [`GET /v3/${many}`]: (call) => {
      const matches = equalityMatcher(call.query, keys);
      const rows = table.all().filter((row) => matches(row) && kind.isListed(call, row));
      return ok(
        listBody(
          call,
          many,
          rows.map((row) => withLink(call, many, row)),
        ),
      );
    },
    [`GET /v3/${many}/*`]: (call, id) => {
      const row = table.get(id);
      authorize(call, `get_${one}`, kind.isListed(call, row));
      return ok({ [one]: withLink(call, many, row) });
    },
    [`POST /v3/${many}`]: (call) => {
      authorize(call, `create_${many}`);
      const rows = unwrap(call.body, many, z.array(kind.creation).min(1)).map(create);
      return created({ [many]: rows.map((row) => withLink(call, many, row)) });
    },
    [`PATCH /v3/${many}/*`]: (call, id) => {
      const row = Object.assign(changeable(call, 'update', id), unwrap(call.body, one, kind.changes));
      return ok({ [one]: withLink(call, many, row) });
    },
    [`DELETE /v3/${many}/*`]: (call, id) => {
      table.delete(changeable(call, 'delete', id));
      return noContent;
    },
  };
}

export const limitRoutes = (store: Store): Routes => ({
  ...kindRoutes(store, 'registered_limit', {
    table: store.registeredLimits,
    creation: z.strictObject({ ...common, default_limit: amount }),
    changes: z.strictObject({ description, default_limit: amount }).partial(),
    keys: RESOURCE,
    isListed: () => true,
    beforeChange(row) {
      if (store.limits.all().some(alike(RESOURCE, row)))
        fail(
          403,
          `Unable to update or delete registered limit ${row.id} because there are project limits associated with it.`,
        );
    },
  }),
  ...kindRoutes(store, 'limit', {
    table: store.limits,
    creation: z.strictObject({
      ...common,
      project_id: reference,
      domain_id: reference,
      resource_limit: amount,
    }),
    // Zero and empty text are passed over.
    changes: z
      .strictObject({ description, resource_limit: amount })
      .partial()
      .transform((changes) => Object.fromEntries(Object.entries(changes).filter(([, value]) => value))),
    keys: [...RESOURCE, 'project_id', 'domain_id'],
    // The token's scope decides, even for an administrator.
    isListed({ caller: { projectId, domainId } }, row) {
      if (projectId) return row.project_id === projectId;
      return (
        !domainId || (row.domain_id ?? store.projects.find(String(row.project_id))?.domain_id) === domainId
      );
    },
    beforeCreate(row) {
      if (!store.registeredLimits.all().some(alike(RESOURCE, row)))
        fail(403, 'You are not authorized to perform the requested action.');
    },
  }),
});
