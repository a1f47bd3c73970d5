import { z } from 'zod';
import {
  created,
  fail,
  isTrue,
  noContent,
  ok,
  owns,
  type Call,
  type Caller,
  type Routes,
} from '../core/http.ts';
import { isRecord, parse, text, uuid } from '../core/input.ts';
import { pageLimit, paginate, sameValue, sorted } from '../core/listing.ts';
import {
  blankImage,
  change,
  isVisible,
  membership,
  notAuthorized,
  ownImage,
  visibleImage,
  type Image,
  type Store,
} from './store.ts';

const attributes = {
  name: text.nullable(),
  owner: text,
  visibility: z.enum(['community', 'public', 'private', 'shared']),
  protected: z.boolean(),
  os_hidden: z.boolean(),
  disk_format: z
    .enum(['ami', 'ari', 'aki', 'vhd', 'vhdx', 'vmdk', 'raw', 'qcow2', 'vdi', 'iso', 'ploop'])
    .nullable(),
  container_format: z.enum(['ami', 'ari', 'aki', 'bare', 'ovf', 'ova', 'docker', 'compressed']).nullable(),
  min_disk: z.int().min(0),
  min_ram: z.int().min(0),
  tags: z.array(text).transform((tags) => [...new Set(tags)]),
};
const schema = z.object(attributes).partial();
const readOnly = [
  'created_at',
  'updated_at',
  'status',
  'checksum',
  'size',
  'virtual_size',
  'direct_url',
  'self',
  'file',
  'schema',
  'id',
  'os_hash_algo',
  'os_hash_value',
  'stores',
];

const patchType = 'application/openstack-images-v2.1-json-patch';
const patchSchema = z.array(
  z.object({
    op: z.enum(['add', 'replace', 'remove']),
    path: z.string().regex(/^\/[^/]+$/),
    value: z.unknown().optional(),
  }),
);

function refuseReadOnly(key: string) {
  if (readOnly.includes(key)) fail(403, `Attribute '${key}' is read-only.`);
  if (key.startsWith('os_glance')) fail(403, `Attribute '${key}' is reserved.`);
}

function checked(given: Record<string, unknown>, caller: Caller): Partial<Image> {
  for (const [key, value] of Object.entries(given)) {
    refuseReadOnly(key);
    if (!(key in attributes)) parse(z.object({ [key]: z.string() }), { [parse(text, key)]: value });
  }
  const input = { ...given, ...parse(schema, given) };
  if (input.visibility === 'public' && !caller.admin) notAuthorized('publicize_image');
  if (input.owner && !owns(caller, input.owner))
    fail(403, `You are not permitted to create images owned by '${input.owner}'.`);
  return input;
}

function patch(store: Store, call: Call, id: string) {
  const type = call.headers['content-type'];
  if (type !== patchType) fail(415, `The request media type ${type} is not supported by this server.`);
  const steps = parse(patchSchema, call.body);
  const image = ownImage(store, call.caller, id, 'modify_image');
  const draft = { ...image };
  for (const { op, path, value } of steps) {
    const key = path.slice(1).replaceAll('~1', '/').replaceAll('~0', '~');
    refuseReadOnly(key);
    if (op !== 'add' && !(key in draft)) fail(409, `Property ${key} does not exist.`);
    if (op === 'remove' && key in attributes) fail(403, `Property ${key} may not be removed.`);
    if (/^(disk|container)_format$/.test(key) && image.status !== 'queued')
      fail(403, `Attribute ${key} can be only replaced for a queued image.`);
    if (op === 'remove') delete draft[key];
    else Object.assign(draft, checked({ [key]: value }, call.caller));
  }
  for (const key of Object.keys(image)) if (!(key in draft)) delete image[key];
  return change(store, image, draft);
}

