import { z } from 'zod';
import { resourceFailed } from '../../causes/index.ts';
import { sortBy } from '../../common/collections.ts';
import { text } from '../../engine/schema.ts';
import { flavors } from '../../openstack/services/flavors.ts';
import { isBusy, servers, shortageOf, volumesOf } from '../../openstack/services/servers.ts';
import { plainConflicts } from '../diff.ts';
import { filterName, seen, sorted, tagFilters, wantedTags } from '../fields.ts';
import { defineResource } from '../kind.ts';
import { portChanges, volumeChanges } from './attachments.ts';
import { bootAttributes } from './boot.ts';
import { attachedPorts, holdsForBoot, rememberAttachments, touchHeld } from './holds.ts';
import { serverSpecOf } from './read-back.ts';
import { serverSpec, serverTags } from './server-spec.ts';

export const server = defineResource({
  kind: 'Server',
  description: 'A Nova server.',
  collection: servers,
  columns: [
    { name: 'Status', jsonPath: '.status.resource.status', description: "Nova's status." },
    {
      name: 'Address',
      jsonPath: '.status.resource.interfaces[*].fixedIPs[*].ipAddress',
      description: 'Its first address.',
    },
  ],

  spec: serverSpec,
  create: bootAttributes,
  desired: (spec) => ({
    name: spec.name,
    tags: spec.tags,
    metadata: spec.metadata && Object.fromEntries(spec.metadata.map(({ key, value }) => [key, value])),
  }),
  resets: { tags: [], metadata: {} },
  parts: [portChanges, volumeChanges],
  conflicts: (spec, found) =>
    plainConflicts(
      { image: spec.imageRef?.id ?? '', key_name: spec.keypairRef?.id ?? '' },
      { ...found, image: found.image && found.image.id },
    ),
  holds: holdsForBoot,
  touches: touchHeld,
  beforeDelete: rememberAttachments,

  filter: z.object({
    name: filterName,
    availabilityZone: text(0, 255).optional().describe('Matches a server in this zone.'),
    ...tagFilters(serverTags),
  }),
  wanted: (filter) => ({
    name: filter.name,
    'OS-EXT-AZ:availability_zone': filter.availabilityZone || undefined,
    ...wantedTags(filter),
  }),

  status: z.object({
    name: seen.text('The name, which need not be unique.'),
    status: seen.text('Such as BUILD, ACTIVE, SHUTOFF or ERROR.'),
    hostID: seen.text('A digest of its host, the same for servers of one project that share one.'),
    imageID: seen.text('The image that it booted from.'),
    availabilityZone: seen.text('Its zone.'),
    configDrive: seen.flag('Whether metadata is also given on a disk.'),
    serverGroups: seen.texts('The IDs of its groups.'),
    tags: seen.texts('The tags, sorted.'),
    metadata: seen.list('Its keys and values, sorted.', {
      key: seen.text('The key.'),
      value: seen.text('The value.'),
    }),
    volumes: seen.list('The volumes that are attached.', { id: seen.text('The ID of the volume.') }),
    interfaces: seen.list('The ports that are attached, oldest first.', {
      portID: seen.text('The ID of the port.'),
      netID: seen.text('Its network.'),
      macAddr: seen.text('Its MAC address.'),
      portState: seen.text('Its status.'),
      fixedIPs: seen.list('Its addresses.', {
        ipAddress: seen.text('The address.'),
        subnetID: seen.text('Its subnet.'),
      }),
    }),
  }),
  observed: async (found, env) => ({
    name: found.name,
    status: found.status,
    hostID: found.hostId,
    imageID: found.image && found.image.id,
    availabilityZone: found['OS-EXT-AZ:availability_zone'],
    configDrive: found.config_drive?.toLowerCase() === 'true',
    serverGroups: found.server_groups,
    tags: sorted(found.tags),
    metadata: sortBy(Object.entries(found.metadata ?? {}), ([key]) => key).map(([key, value]) => ({
      key,
      value,
    })),
    volumes: volumesOf(found).map((id) => ({ id })),
    interfaces: (await attachedPorts(found, env)).map((port) => ({
      portID: port.id,
      netID: port.network_id,
      macAddr: port.mac_address,
      portState: port.status,
      fixedIPs: port.fixed_ips.map((fixed) => ({ ipAddress: fixed.ip_address, subnetID: fixed.subnet_id })),
    })),
  }),
  available: (found) => found.status === 'ACTIVE',
  busy: isBusy,
  failure(found) {
    if (found.status === 'SOFT_DELETED' || found.status === 'DELETED') return { code: 'Vanished' };
    if (found.status !== 'ERROR') return undefined;
    const said = found.fault?.message ?? 'Nova gives no cause';
    const shortage = shortageOf(found);
    if (shortage) return { code: shortage === 'host' ? 'NoValidHost' : 'BuildOverQuota', said };
    return resourceFailed(`Server is in ERROR state: ${said}`);
  },

  existing: { spec: serverSpecOf, partOf: ['Port'] },
  newborn: () => ({ status: 'ACTIVE', config_drive: undefined }),
  async quota({ flavorRef }, env) {
    const { vcpus = 0, ram = 0 } = (await env.read(flavors, flavorRef.id)) ?? {};
    return { compute: { instances: 1, cores: vcpus, ram } };
  },
  features: [
    { what: 'tags', nova: '2.26' },
    { what: 'tags on block devices', nova: '2.42' },
  ],
});
