import { z } from 'zod';
import { created, fail, noContent, ok, type Call, type Caller, type Routes } from '../core/http.ts';
import { isRecord, omit, pick, text, textUpTo, unwrap } from '../core/input.ts';
import { equalityMatcher, tagMatcher } from '../core/listing.ts';
import { newHexId, type Table } from '../core/table.ts';
import { authorize, listBody, named, type Entity, type Store } from './store.ts';

type Input = Omit<Entity, 'id'>;

interface Kind {
  table: Table<Entity>;
  attributes: z.ZodObject;
  required: string[];
  defaults(input: Input, caller: Caller): Input;
  filters: string[];
  /** Whether a list refuses any other filter, instead of ignoring it. */
  strictFilters?: boolean;
  /** Set if names are unique within a domain. */
  duplicate?(row: Entity): string;
  /** Whether somebody who is no administrator may read the row, or with no row, list them. */
  readable?(caller: Caller, row?: Entity): boolean;
  /** Checks a row that is about to be stored, and returns what to store. */
  admit?(row: Entity): Entity;
  beforeDelete?(row: Entity): void;
}

const name = (max: number) => textUpTo(max).regex(/\S/, 'must not be blank');
const description = z.string().nullable();
const enabled = z.boolean();
const reference = z.string().nullable();
const options = z.record(z.string(), z.unknown());
const tag = text.regex(/^[^,/]+$/, "does not match '^[^,/]*$'");
const tags = z
  .array(tag)
  .max(80)
  .refine((all) => new Set(all).size === all.length, 'has non-unique elements');

const duplicateEntry = (kind: string) => (row: Entity) =>
  `${kind} - Duplicate entry found with name ${row.name}${row.domain_id ? ` at domain ID ${row.domain_id}` : ''}.`;

