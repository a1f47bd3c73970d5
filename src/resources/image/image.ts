import { z } from 'zod';
import { invalidSpec, resourceFailed } from '../../causes/index.ts';
import { refuse } from '../../engine/outcome.ts';
import { editOnly, immutable, int32 } from '../../engine/schema.ts';
import { images, isFilling } from '../../openstack/services/images.ts';
import { mismatch } from '../attributes.ts';
import { filterName, name, tagList, tags } from '../fields.ts';
import { defineResource } from '../kind.ts';
import { content, sourceDigest } from './content.ts';
import { fill, stopFilling } from './fill.ts';
import { glanceProperties, properties } from './properties.ts';

const visibility = z.enum(['public', 'private', 'shared', 'community']).optional();

const spec = z.object({
  name,
  tags,
  visibility: visibility.describe('Who can use it. Only an admin can make it public.'),
  protected: z.boolean().optional().describe('Whether Glance refuses to delete it.'),
  properties: editOnly(properties)
    .optional()
    .describe(
      'What Nova should know about it, for new servers. One that an edit removes stays on the image.',
    ),
  content: immutable(content).optional().describe('The data. A managed image must have it.'),
});

type Spec = z.output<typeof spec>;

function contentOf({ content: given }: Spec) {
  return given ?? refuse(invalidSpec('Creation requested, but spec.resource.content is not set'));
}

export const image = defineResource({
  kind: 'Image',
  description: 'A Glance image, with its data.',
  collection: images,

  spec,
  specRules: [
    [
      '!has(self.__import__) ? has(self.resource.content) : true',
      'resource content must be specified when not importing',
    ],
  ],
  attributes: {
    name: 'name',
    tags: { from: 'tags', unset: [] },
    visibility: 'visibility',
    protected: { from: 'protected', unset: false },
  },

  importing: {
    filter: z.object({
      name: filterName,
      visibility: visibility.describe(
        "Matches this visibility. Only `community` finds others' community images.",
      ),
      tags: tagList().describe('Matches an image that has all of these tags.'),
    }),
    wanted: (filter) => filter,
  },

  status: (seen) => ({
    name: seen.text('name', 'The name, which need not be unique.'),
    status: seen.text('status', 'Such as queued, saving, importing, active or deactivated.'),
    visibility: seen.text('visibility', 'Who can use it.'),
    protected: seen.flag('protected', 'Whether Glance refuses to delete it.'),
    tags: seen.set('tags', 'The tags, sorted.'),
    sizeB: seen.count('size', 'The size of the data, in bytes.'),
    virtualSizeB: seen.count('virtual_size', 'The size of the disk that the data stands for, in bytes.'),
    hash: seen.object(
      (found) => (found.os_hash_value ? found : undefined),
      'The hash of the data as Glance stores it.',
      (hash) => ({
        algorithm: hash.text('os_hash_algo', 'The hash function, which the cloud chooses.'),
        value: hash.text('os_hash_value', 'The hash, in hexadecimal.'),
      }),
    ),
  }),

  state: {
    available: (found) => found.status === 'active',
    failure(found) {
      if (found.status === 'killed')
        return resourceFailed('a glance error occurred while saving image content');
      return images.isDeleting?.(found) ? resourceFailed('image status is deleting') : undefined;
    },
    // When Glance has the data it saves the image as it first read it, which would undo a change.
    busy: isFilling,
    touches: (found, env) => Promise.resolve(found ?? stopFilling(env)),
  },
  creation: {
    request: (asked) => ({
      ...glanceProperties(asked.properties),
      moorage_source: sourceDigest(contentOf(asked).download),
      container_format: contentOf(asked).containerFormat,
      disk_format: contentOf(asked).diskFormat,
    }),
    // Its formats are not compared, because Glance may convert what it imports. An image that ORC made names no source.
    compare: (asked, found) => [
      ...mismatch('content', {
        field: 'moorage_source',
        desired: sourceDigest(contentOf(asked).download),
        actual: found.moorage_source,
      }),
      ...Object.entries(glanceProperties(asked.properties)).flatMap(([field, desired]) =>
        mismatch(
          'properties',
          { field, desired, actual: found[field] ?? null },
          { isMinor: found[field] === undefined },
        ),
      ),
    ],
  },
  changes: {
    tend: (asked, found, env) => fill(contentOf(asked).download, found, env),
    reports: {
      downloadAttempts: int32().optional().describe('How many times the transfer of the data has begun.'),
    },
  },
  deletion: {
    before: (_, env) => Promise.resolve(stopFilling(env)),
  },

  commands: {
    existing: { obstacle: () => 'a managed image needs the URL of its data, which Glance does not keep' },
    predict: () => ({ status: 'active' }),
  },
});
