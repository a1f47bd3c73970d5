import { z } from 'zod';
import { cloudAtWork, resourceFailed } from '../../causes/index.ts';
import { sortBy } from '../../common/collections.ts';
import { waitFor } from '../../engine/outcome.ts';
import { editOnly, immutable, int32, listBy, text } from '../../engine/schema.ts';
import type { Api } from '../../openstack/api.ts';
import { act, isChanging, shares, snapshotsOf, type Share } from '../../openstack/services/shares.ts';
import { mismatch } from '../attributes.ts';
import type { Blocker } from '../definition.ts';
import { description, entriesOf, filterDescription, filterName, name } from '../fields.ts';
import { defineResource } from '../kind.ts';
import type { Operation } from '../operation.ts';
import { ref } from '../refs.ts';
import { access, accessRules, awaitRules } from './access-rules.ts';

const USABLE = /^(available|extending|shrinking|backup_creating|awaiting_transfer)$/;
const shareProto = z.enum(['NFS', 'CIFS', 'CEPHFS', 'GLUSTERFS', 'HDFS', 'MAPRFS']);

const atWork = ({ status }: Share) => cloudAtWork(`Waiting for the share, which is ${status}`);
const failureOf = ({ status }: Share) =>
  status.includes('error') ? `the share's status is ${status}` : undefined;

const extend: Operation<{ size: number }, Share> = {
  name: 'Extend',
  field: 'size',
  limit: [
    '!has(oldSelf.status.resource) || !has(oldSelf.status.resource.size) || ' +
      'self.spec.resource.size == oldSelf.spec.resource.size || self.spec.resource.size >= oldSelf.status.resource.size',
    'size cannot be less than the share has, which is in status.resource.size',
  ],
  goal: async ({ size }) => ({ size: String(size) }),
  async next(goal, found, { api }) {
    const new_size = Number(goal.size);
    if (isChanging(found)) return { is: 'waiting', cause: atWork(found) };
    if (found.size >= new_size) return { is: 'done' };
    const said = failureOf(found);
    return said
      ? { is: 'failed', said }
      : { is: 'first', call: () => act(api, found, { extend: { new_size } }) };
  },
};

async function keptBy(found: Share, api: Api): Promise<Blocker[]> {
  return (await snapshotsOf(api, found)).map(({ id }) => ({
    id,
    label: `its snapshot ${id}`,
    command: `share snapshot delete ${id}`,
    isLasting: true,
  }));
}

