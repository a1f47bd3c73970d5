import { z } from 'zod';
import { invalidSpec, resourceFailed } from '../../causes/index.ts';
import { refuse } from '../../engine/outcome.ts';
import { immutable, int32 } from '../../engine/schema.ts';
import { images, isFilling } from '../../openstack/services/images.ts';
import { plainConflicts } from '../diff.ts';
import { filterName, name, seen, sorted, tagList, tags } from '../fields.ts';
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
  properties: immutable(properties).optional().describe('What Nova should know about it.'),
  content: immutable(content).optional().describe('The data. A managed image must have it.'),
});

type Spec = z.output<typeof spec>;

function contentOf({ content: given }: Spec) {
  return given ?? refuse(invalidSpec('Creation requested, but spec.resource.content is not set'));
}

/** What tells this image from another. Its formats do not, because Glance may convert what it imports. */
function identity(asked: Spec) {
  return { ...glanceProperties(asked.properties), moorage_source: sourceDigest(contentOf(asked).download) };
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
  create: (asked) => ({
    ...identity(asked),
    container_format: contentOf(asked).containerFormat,
    disk_format: contentOf(asked).diskFormat,
  }),
  conflicts(asked, found) {
    // One that has no data yet, and names no source, can take any. ORC leaves such an image when it is cut short.
    const isBlank = found.status === 'queued' && found.moorage_source === undefined;
    return plainConflicts(isBlank ? glanceProperties(asked.properties) : identity(asked), found);
  },
  desired: (asked) => ({
    name: asked.name,
    tags: asked.tags,
    visibility: asked.visibility,
    protected: asked.protected,
  }),
  resets: { tags: [], protected: false },
  tend: (asked, found, env) => fill(contentOf(asked).download, found, env),
  // When Glance has the data it saves the image as it first read it, which would undo a change.
  busy: isFilling,
  beforeDelete: (_, env) => Promise.resolve(stopFilling(env)),
  touches: (found, env) => Promise.resolve(found ?? stopFilling(env)),

  filter: z.object({
    name: filterName,
    visibility: visibility.describe(
      "Matches this visibility. Only `community` finds others' community images.",
    ),
    tags: tagList().describe('Matches an image that has all of these tags.'),
  }),
  wanted: (filter) => filter,

  moreStatus: {
    downloadAttempts: int32().optional().describe('How many times the transfer of the data has begun.'),
  },
  status: z.object({
    name: seen.text('The name, which need not be unique.'),
    status: seen.text('Such as queued, saving, importing, active or deactivated.'),
    visibility: seen.text('Who can use it.'),
    protected: seen.flag('Whether Glance refuses to delete it.'),
    tags: seen.texts('The tags, sorted.'),
    sizeB: seen.count('The size of the data, in bytes.'),
    virtualSizeB: seen.count('The size of the disk that the data stands for, in bytes.'),
    hash: seen.object('The hash of the data as Glance stores it.', {
      algorithm: seen.text('The hash function, which the cloud chooses.'),
      value: seen.text('The hash, in hexadecimal.'),
    }),
  }),
  observed: (found) => ({
    name: found.name,
    status: found.status,
    visibility: found.visibility,
    protected: found.protected,
    tags: sorted(found.tags),
    sizeB: found.size,
    virtualSizeB: found.virtual_size,
    hash: found.os_hash_value ? { algorithm: found.os_hash_algo, value: found.os_hash_value } : undefined,
  }),
  available: (found) => found.status === 'active',
  failure(found) {
    if (found.status === 'killed')
      return resourceFailed('a glance error occurred while saving image content');
    return images.isDeleting?.(found) ? resourceFailed('image status is deleting') : undefined;
  },

  existing: { obstacle: () => 'a managed image needs the URL of its data, which Glance does not keep' },
  newborn: () => ({ status: 'active' }),
});