function kinds(store: Store): Record<string, Kind> {
  const homeDomain = (caller: Caller) => (!caller.projectId && caller.domainId) || 'default';
  return {
    domain: {
      table: store.domains,
      attributes: z.looseObject({ name: name(64), description, enabled, tags, options }),
      required: ['name'],
      defaults: () => ({ description: '', enabled: true, tags: [], options: {} }),
      filters: ['name', 'enabled'],
      duplicate: (row) =>
        `project - it is not permitted to have two projects acting as domains with the same name: ${row.name}.`,
      readable: (caller, row) => row !== undefined && row.id === caller.domainId,
      beforeDelete(domain) {
        if (domain.enabled) fail(403, 'Cannot delete a domain that is enabled, please disable it first.');
        for (const table of [store.projects, store.users, store.groups, store.roles]) {
          for (const row of table.all()) if (row.domain_id === domain.id) remove(store, table, row);
        }
      },
    },
    project: {
      table: store.projects,
      attributes: z.looseObject({
        name: name(64),
        description,
        enabled,
        tags,
        options,
        domain_id: reference,
        parent_id: reference,
      }),
      required: ['name'],
      defaults(input, caller) {
        const parent = typeof input.parent_id === 'string' ? store.projects.find(input.parent_id) : undefined;
        const domain_id = parent?.domain_id ?? homeDomain(caller);
        return {
          description: '',
          enabled: true,
          is_domain: false,
          tags: [],
          options: {},
          domain_id,
          parent_id: input.domain_id ?? domain_id,
        };
      },
      filters: ['name', 'enabled', 'domain_id', 'parent_id', 'is_domain'],
      duplicate: (row) =>
        `project - it is not permitted to have two projects with either the same name or same id in the same domain: name is ${row.name}, project id ${row.id}.`,
      readable: (caller, row) => row?.id === caller.projectId,
      beforeDelete({ id }) {
        if (store.projects.all().some((row) => row.parent_id === id)) {
          fail(403, `Cannot delete the project ${id} since it is not a leaf in the hierarchy.`);
        }
      },
    },
    user: {
      table: store.users,
      attributes: z.looseObject({
        name: name(255),
        description,
        enabled,
        options,
        domain_id: z.string(),
        default_project_id: reference,
        password: reference,
      }),
      required: ['name'],
      defaults: (_, caller) => ({
        enabled: true,
        password_expires_at: null,
        options: {},
        domain_id: homeDomain(caller),
      }),
      filters: ['name', 'enabled', 'domain_id'],
      duplicate: duplicateEntry('user'),
      readable: (caller, row) => row?.id === caller.userId,
      admit({ password, ...user }) {
        if (typeof password === 'string') {
          store.passwords.set(user.id, password);
          for (const [id, token] of store.tokens) if (token.userId === user.id) store.tokens.delete(id);
        }
        return user;
      },
    },
    group: {
      table: store.groups,
      attributes: z.looseObject({ name: name(64), description, domain_id: z.string() }),
      required: ['name'],
      defaults: (_, caller) => ({ description: '', domain_id: homeDomain(caller) }),
      filters: ['name', 'domain_id'],
      strictFilters: true,
      duplicate: duplicateEntry('group'),
    },
    role: {
      table: store.roles,
      attributes: z.looseObject({
        name: name(255),
        description: text.nullable(),
        options,
        domain_id: reference,
      }),
      required: ['name'],
      defaults: () => ({ description: null, domain_id: null, options: {} }),
      filters: ['name', 'domain_id'],
      strictFilters: true,
      duplicate: duplicateEntry('role'),
    },
    region: {
      table: store.regions,
      attributes: z.looseObject({ id: text, description, parent_region_id: reference }),
      required: [],
      defaults: () => ({ description: '', parent_region_id: null }),
      filters: ['parent_region_id'],
      readable: () => true,
      beforeDelete({ id }) {
        const family = (parent: string): Entity[] =>
          store.regions
            .all()
            .flatMap((row) => (row.parent_region_id === parent ? [row, ...family(row.id)] : []));
        const ids = [id, ...family(id).map((row) => row.id)];
        if (store.endpoints.all().some((row) => ids.includes(String(row.region_id))))
          fail(
            403,
            `Unable to delete region ${id} because it or its child regions have associated endpoints.`,
          );
        store.regions.delete(...family(id));
      },
    },
    service: {
      table: store.services,
      attributes: z.looseObject({ name: name(255), type: name(255), enabled }),
      required: ['type'],
      defaults: () => ({ name: '', enabled: true }),
      filters: ['name', 'type'],
      beforeDelete: ({ id }) =>
        store.endpoints.delete(...store.endpoints.all().filter((row) => row.service_id === id)),
    },
    endpoint: {
      table: store.endpoints,
      attributes: z.looseObject({
        service_id: z.string(),
        interface: z.enum(['admin', 'internal', 'public']),
        url: z.string().regex(/^[a-zA-Z][a-zA-Z0-9+.-]*:.+/),
        region_id: reference,
        region: reference,
        enabled,
      }),
      required: ['service_id', 'interface', 'url'],
      defaults: (input) => ({ enabled: true, region_id: input.region ?? null }),
      filters: ['interface', 'service_id', 'region_id'],
      admit(row) {
        if (!store.services.find(String(row.service_id)))
          fail(400, 'Expecting to find endpoint service_id in service table.');
        if (typeof row.region_id === 'string' && !store.regions.find(row.region_id)) {
          fail(400, 'Expecting to find endpoint region_id in region table.');
        }
        return { ...row, region: row.region_id };
      },
    },
  };
}

/** Deletes a row and whatever refers to it. */
function remove(store: Store, table: Table<Entity>, row: Entity) {
  const { grants, memberships, credentials, accessRules } = store;
  const names = (...ids: string[]) => ids.includes(row.id);
  table.delete(row);
  grants.delete(...grants.all().filter((grant) => names(grant.actorId, grant.scopeId, grant.roleId)));
  memberships.delete(...memberships.all().filter((member) => names(member.userId, member.groupId)));
  for (const owned of [store.limits, store.blobs])
    owned.delete(...owned.all().filter((each) => names(String(each.user_id), String(each.project_id))));
  accessRules.delete(...accessRules.all().filter((rule) => names(rule.userId)));
  credentials.delete(
    ...credentials.all().filter((credential) => names(credential.user_id, credential.project_id)),
  );
}

export const withLink = (call: Call, collection: string, row: { id: string }) => ({
  ...row,
  links: { self: `${call.base}/v3/${collection}/${row.id}` },
});

