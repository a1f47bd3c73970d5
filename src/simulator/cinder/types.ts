import { z } from 'zod';
import { accepted, fail, isTrue, ok, type Call, type Routes } from '../core/http.ts';
import { flag, parse, pick, text, unwrap } from '../core/input.ts';
import { linkedPage, sorted } from '../core/listing.ts';
import { metadataRoutes, metadataSchema } from '../core/metadata.ts';
import { newId } from '../core/table.ts';
import { requireAdmin } from '../core/wsgi.ts';
import { defaultType, mayUse, type Store, type VolumeType } from './store.ts';

const creation = z.strictObject({
  name: text.regex(/\S/),
  description: text.nullable().default(null),
  extra_specs: metadataSchema.default({}),
  'os-volume-type-access:is_public': flag.default(true),
});
const changes = z
  .strictObject({ name: text.nullable(), description: text.nullable(), is_public: flag })
  .partial();
const project = z.strictObject({ project: z.string() });
const accessSchema = z.strictObject({ addProjectAccess: project, removeProjectAccess: project }).partial();

const userVisibleSpecs = ['multiattach', 'RESKEY:availability_zones', 'replication_enabled'];

export const typeView = ({ id, name, description, is_public, extra_specs }: VolumeType, admin = true) => ({
  id,
  name,
  description,
  is_public,
  'os-volume-type-access:is_public': is_public,
  extra_specs: admin ? extra_specs : metadataSchema.parse(pick(extra_specs, userVisibleSpecs)),
  ...(admin && { qos_specs_id: null }),
});

export function typeRoutes({ types, volumes, profile }: Store): Routes {
  const { id: defaultId } = types.save({
    id: newId(),
    name: defaultType,
    description: 'Default Volume Type',
    is_public: true,
    extra_specs: {},
    projects: new Set(),
  });

  const find = ({ caller }: Call, id: string) =>
    types.get(id === 'default' ? defaultId : id, (type) => mayUse(caller, type));
  const reply = (call: Call, type: VolumeType) => ok({ volume_type: typeView(type, call.caller.admin) });
  function save(type: VolumeType) {
    if (types.by('name', type.name.toLowerCase()).some(({ id }) => id !== type.id))
      fail(409, `Volume Type ${type.name} already exists.`);
    return types.save(type);
  }

  return {
    'GET /v3/types': (call) => {
      const { admin, projectId } = call.caller;
      const wanted = (admin && call.query.get('is_public')) || 'true';
      const isListed = (type: VolumeType) =>
        /^none$/i.test(wanted) || type.is_public === isTrue(wanted) || type.projects.has(projectId);
      const rows = sorted(types.all().reverse().filter(isListed), call.query, 'desc');
      const { volume_types_links, ...page } = linkedPage(
        call,
        'volume_types',
        rows,
        (type) => typeView(type, admin),
        profile.pageSize,
      );
      return ok({ ...page, volume_type_links: volume_types_links });
    },
    'GET /v3/types/*': (call, id) => reply(call, find(call, id)),
    'POST /v3/types': (call) => {
      const { 'os-volume-type-access:is_public': is_public, ...input } = unwrap(
        call.body,
        'volume_type',
        creation,
      );
      requireAdmin(call, 'volume_extension:type_create');
      return reply(call, save({ id: newId(), ...input, is_public, projects: new Set() }));
    },
    'PUT /v3/types/*': (call, id) => {
      const { name, description, is_public } = unwrap(call.body, 'volume_type', changes);
      requireAdmin(call, 'volume_extension:type_update');
      if ((name ?? description ?? is_public) == null)
        fail(400, 'Specify volume type name, description, is_public or a combination thereof.');
      if (name?.trim() === '') fail(400, 'Volume type name can not be empty.');
      const type = find(call, id);
      return reply(
        call,
        save({
          ...type,
          name: name ?? type.name,
          description: description ?? type.description,
          is_public: is_public ?? type.is_public,
        }),
      );
    },
    'DELETE /v3/types/*': (call, id) => {
      requireAdmin(call, 'volume_extension:type_delete');
      const type = find(call, id);
      if (type.id === defaultId)
        fail(400, `The volume type ${id} is a default volume type and cannot be deleted.`);
      if (volumes.count('type', id) > 0) fail(400, 'Target volume type is still in use.');
      types.delete(type);
      return accepted();
    },
    'GET /v3/types/*/os-volume-type-access': (call, id) => {
      requireAdmin(call, 'volume_extension:volume_type_access:get_all_for_type');
      const { is_public, projects } = find(call, id);
      if (is_public) fail(404, 'Access list not available for public volume types.');
      return ok({
        volume_type_access: Array.from(projects, (project_id) => ({ volume_type_id: id, project_id })),
      });
    },
    'POST /v3/types/*/action': (call, id) => {
      requireAdmin(call, 'volume_extension:volume_type_access:addProjectAccess');
      const { addProjectAccess, removeProjectAccess } = parse(accessSchema, call.body);
      const { is_public, projects } = find(call, id);
      if (is_public)
        fail(400, 'Invalid volume type: Type access modification is not applicable to public volume type.');
      if (addProjectAccess) projects.add(addProjectAccess.project);
      if (removeProjectAccess) projects.delete(removeProjectAccess.project);
      return accepted();
    },
    ...metadataRoutes({
      path: '/v3/types/*/extra_specs',
      key: 'extra_specs',
      read: (call, id) => typeView(find(call, id), call.caller.admin).extra_specs,
      write(call, id, specs) {
        requireAdmin(call, 'volume_extension:types_extra_specs:create');
        if (volumes.count('type', id) > 0) fail(400, 'Volume Type is currently in use.');
        find(call, id).extra_specs = specs;
      },
      missing: (id, key) => `Volume Type ${id} has no extra specs with key ${key}.`,
      deleted: accepted(),
    }),
  };
}
