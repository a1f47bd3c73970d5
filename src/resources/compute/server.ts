import { z } from 'zod';
import { resourceFailed } from '../../causes/index.ts';
import { text } from '../../engine/schema.ts';
import { flavors } from '../../openstack/services/flavors.ts';
import { hasConfigDrive, isBusy, servers, shortageOf } from '../../openstack/services/servers.ts';
import { entriesOf, filterName, tagFilters, wantedTags } from '../fields.ts';
import { defineResource } from '../kind.ts';
import { portChanges, volumeChanges } from './attachments.ts';
import { bootMismatches } from './boot-drift.ts';
import { bootAttributes } from './boot.ts';
import { attachedPorts, holdsForBoot, rememberAttachments, touchHeld } from './holds.ts';
import { powerChanges } from './power.ts';
import { serverSpecOf } from './read-back.ts';
import { rebuild } from './rebuild.ts';
import { resize } from './resize.ts';
import { serverSpec, serverTags } from './server-spec.ts';
import { spareAttachments } from './sparing.ts';

export const server = defineResource({
  kind: 'Server',
  description: 'A Nova server.',
  columns: [
    { name: 'Status', jsonPath: '.status.resource.status', description: "Nova's status." },
    {
      name: 'Address',
      jsonPath: '.status.resource.interfaces[*].fixedIPs[*].ipAddress',
      description: 'Its first address.',
    },
  ],
  collection: servers,

  spec: serverSpec,
  attributes: {
    name: 'name',
    tags: { from: 'tags', unset: [] },
    metadata: {
      from: 'metadata',
      value: (spec) =>
        spec.metadata && Object.fromEntries(spec.metadata.map(({ key, value }) => [key, value])),
      unset: {},
    },
  },

  importing: {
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
  },

  status: (seen) => ({
    name: seen.text('name', 'The name, which need not be unique.'),
    status: seen.text('status', 'Such as BUILD, ACTIVE, SHUTOFF or ERROR.'),
    hostID: seen.text('hostId', 'A digest of its host, the same for servers of one project that share one.'),
    imageID: seen.text(({ image }) => image && image.id, 'The image that it booted from.'),
    flavor: seen.object(
      (found) => found.flavor,
      'Its size. Nova gives either the ID, or since API version 2.47 the rest.',
      (flavor) => ({
        id: flavor.text('id', "The flavor's ID."),
        name: flavor.text('original_name', 'The name that the flavor had.'),
        vcpus: flavor.count('vcpus', 'The number of virtual CPUs.'),
        ram: flavor.count('ram', 'Memory, in MiB.'),
        disk: flavor.count('disk', 'The root disk, in GiB.'),
      }),
    ),
    availabilityZone: seen.text('OS-EXT-AZ:availability_zone', 'Its zone.'),
    configDrive: seen.flag(hasConfigDrive, 'Whether metadata is also given on a disk.'),
    serverGroups: seen.texts('server_groups', 'The IDs of its groups.'),
    tags: seen.set('tags', 'The tags, sorted.'),
    metadata: seen.list(
      (found) => entriesOf(found.metadata),
      'Its keys and values, sorted.',
      (item) => ({ key: item.text('key', 'The key.'), value: item.text('value', 'The value.') }),
    ),
    volumes: seen.list(
      (found) => found['os-extended-volumes:volumes_attached'],
      'The volumes that are attached.',
      (volume) => ({ id: volume.text('id', 'The ID of the volume.') }),
    ),
    interfaces: seen.list(attachedPorts, 'The ports that are attached, oldest first.', (port) => ({
      portID: port.text('id', 'The ID of the port.'),
      netID: port.text('network_id', 'Its network.'),
      macAddr: port.text('mac_address', 'Its MAC address.'),
      portState: port.text('status', 'Its status.'),
      fixedIPs: port.list(
        (found) => found.fixed_ips,
        'Its addresses.',
        (fixed) => ({
          ipAddress: fixed.text('ip_address', 'The address.'),
          subnetID: fixed.text('subnet_id', 'Its subnet.'),
        }),
      ),
    })),
  }),

  state: {
    available: ({ status }, spec) =>
      status === 'ACTIVE' || (status === 'SHUTOFF' && spec?.powerState === 'Off'),
    failure(found) {
      if (found.status === 'SOFT_DELETED' || found.status === 'DELETED') return { code: 'Vanished' };
      if (found.status !== 'ERROR') return undefined;
      const said = found.fault?.message ?? 'Nova gives no cause';
      const shortage = shortageOf(found);
      if (shortage) return { code: shortage === 'host' ? 'NoValidHost' : 'BuildOverQuota', said };
      return resourceFailed(`Server is in ERROR state: ${said}`);
    },
    busy: isBusy,
    touches: touchHeld,
  },
  creation: {
    request: bootAttributes,
    holds: holdsForBoot,
    compare: bootMismatches,
  },
  changes: {
    parts: [
      { from: ['ports'], changes: portChanges, isDoneByCreate: () => true },
      { from: ['volumes'], changes: volumeChanges, isDoneByCreate: (spec) => !spec.volumes?.length },
      { from: ['powerState'], changes: powerChanges, isDoneByCreate: (spec) => spec.powerState !== 'Off' },
    ],
    operations: [resize, rebuild],
  },
  deletion: {
    async before(found, env) {
      await spareAttachments(found, env);
      await rememberAttachments(found, env);
    },
  },

  commands: {
    existing: { spec: serverSpecOf, partOf: ['Port'] },
    predict: () => ({ status: 'ACTIVE', config_drive: undefined }),
    async quota({ flavorRef }, env) {
      const { vcpus = 0, ram = 0 } = (await env.read(flavors, flavorRef.id)) ?? {};
      return { compute: { instances: 1, cores: vcpus, ram } };
    },
    features: [
      { what: 'tags', nova: '2.26' },
      { what: 'tags on block devices', nova: '2.42' },
    ],
  },
});
