// An API server in memory, as a `KubeClient`. It validates and converts nothing. real/api-server.test.ts holds it to the real one.
import { randomUUID } from 'node:crypto';
import { timestamp } from '../../../src/common/clock.ts';
import { ensure } from '../../../src/common/collections.ts';
import { isRecord, sameJson } from '../../../src/common/json.ts';
import { KubeError } from '../../../src/kube/client.ts';
import { allCrds } from '../../../src/operator/apis.ts';

const PATH = /^\/(?:api|apis\/([^/]+))\/[^/]+(?:\/namespaces\/([^/]+))?\/([^/]+)(?:\/([^/]+))?(\/status)?$/;

const schemas = new Map(
  allCrds().map(({ metadata, spec }) => [
    metadata.name,
    spec.versions.find(({ storage }) => storage).schema.openAPIV3Schema,
  ]),
);

/** As a trip through JSON would, in a third of the time. */
function copy(value) {
  if (typeof value !== 'object' || value === null) return value;
  if (Array.isArray(value)) return value.map((item) => copy(item) ?? null);
  const result = {};
  for (const key in value) if (value[key] !== undefined) result[key] = copy(value[key]);
  return result;
}

function refuse(status, message) {
  throw new KubeError(status, message);
}

function merged(target, patch) {
  if (!isRecord(patch)) return patch;
  const result = isRecord(target) ? { ...target } : {};
  for (const [key, value] of Object.entries(patch)) {
    if (value === null) delete result[key];
    else result[key] = merged(result[key], value);
  }
  return result;
}

/** Only what the operator sends: a `test` of any field, and an `add` at the top. */
function patched(object, operations) {
  return operations.reduce((result, { op, path, value }) => {
    const fields = path.split('/').slice(1);
    if (op === 'add' && fields.length === 1) return { ...result, [fields[0]]: value };
    const found = fields.reduce((node, field) => node?.[field], result);
    return op === 'test' && sameJson(found, value) ? result : refuse(422, 'the patch cannot be applied');
  }, object);
}

/** With the schema's defaults, and without nulls and the fields that it does not know. `before` already is so. */
function conformed(value, schema, before) {
  if (value === before) return value;
  if (Array.isArray(value) && schema.items) return value.map((item) => conformed(item, schema.items));
  if (!isRecord(value) || schema['x-kubernetes-preserve-unknown-fields']) return value;
  const { properties = {}, additionalProperties } = schema;
  const result = {};
  for (const key of Object.keys(additionalProperties ? value : properties)) {
    const field = value[key] ?? properties[key]?.default;
    if (field != null) result[key] = conformed(field, properties[key] ?? additionalProperties, before?.[key]);
  }
  return result;
}

function stored({ resource }, { stringData, metadata: given, ...fields }, before) {
  const isSet = ([, value]) => value != null && (typeof value !== 'object' || Object.keys(value).length > 0);
  const metadata = Object.fromEntries(Object.entries(given).filter(isSet));
  const schema = schemas.get(resource);
  if (schema) return { ...conformed(fields, schema, before), metadata };
  const encoded = Object.entries(stringData ?? {}).map(([key, text]) => [
    key,
    Buffer.from(text).toString('base64'),
  ]);
  return {
    ...fields,
    ...(stringData && { data: { ...fields.data, ...Object.fromEntries(encoded) } }),
    metadata,
  };
}

function shown(object, accept) {
  return copy(accept?.includes('PartialObjectMetadata') ? { metadata: object.metadata } : object);
}

