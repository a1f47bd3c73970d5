import { z } from 'zod';
import { immutable, int32, rule, setOf, text } from '../../engine/schema.ts';
import type { SpecOf } from '../definition.ts';
import { cidr, name, tagList } from '../fields.ts';
import { ref, secretRef } from '../refs.ts';

export const serverTags = tagList(50, 80);

const otherServers = setOf(ref('Server', { guard: false }))
  .max(64)
  .optional();
const deviceTag = text(0, 255).optional().describe("A tag by which the guest's metadata names the device.");

const schedulerHints = z.object({
  serverGroupRef: ref('ServerGroup', { guard: false }).optional().describe('A group whose policy places it.'),
  sameHostServerRefs: otherServers.describe('Servers whose host it must share.'),
  differentHostServerRefs: otherServers.describe('Servers whose hosts it must avoid.'),
  query: text(0, 1024).optional().describe("A condition on hosts, in the JSON that Nova's JsonFilter takes."),
  targetCell: text(0, 255).optional().describe('The cell to place it in.'),
  differentCell: setOf(text(0, 1024)).max(64).optional().describe('Cells to avoid.'),
  buildNearHostIP: cidr.optional().describe("A range that its host's address must be in."),
  additionalProperties: z.record(z.string(), z.string()).optional().describe('Other hints, as text.'),
  typedProperties: z
    .record(z.string(), text(1, 1024))
    .optional()
    .describe('Other hints, each as JSON, for those that must be a number or a boolean.'),
});

const blockDevice = rule(
  z.object({
    volumeRef: ref('Volume').optional().describe('A volume.'),
    localSizeGiB: int32()
      .min(1)
      .optional()
      .describe("A blank disk of this size, from the flavor's ephemeral space."),
    tag: deviceTag,
  }),
  'has(self.volumeRef) != has(self.localSizeGiB)',
  'exactly one of volumeRef and localSizeGiB must be specified',
);

const fields = z.object({
  name,
  imageRef: immutable(ref('Image'))
    .optional()
    .describe(
      'The image to boot from. A change rebuilds the server and wipes its root disk, if `managedOptions.allowDisruption` lists `Rebuild`.',
    ),
  bootVolume: immutable(z.object({ volumeRef: ref('Volume').describe('A bootable volume.'), tag: deviceTag }))
    .optional()
    .describe('The volume to boot from, in place of an image.'),
  flavorRef: immutable(ref('Flavor', { guard: false })).describe(
    'Its size. A change resizes the server, if `managedOptions.allowDisruption` lists `Resize`.',
  ),
  ports: z
    .array(
      z
        .object({ portRef: ref('Port').optional().describe('A port.') })
        .meta({ minProperties: 1, maxProperties: 1 }),
    )
    .max(64)
    .describe('Its network interfaces, in order. A port belongs to one server at a time.'),
  volumes: z
    .array(
      z.object({
        volumeRef: ref('Volume').describe('A volume.'),
        device: text(0, 255)
          .optional()
          .describe('The device to ask for, such as /dev/vdb. Most hypervisors ignore it.'),
      }),
    )
    .max(64)
    .optional()
    .describe(
      'Volumes to attach once it has booted. A volume belongs to one server, unless it is multi-attach.',
    ),
  blockDevices: immutable(z.array(blockDevice).max(64))
    .optional()
    .describe('More disks that it has from its first boot, in order.'),
  schedulerHints: immutable(schedulerHints).optional().describe('Where to place it.'),
  serverGroupRef: immutable(ref('ServerGroup', { guard: false }))
    .optional()
    .describe("ORC 2.6's spelling of `schedulerHints.serverGroupRef`."),
  keypairRef: immutable(ref('KeyPair', { guard: false }))
    .optional()
    .describe('An SSH key to give to the guest. It stays, since a guest reads it only at its first boot.'),
  userData: immutable(
    z
      .object({
        secretRef: secretRef('value').optional().describe('A Secret that has it under the key `value`.'),
      })
      .meta({ minProperties: 1, maxProperties: 1 }),
  )
    .optional()
    .describe('What cloud-init or Ignition reads at the first boot. It stays, since nothing reads it again.'),
  availabilityZone: immutable(text(0, 255))
    .optional()
    .describe(
      'The zone to place it in. It stays, since Nova moves a server between zones only by shelving it.',
    ),
  configDrive: immutable(z.boolean()).optional().describe('Whether metadata is also given on a disk.'),
  powerState: z
    .enum(['On', 'Off'])
    .optional()
    .describe(
      'Whether it runs. Without this it is left as it is. A resync starts a server, and never stops one.',
    ),
  metadata: z
    .array(z.object({ key: text(1, 255).describe('The key.'), value: text(0, 255).describe('The value.') }))
    .max(128)
    .optional()
    .describe('Keys and values that the guest can read.'),
  tags: serverTags.describe('Tags to put on the server.'),
});

const CHECKS = [
  ['has(self.imageRef) || has(self.bootVolume)', 'either imageRef or bootVolume must be specified'],
  ['!(has(self.imageRef) && has(self.bootVolume))', 'imageRef and bootVolume are mutually exclusive'],
  [
    '!has(self.serverGroupRef) || !has(self.schedulerHints) || !has(self.schedulerHints.serverGroupRef) || ' +
      'self.serverGroupRef == self.schedulerHints.serverGroupRef',
    'serverGroupRef and schedulerHints.serverGroupRef must not differ',
  ],
] as const;

export const serverSpec = CHECKS.reduce((ruled, [cel, message]) => rule(ruled, cel, message), fields);

export type ServerSpec = SpecOf<typeof serverSpec>;