export const share = defineResource({
  kind: 'Share',
  group: 'openstack.moorage.dev',
  description: 'A Manila share: a file system that several servers can mount. Deleting it deletes its files.',
  columns: [
    { name: 'Size', jsonPath: '.status.resource.size', type: 'integer', description: 'In GiB.' },
    { name: 'Status', jsonPath: '.status.resource.status', description: "Manila's status." },
  ],
  collection: shares,

  spec: z.object({
    name,
    description,
    size: editOnly(int32().min(1)).describe('The size in GiB. It can grow, also while the share is mounted.'),
    shareProto: immutable(shareProto).describe('The protocol, which Manila cannot change.'),
    shareType: immutable(text(1, 255))
      .optional()
      .describe(
        "The name or ID of its type. It defaults to the cloud's. Only an admin's migration changes it.",
      ),
    shareNetworkRef: immutable(ref('ShareNetwork'))
      .optional()
      .describe('Where it is reached, for a type whose backend makes share servers.'),
    availabilityZone: immutable(text(1, 255)).optional().describe("The zone, by Manila's name for it."),
    metadata: listBy(
      ['key'],
      z.object({
        key: text(1, 255)
          .regex(/^_?[^_/][^/]*$/)
          .describe('The key.'),
        value: text(1, 1023).describe('The value.'),
      }),
    )
      .max(64)
      .optional()
      .describe('Keys and values to keep with the share.'),
    accessRules: accessRules
      .optional()
      .describe('All who may mount it. While its level changes, a client has no access for a moment.'),
  }),
  attributes: {
    name: 'name',
    description: { from: 'description', unset: '' },
    share_proto: 'shareProto',
    share_type: {
      from: 'shareType',
      actual: (found, spec) =>
        spec.shareType === found.share_type ? found.share_type : found.share_type_name,
    },
    share_network_id: 'shareNetworkRef',
    availability_zone: { from: 'availabilityZone', actual: (found) => found.availability_zone ?? undefined },
    metadata: {
      from: 'metadata',
      value: ({ metadata = [] }) => Object.fromEntries(metadata.map(({ key, value }) => [key, value])),
    },
  },

  importing: {
    filter: z.object({
      name: filterName,
      description: filterDescription,
      shareProto: shareProto.optional().describe('Matches this protocol.'),
    }),
    wanted: ({ shareProto: share_proto, ...same }) => ({ ...same, share_proto }),
  },

  status: (seen) => ({
    name: seen.text('name', 'The name, which need not be unique.'),
    description: seen.text('description', 'The description.'),
    size: seen.count('size', 'The size in GiB.'),
    status: seen.text('status', 'Such as creating, available, extending or error.'),
    shareProto: seen.text('share_proto', 'The protocol.'),
    shareType: seen.text('share_type_name', 'The name of its type.'),
    shareNetworkID: seen.text('share_network_id', 'Its share network.'),
    availabilityZone: seen.text('availability_zone', 'Its zone.'),
    exportLocations: seen.list(
      (found) => sortBy(found.export_locations ?? [], (each) => `${each.preferred ? 0 : 1} ${each.path}`),
      'What to mount, the preferred first.',
      (each) => ({
        path: each.text('path', 'As `mount` takes it.'),
        preferred: each.flag('preferred', 'Whether the backend would rather have this one used.'),
      }),
    ),
    accessRules: seen.list(
      (found) => sortBy(found.access_rules ?? [], (each) => `${each.access_type} ${each.access_to}`),
      'Who may mount it. A CephX key is a secret, and is not shown.',
      (each) => ({
        id: each.text('id', 'The ID of the rule.'),
        accessType: each.text('access_type', 'How the client is known.'),
        accessTo: each.text('access_to', 'The client.'),
        accessLevel: each.text('access_level', 'rw or ro.'),
        state: each.text('state', 'Such as queued_to_apply, active or error.'),
      }),
    ),
    metadata: seen.list(
      (found) => entriesOf(found.metadata),
      'Its keys and values, sorted.',
      (each) => ({ key: each.text('key', 'The key.'), value: each.text('value', 'The value.') }),
    ),
    snapshotID: seen.text('snapshot_id', 'The snapshot that it was made from.'),
    projectID: seen.text('project_id', 'The project that owns it.'),
    createdAt: seen.time('created_at', 'When it was created.'),
  }),

  state: {
    available: (found) => USABLE.test(found.status),
    busy: isChanging,
    failure(found) {
      const said = failureOf(found);
      return said ? resourceFailed(`${said}: \`openstack share message list\` may say why`) : undefined;
    },
  },
  creation: {
    request: ({ size }) => ({ size }),
    compare: ({ size }, found) =>
      mismatch('size', { field: 'size', desired: size, actual: found.size }, { isMinor: found.size > size }),
  },
  changes: { operations: [extend], parts: [access], tend: async (_, found) => awaitRules(found) },
  deletion: {
    async before(found) {
      if (isChanging(found)) waitFor(atWork(found));
    },
    blockers: (found, { api }) => keptBy(found, api),
  },

  commands: {
    existing: {
      omits: (found) => [
        found.snapshot_id ? 'origin' : undefined,
        found.is_public ? 'public visibility' : undefined,
      ],
    },
    predict: ({ share_type: type }) => ({
      status: 'available',
      share_type_name: typeof type === 'string' ? type : null,
    }),
    keptBy,
  },
});