export function createApiServer(clock) {
  const collections = new Map();
  /** The UIDs of all objects. */
  const living = new Set();
  let version = 1;

  function locate(path) {
    const [, group = '', namespace, plural, name, status] = PATH.exec(path);
    const resource = `${plural}.${group}`;
    const empty = () => ({
      resource,
      custom: group !== '',
      objects: new Map(),
      log: [],
      watchers: new Set(),
    });
    const covers = ({ metadata }) => !namespace || metadata.namespace === namespace;
    return { collection: ensure(collections, resource, empty), namespace, name, status, covers };
  }

  function commit(collection, type, object) {
    const { namespace, name, uid, ownerReferences } = object.metadata;
    const next = { ...object, metadata: { ...object.metadata, resourceVersion: String(++version) } };
    if (type === 'DELETED') collection.objects.delete(`${namespace}/${name}`);
    else collection.objects.set(`${namespace}/${name}`, next);
    collection.log.push({ type, object: next, version });
    for (const wake of collection.watchers) wake();
    living[type === 'DELETED' ? 'delete' : 'add'](uid);
    const isOrphan = type === 'ADDED' && ownerReferences?.some((owner) => !living.has(owner.uid));
    if (type === 'DELETED' || isOrphan) clock.after(50, collect);
    return next;
  }

  /** Deletes, in the background, what has outlived all its owners. What has one left loses the others. */
  function collect() {
    const all = [...collections.values()].flatMap((each) =>
      [...each.objects.values()].map((one) => [each, one]),
    );
    for (const [collection, object] of all) {
      const { ownerReferences: owners = [] } = object.metadata;
      const ownerReferences = owners.filter(({ uid }) => living.has(uid));
      if (ownerReferences.length === owners.length) continue;
      if (ownerReferences.length === 0) remove(collection, object);
      else commit(collection, 'MODIFIED', { ...object, metadata: { ...object.metadata, ownerReferences } });
    }
  }

  function create(collection, namespace, { status, ...body }) {
    const { name } = body.metadata;
    if (collection.objects.has(`${namespace}/${name}`)) refuse(409, `"${name}" already exists`);
    const own = { namespace, uid: randomUUID(), creationTimestamp: timestamp(clock.now()) };
    const metadata = { ...body.metadata, ...own, generation: collection.custom ? 1 : undefined };
    return commit(
      collection,
      'ADDED',
      stored(collection, { ...body, ...(!collection.custom && { status }), metadata }),
    );
  }

  function update(collection, before, asked, ofStatus) {
    const { name, resourceVersion, deletionTimestamp, finalizers: had = [] } = before.metadata;
    if (asked.metadata.resourceVersion !== resourceVersion) refuse(409, `"${name}" has been modified`);
    const after = stored(
      collection,
      ofStatus ? { ...before, status: asked.status } : { ...asked, status: before.status },
      before,
    );
    const { finalizers = [] } = after.metadata;
    if (deletionTimestamp && finalizers.some((finalizer) => !had.includes(finalizer))) {
      refuse(422, 'no new finalizers can be added if the object is being deleted');
    }
    if (sameJson(after, before)) return before;
    if (deletionTimestamp && finalizers.length === 0) {
      commit(collection, 'DELETED', before);
      return after;
    }
    if (collection.custom && !sameJson(after.spec, before.spec)) after.metadata.generation++;
    return commit(collection, 'MODIFIED', after);
  }

  function remove(collection, object) {
    const { finalizers, deletionTimestamp, generation } = object.metadata;
    if (!finalizers) return commit(collection, 'DELETED', object);
    if (deletionTimestamp) return object;
    const marked = { deletionTimestamp: timestamp(clock.now()), generation: generation && generation + 1 };
    return commit(collection, 'MODIFIED', { ...object, metadata: { ...object.metadata, ...marked } });
  }

  function answer({ method, path, body, contentType }, { collection, namespace, name, status }) {
    if (method === 'POST') return create(collection, namespace, copy(body));
    const object = collection.objects.get(`${namespace}/${name}`) ?? refuse(404, `"${name}" not found`);
    if (method === 'GET') return object;
    if (method === 'DELETE') {
      const { uid = object.metadata.uid } = body?.preconditions ?? {};
      return uid === object.metadata.uid ? remove(collection, object) : refuse(409, 'Precondition failed');
    }
    const apply = { 'application/merge-patch+json': merged, 'application/json-patch+json': patched }[
      contentType
    ];
    if (!apply) refuse(415, `${method} ${path} as ${contentType} is not served`);
    return update(collection, object, apply(object, copy(body)), status);
  }

  return {
    /**
     * The two halves of a DELETE. The server first decides whether the object goes at once, and if so then deletes
     * it whatever has been written since. This makes the decision, and returns the second half.
     */
    beginDeletion(path) {
      const { collection, namespace, name } = locate(path);
      const current = () => collection.objects.get(`${namespace}/${name}`);
      const decided = current();
      if (decided?.metadata.finalizers) remove(collection, decided);
      return () => {
        if (decided && !decided.metadata.finalizers && current()) commit(collection, 'DELETED', current());
      };
    },

    /** Each collection's `plural.group`, with its objects. */
    contents: () => [...collections].map(([resource, { objects }]) => [resource, [...objects.values()]]),

    async request(request) {
      const place = locate(request.path);
      if (request.method !== 'GET' || place.name) return shown(answer(request, place), request.accept);
      const items = [...place.collection.objects.values()].filter(place.covers);
      items.sort((a, b) => (a.metadata.name < b.metadata.name ? -1 : 1));
      return {
        items: items.map((item) => shown(item, request.accept)),
        metadata: { resourceVersion: String(version) },
      };
    },

    async *stream({ path, query, accept, signal }) {
      const { collection, covers } = locate(path);
      const { log, watchers } = collection;
      let next = log.findLastIndex((event) => event.version <= Number(query.resourceVersion)) + 1;
      for (; !signal?.aborted; next++) {
        if (next === log.length)
          await new Promise((wake) =>
            watchers.add(function once() {
              watchers.delete(once);
              wake();
            }),
          );
        const { type, object } = log[next];
        if (covers(object)) yield { type, object: shown(object, accept) };
      }
    },

    async close() {},
  };
}
