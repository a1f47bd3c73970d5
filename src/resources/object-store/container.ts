import { z } from 'zod';
import { immutable, listBy, rule, text } from '../../engine/schema.ts';
import { containers, type Container } from '../../openstack/services/containers.ts';
import { inLowerCase } from '../attributes.ts';
import type { Blocker } from '../definition.ts';
import { entriesOf } from '../fields.ts';
import { defineResource } from '../kind.ts';

const name = text(1, 256).regex(/^[^/]+$/);

// All of these travel in headers, so they are printable ASCII.
const word = (maxLength: number) => text(1, maxLength).regex(/^[!-+\--~]+$/);
const acl = z.array(word(256)).max(64).optional();
const item = z.object({
  key: rule(
    text(1, 128).regex(/^[a-z0-9][a-z0-9.-]*$/),
    "!(self in ['temp-url-key', 'temp-url-key-2', 'moorage-owner', 'moorage-object'])",
    'this key is for a secret or for the mark, and cannot be in a spec',
  ).describe('The key in lower case, without `x-container-meta-`.'),
  value: text(1, 256)
    .regex(/^[!-~]([ -~]*[!-~])?$/)
    .describe('The value, in ASCII.'),
});

/** As Swift stores them. */
function entriesIn(written: string[] | undefined): string[] | undefined {
  return written?.map((entry) => entry.replace(/^\.(?:r|ref|referr?er):(-?)(?:\*(?=.))?/, '.r:$1'));
}

function contentsOf({ name: id, object_count: count, versioning }: Container): Blocker[] {
  if (count === 0 && !versioning) return [];
  const objects = count === 1 ? 'its 1 object' : `its ${count} objects`;
  return [
    {
      id,
      label: `${count > 0 ? objects : 'the older versions of its objects'}, which Moorage never deletes`,
      command: `container delete --recursive -- '${id.replaceAll("'", String.raw`'\''`)}'`,
      isLasting: true,
    },
  ];
}

export const swiftContainer = defineResource({
  kind: 'SwiftContainer',
  group: 'openstack.moorage.dev',
  description: 'A Swift container. One that holds objects is never emptied: its deletion waits.',
  columns: [
    { name: 'Objects', jsonPath: '.status.resource.objectCount', type: 'integer', description: 'How many.' },
  ],
  collection: containers,

  spec: z.object({
    name: immutable(name)
      .optional()
      .describe("The name, which is also its ID, and cannot change. It defaults to the object's."),
    readACL: acl.describe(
      'Who else may read: `<project ID>:<user ID>` with `*` for any, `.r:*` for everybody, and `.rlistings` to let them list.',
    ),
    writeACL: acl.describe('Who else may write and delete objects, as `<project ID>:<user ID>`.'),
    metadata: listBy(['key'], item)
      .max(64)
      .optional()
      .describe('Keys and values. Swift reads some, such as `quota-bytes` and `web-index`.'),
    versioning: z
      .boolean()
      .optional()
      .describe('Whether what is overwritten or deleted is kept. Turning it off keeps the versions so far.'),
    storagePolicy: immutable(word(255))
      .optional()
      .describe("How its objects are stored, which Swift cannot change. The default is the cloud's."),
  }),
  attributes: {
    name: 'name',
    read: { from: 'readACL', value: (spec) => entriesIn(spec.readACL), unset: [], isOrdered: true },
    write: { from: 'writeACL', unset: [] },
    metadata: {
      from: 'metadata',
      value: ({ metadata = [] }) => Object.fromEntries(metadata.map(({ key, value }) => [key, value])),
    },
    versioning: { from: 'versioning', value: (spec) => spec.versioning || undefined, unset: false },
    storage_policy: { from: 'storagePolicy', canonical: inLowerCase },
  },

  importing: {
    id: name,
    filter: z.object({ name: name.optional().describe('Matches this name exactly.') }),
    wanted: (filter) => filter,
  },

  status: (seen) => ({
    name: seen.text('name', 'The name.'),
    readACL: seen.texts('read', 'Who else may read.'),
    writeACL: seen.texts('write', 'Who else may write.'),
    metadata: seen.list(
      (found) => entriesOf(found.metadata),
      'Its keys and values, sorted, without the keys of temporary URLs.',
      (each) => ({ key: each.text('key', 'The key.'), value: each.text('value', 'The value.') }),
    ),
    versioning: seen.flag('versioning', 'Whether older versions are kept.'),
    storagePolicy: seen.text('storage_policy', 'How its objects are stored.'),
    objectCount: seen.count('object_count', 'How many objects it holds.'),
    bytesUsed: seen.count('bytes_used', 'Their size.'),
  }),

  // Objects come and go between sweeps, so they are counted anew.
  deletion: {
    blockers: async (found, { api }) => contentsOf((await containers.get(api, found.id)) ?? found),
  },

  commands: {
    existing: {
      omits: (found) => [
        found.versions_location && 'archive of versions',
        found.sync_to && 'synchronization',
      ],
    },
    predict: () => ({ object_count: 0, bytes_used: 0 }),
    keptBy: async (found) => contentsOf({ ...found, versioning: false }),
  },
});