/** Glance's `eq:a` and `in:a,b`, where a value with a comma is quoted. */
function alternatives(key: string, filter: string) {
  const operator = filter.includes(':') ? filter.split(':')[0] : undefined;
  if (!['id', 'name', 'status', 'disk_format', 'container_format'].includes(key) || operator === undefined)
    return [filter];
  if (operator === 'eq') return [filter.slice(3)];
  if (operator !== 'in') fail(400, `Unable to filter by unknown operator '${operator}'.`);
  return Array.from(filter.slice(3).matchAll(/"([^"]*)"|[^,]+/g), ([whole, quoted]) => quoted ?? whole);
}

function list(store: Store, call: Call) {
  const { query, caller } = call;
  const visibility = query.get('visibility');
  const memberStatus = query.get('member_status') ?? 'accepted';
  const isListed = (image: Image) => {
    if (image.os_hidden !== isTrue(query.get('os_hidden')) || !isVisible(store, caller, image)) return false;
    if (visibility && visibility !== 'all' && image.visibility !== visibility) return false;
    if (image.owner === caller.projectId) return true;
    if (image.visibility === 'community') return visibility !== null;
    return (
      caller.admin ||
      image.visibility === 'public' ||
      ['all', membership(store, image, caller.projectId)?.status].includes(memberStatus)
    );
  };
  const notFilters = [
    'limit',
    'marker',
    'sort',
    'sort_key',
    'sort_dir',
    'visibility',
    'member_status',
    'os_hidden',
  ];
  const tests = [...query]
    .filter(([key]) => !notFilters.includes(key))
    .map(([key, filter]): ((image: Image) => boolean) => {
      if (key === 'size_min') return ({ size }) => size !== null && size >= Number(filter);
      if (key === 'size_max') return ({ size }) => size !== null && size <= Number(filter);
      const values = alternatives(key, filter);
      return (image) => values.some((value) => sameValue(image[key === 'tag' ? 'tags' : key], value));
    });
  const rows = store.images
    .all()
    .reverse()
    .filter((image) => isListed(image) && tests.every((test) => test(image)));
  const { items, next } = paginate(
    call,
    sorted(rows, query, 'desc'),
    pageLimit(call, store.profile.pageSize ?? 1000, 25),
  );
  return ok({ images: items.map(imageView), first: '/v2/images', schema: '/v2/schemas/images', next });
}

export const imageView = (image: Image) => ({
  ...image,
  self: `/v2/images/${image.id}`,
  file: `/v2/images/${image.id}/file`,
  schema: '/v2/schemas/image',
});

export const imageRoutes = (store: Store): Routes => ({
  'GET /v2/images': (call) => list(store, call),
  'POST /v2/images': ({ body, caller }) => {
    const { id, ...given } = isRecord(body) ? body : fail(400, 'Body expected in request.');
    const image = {
      ...blankImage(store, caller.projectId),
      ...checked(given, caller),
      ...(id !== undefined && { id: parse(uuid, id) }),
    };
    if (store.images.find(image.id)) fail(409, `Image with identifier ${image.id} already exists!`);
    return {
      ...created(imageView(store.images.save(image))),
      headers: { 'openstack-image-import-methods': 'glance-direct,web-download' },
    };
  },
  'GET /v2/images/*': ({ caller }, id) => ok(imageView(visibleImage(store, caller, id))),
  'PATCH /v2/images/*': (call, id) => ok(imageView(patch(store, call, id))),
  'DELETE /v2/images/*': ({ caller }, id) => {
    const image = ownImage(store, caller, id, 'delete_image');
    if (image.protected) fail(403, `Image ${id} is protected and cannot be deleted.`);
    store.members.delete(...store.members.by('image', id));
    store.images.delete(image);
    return noContent;
  },
  'PUT /v2/images/*/tags/*': ({ caller }, id, tag) => {
    const image = ownImage(store, caller, id, 'modify_image');
    change(store, image, checked({ tags: [...image.tags, tag] }, caller));
    return noContent;
  },
  'DELETE /v2/images/*/tags/*': ({ caller }, id, tag) => {
    const image = ownImage(store, caller, id, 'modify_image');
    if (!image.tags.includes(tag)) fail(404, `Tag ${tag} not found.`);
    change(store, image, { tags: image.tags.filter((other) => other !== tag) });
    return noContent;
  },
});
