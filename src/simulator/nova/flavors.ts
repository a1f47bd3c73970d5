import { z } from 'zod';
import { accepted, fail, isTrue, ok, type Call, type Caller, type Routes } from '../core/http.ts';
import {
  flag,
  integer,
  newerThan,
  omit,
  parse,
  refuseUnknown,
  text,
  textUpTo,
  unwrap,
} from '../core/input.ts';
import { linkedPage, sorted } from '../core/listing.ts';
import { metadataRoutes } from '../core/metadata.ts';
import { newId } from '../core/table.ts';
import { requireAdmin, requireVersion, selfLinks } from '../core/wsgi.ts';
import type { Flavor, Store } from './store.ts';

export const resourceName = text.regex(
  /^\S(.*\S)?$/su,
  "An invalid 'name' value was provided. The name must be: printable characters. Can not start or end with whitespace.",
);

const description = textUpTo(65_535).nullable();
const creation = z.strictObject({
  id: z
    .string()
    .regex(/^(?! )[a-zA-Z0-9. _-]{1,255}(?<! )$/)
    .nullish(),
  name: resourceName,
  description: description.optional(),
  ram: integer(1),
  vcpus: integer(1),
  disk: integer(0),
  swap: integer(0).default(0),
  rxtx_factor: z.coerce.number().positive().default(1),
  'OS-FLV-EXT-DATA:ephemeral': integer(0).default(0),
  'os-flavor-access:is_public': flag.default(true),
});
const tenant = z.strictObject({ tenant: z.string() });
const accessSchema = z.strictObject({ addTenantAccess: tenant, removeTenantAccess: tenant }).partial();
export const metadataKey = z.string().regex(/^[a-zA-Z0-9-_:. ]{1,255}$/);
const specsSchema = z.record(metadataKey, z.union([text, z.number().transform(String)]));

/** Name, MiB, virtual CPUs and GiB. */
const seeded = [
  ['m1.tiny', 512, 1, 1],
  ['m1.small', 2048, 1, 20],
  ['m1.medium', 4096, 2, 40],
  ['m1.large', 8192, 4, 80],
  ['m1.xlarge', 16384, 8, 160],
] as const;

export const mayUse = (caller: Caller, flavor: Flavor) =>
  flavor.isPublic || caller.admin || flavor.projects.has(caller.projectId);

export function flavorView(flavor: Flavor, { version, base }: Pick<Call, 'version' | 'base'>) {
  return {
    id: flavor.id,
    ...omit(flavor, [
      'ephemeral',
      'isPublic',
      'projects',
      ...newerThan(version, { description: 55, extra_specs: 61 }),
    ]),
    swap: flavor.swap || (version < 75 ? '' : 0),
    'OS-FLV-EXT-DATA:ephemeral': flavor.ephemeral,
    'OS-FLV-DISABLED:disabled': false,
    'os-flavor-access:is_public': flavor.isPublic,
    links: selfLinks(base, 'v2.1', `flavors/${flavor.id}`),
  };
}

export function flavorRoutes({ flavors, profile }: Store): Routes {
  function create(input: z.infer<typeof creation>) {
    const {
      'OS-FLV-EXT-DATA:ephemeral': ephemeral,
      'os-flavor-access:is_public': isPublic,
      ...plain
    } = input;
    const id = input.id ?? newId();
    if (flavors.all().some(({ name }) => name.toLowerCase() === input.name.toLowerCase()))
      fail(409, `Flavor with name ${input.name} already exists.`);
    if (flavors.find(id)) fail(409, `Flavor with ID ${id} already exists.`);
    return flavors.save({
      ...plain,
      id,
      description: input.description ?? null,
      ephemeral,
      isPublic,
      extra_specs: {},
      projects: new Set(),
    });
  }
  for (const [index, [name, ram, vcpus, disk]] of seeded.entries())
    create(creation.parse({ id: String(index + 1), name, ram, vcpus, disk }));

  const find = ({ caller }: Call, id: string) => flavors.get(id, (flavor) => mayUse(caller, flavor));
  const access = ({ id, projects }: Flavor) =>
    ok({ flavor_access: Array.from(projects, (tenant_id) => ({ flavor_id: id, tenant_id })) });

  const list = (hidden: string[]) => (call: Call) => {
    const { query, caller } = call;
    const wanted = (caller.admin && query.get('is_public')) || 'true';
    const rows = flavors
      .all()
      .filter(
        (flavor) =>
          /^none$/i.test(wanted) ||
          flavor.isPublic === isTrue(wanted) ||
          flavor.projects.has(caller.projectId),
      )
      .filter(({ ram, disk }) => ram >= Number(query.get('minRam')) && disk >= Number(query.get('minDisk')))
      .sort((a, b) => (a.id < b.id ? -1 : 1));
    return ok(
      linkedPage(
        call,
        'flavors',
        sorted(rows, query),
        (flavor) => omit(flavorView(flavor, call), hidden),
        profile.pageSize,
      ),
    );
  };

  return {
    'GET /v2.1/flavors': list([
      'ram',
      'vcpus',
      'disk',
      'swap',
      'rxtx_factor',
      'extra_specs',
      'OS-FLV-EXT-DATA:ephemeral',
      'OS-FLV-DISABLED:disabled',
      'os-flavor-access:is_public',
    ]),
    'GET /v2.1/flavors/detail': list([]),
    'GET /v2.1/flavors/*': (call, id) => ok({ flavor: flavorView(find(call, id), call) }),
    'POST /v2.1/flavors': (call) => {
      const input = unwrap(call.body, 'flavor', creation);
      refuseUnknown(input, newerThan(call.version, { description: 55 }), 'flavor');
      requireAdmin(call, 'os_compute_api:os-flavor-manage:create');
      return ok({ flavor: flavorView(create(input), call) });
    },
    'PUT /v2.1/flavors/*': (call, id) => {
      requireVersion(call, 55);
      requireAdmin(call, 'os_compute_api:os-flavor-manage:update');
      return ok({
        flavor: flavorView(
          Object.assign(find(call, id), unwrap(call.body, 'flavor', z.strictObject({ description }))),
          call,
        ),
      });
    },
    'DELETE /v2.1/flavors/*': (call, id) => {
      requireAdmin(call, 'os_compute_api:os-flavor-manage:delete');
      flavors.delete(find(call, id));
      return accepted();
    },
    'GET /v2.1/flavors/*/os-flavor-access': (call, id) => {
      requireAdmin(call, 'os_compute_api:os-flavor-access');
      const flavor = find(call, id);
      return flavor.isPublic ? fail(404, 'Access list not available for public flavors.') : access(flavor);
    },
    'POST /v2.1/flavors/*/action': (call, id) => {
      requireAdmin(call, 'os_compute_api:os-flavor-access:add_tenant_access');
      const { addTenantAccess, removeTenantAccess } = parse(accessSchema, call.body);
      const flavor = find(call, id);
      if (addTenantAccess) flavor.projects.add(addTenantAccess.tenant);
      if (removeTenantAccess) flavor.projects.delete(removeTenantAccess.tenant);
      return access(flavor);
    },
    ...metadataRoutes({
      path: '/v2.1/flavors/*/os-extra_specs',
      key: 'extra_specs',
      schema: specsSchema,
      read: (call, id) => find(call, id).extra_specs,
      write(call, id, specs) {
        requireAdmin(call, 'os_compute_api:os-flavor-extra-specs:create');
        find(call, id).extra_specs = specs;
      },
      missing: (id, key) => `Flavor ${id} has no extra specs with key ${key}.`,
      deleted: ok(undefined),
    }),
  };
}