function kindRoutes(store: Store, singular: string, kind: Kind): Routes {
  const { table } = kind;
  const plural = `${singular}s`;
  const changes = kind.attributes.partial();
  const creation = changes.extend(pick(kind.attributes.shape, kind.required));
  const reply = (call: Call, row: Entity) => ({ [singular]: withLink(call, plural, row) });

  function admit(row: Entity) {
    if (row.domain_id) store.domains.get(row.domain_id);
    const taken = named(table, row.name).some(
      (other) => other.id !== row.id && other.domain_id === row.domain_id,
    );
    if (taken && kind.duplicate) fail(409, `Conflict occurred attempting to store ${kind.duplicate(row)}`);
    return kind.admit?.(row) ?? row;
  }

  function mutable(call: Call, action: string, id: string) {
    authorize(call, `${action}_${singular}`);
    const row = table.get(id);
    if (isRecord(row.options) && row.options.immutable) {
      fail(
        403,
        `Unable to ${action} immutable ${singular} resource: \`${id}. Set resource option "immutable" to false first.`,
      );
    }
    return row;
  }

  return {
    [`GET /v3/${plural}`]: (call) => {
      authorize(call, `list_${plural}`, kind.readable?.(call.caller));
      const stray = [...call.query.keys()].find((key) => !kind.filters.includes(key));
      if (stray && kind.strictFilters)
        fail(400, `Additional properties are not allowed ('${stray}' was unexpected)`);
      const [matches, tagged] = [equalityMatcher(call.query, kind.filters), tagMatcher(call.query)];
      const globalOnly = table === store.roles && !call.query.has('domain_id');
      const rows = table
        .all()
        .filter((row) => matches(row) && tagged(row.tags) && !(globalOnly && row.domain_id));
      return ok(
        listBody(
          call,
          plural,
          rows.map((row) => withLink(call, plural, row)),
        ),
      );
    },
    [`POST /v3/${plural}`]: (call) => {
      authorize(call, `create_${singular}`);
      const given = unwrap(call.body, singular, creation);
      const input = omit(
        given,
        ['domain_id', 'parent_id'].filter((key) => given[key] === null),
      );
      const id = table === store.regions && typeof input.id === 'string' ? input.id : newHexId();
      if (table.find(id)) fail(409, `Conflict occurred attempting to store region - Duplicate ID, ${id}.`);
      return created(reply(call, table.save(admit({ ...kind.defaults(input, call.caller), ...input, id }))));
    },
    [`GET /v3/${plural}/*`]: (call, id) => {
      authorize(call, `get_${singular}`, kind.readable?.(call.caller, { id }));
      return ok(reply(call, table.get(id)));
    },
    [`PATCH /v3/${plural}/*`]: (call, id) => {
      const row = mutable(call, 'update', id);
      const input = unwrap(call.body, singular, changes);
      if (Object.keys(input).length === 0)
        fail(400, `Invalid input for field/attribute ${singular}. Value: {}. {} should be non-empty`);
      if ('domain_id' in input && input.domain_id !== row.domain_id) fail(400, 'Cannot change Domain ID');
      return ok(reply(call, table.save(Object.assign(row, admit({ ...row, ...input, id })))));
    },
    [`DELETE /v3/${plural}/*`]: (call, id) => {
      const row = mutable(call, 'delete', id);
      kind.beforeDelete?.(row);
      remove(store, table, row);
      return noContent;
    },
  };
}

function projectTagRoutes({ projects }: Store): Routes {
  const retag = (call: Call, id: string, change: (old: string[]) => unknown) => {
    authorize(call, 'update_project_tags');
    const project = projects.get(id);
    project.tags = unwrap({ tags: change(project.tags ?? []) }, 'tags', tags);
    return { tags: project.tags };
  };
  return {
    'GET /v3/projects/*/tags': (call, id) => {
      authorize(call, 'list_project_tags', id === call.caller.projectId);
      return ok({ tags: projects.get(id).tags });
    },
    'PUT /v3/projects/*/tags': (call, id) => ok(retag(call, id, () => unwrap(call.body, 'tags', tags))),
    'PUT /v3/projects/*/tags/*': (call, id, added) =>
      created(retag(call, id, (old) => [...new Set([...old, added])])),
    'DELETE /v3/projects/*/tags': (call, id) => {
      retag(call, id, () => []);
      return noContent;
    },
    'DELETE /v3/projects/*/tags/*': (call, id, gone) => {
      retag(call, id, (old) =>
        old.includes(gone)
          ? old.filter((other) => other !== gone)
          : fail(404, `Could not find project tag: ${gone}.`),
      );
      return noContent;
    },
  };
}

export const entityRoutes = (store: Store): Routes =>
  Object.entries(kinds(store)).reduce(
    (routes, [singular, kind]) => ({ ...routes, ...kindRoutes(store, singular, kind) }),
    projectTagRoutes(store),
  );
