// What a machine, a bastion and an OpenStackServer have in common: each describes one Nova server.
import { z } from 'zod';
import { causeList } from '../../../engine/published-causes.ts';
import { listBy, rule, text } from '../../../engine/schema.ts';
import { atomic, correctableFields, flag, integer, optional, required, string, stringSet } from './fields.ts';
import { imageParam, securityGroupParam, serverGroupParam } from './params.ts';
import { resolvedPort } from './ports.ts';

const volumeZone = rule(
  z.object({
    from: z
      .enum(['Name', 'Machine'])
      .default('Name')
      .describe("Where the zone comes from: `name`, or the Machine's failure domain."),
    name: optional(z.string().min(1).meta({ pattern: '^[^ ]+$' }), 'The name of a Cinder zone.'),
  }),
  "!has(self.from) || self.from == 'Name' ? has(self.name) : !has(self.name)",
  "name is required when from is 'Name' or default",
);

const volumeOptions = {
  type: string("The Cinder volume type. By default the cloud's."),
  availabilityZone: optional(volumeZone, 'The zone of the volume. By default Cinder picks one.'),
};

const sizeGiB = z.int().min(1).describe('The size in GiB.');

const blockDevice = z.object({
  name: required("Ends the volume's name, and is the device's tag. Not `root` if there is a root volume."),
  sizeGiB,
  storage: z
    .object({
      type: required("`Volume` for a Cinder volume, or `Local` for the flavor's ephemeral disk."),
      volume: optional(z.object(volumeOptions), 'Settings for the type `Volume`.'),
    })
    .describe('Where the data lives.'),
});

const HINT_TYPES = ['Bool', 'String', 'Number'] as const;

const hintValue = HINT_TYPES.reduce(
  (schema, type) => {
    const field = type.toLowerCase();
    return rule(
      schema,
      `has(self.type) && self.type == '${type}' ? has(self.${field}) : !has(self.${field})`,
      `${field} is required when type is ${type}, and forbidden otherwise`,
    );
  },
  z.object({
    type: z.enum(HINT_TYPES).describe('Which of the other fields holds the value.'),
    bool: flag('The value, for the type `Bool`.'),
    number: integer('The value, for the type `Number`.'),
    string: optional(text(1, 255), 'The value, for the type `String`.'),
  }),
);

const schedulerHint = z.object({
  name: z.string().min(1).describe('The name of the hint.'),
  value: hintValue.describe('Its value.'),
});

const metadataItem = z.object({
  key: text(0, 255).describe('The key.'),
  value: text(0, 255).describe('The value.'),
});

const poolRef = atomic(
  z.object({
    apiGroup: string('The API group of the pool.'),
    kind: required('The kind of the pool, such as OpenStackFloatingIPPool.'),
    name: required('The name of the pool, in the same namespace.'),
  }),
);

export const instanceSpec = {
  image: imageParam.describe('The image to boot, or to fill the root volume from.'),
  securityGroups: optional(z.array(securityGroupParam), 'Groups for every port that names none of its own.'),
  trunk: flag('Whether ports are parents of trunks, unless they say otherwise.'),
  tags: optional(stringSet, 'Tags for the server and its ports.'),
  serverMetadata: optional(listBy(['key'], metadataItem), 'Metadata for the server.'),
  configDrive: flag('Whether the server gets its metadata and user data on a drive.'),
  rootVolume: optional(
    z.object({ sizeGiB, ...volumeOptions }),
    "Boot from a new volume rather than the flavor's disk.",
  ),
  additionalBlockDevices: optional(listBy(['name'], blockDevice), 'Further disks, attached at boot.'),
  serverGroup: optional(serverGroupParam, 'The server group to join.'),
  schedulerHintAdditionalProperties: optional(listBy(['name'], schedulerHint), "Hints for Nova's scheduler."),
  floatingIPPoolRef: optional(poolRef, 'An IPAM pool from which to claim a floating IP for the server.'),
};

/** An object whose flavor is given by two plain fields, as in OpenStackServer and v1beta1. */
export function withPlainFlavor<Shape extends z.ZodRawShape>(shape: Shape) {
  return rule(
    z.object({
      ...shape,
      flavor: string('The name of the flavor.'),
      flavorID: string('The ID of the flavor. Wins over `flavor`.'),
    }),
    '(has(self.flavor) || has(self.flavorID))',
    'at least one of flavor or flavorID must be set',
  );
}

export function resolvedWith<Port extends z.ZodType>(port: Port) {
  return optional(
    z.object({
      flavorID: string('The ID of the flavor.'),
      imageID: string('The ID of the image.'),
      serverGroupID: string('The ID of the server group.'),
      ports: optional(z.array(port), 'The ports to create, in order.'),
    }),
    'The spec with its filters turned into IDs. Each is kept once something has been made from it.',
  );
}

export const instanceParts = {
  resolved: resolvedWith(resolvedPort),
  resources: optional(
    z.object({
      ports: optional(z.array(z.object({ id: required('The ID of the port.') })), 'The ports, in order.'),
    }),
    'What has been created for the server.',
  ),
};

const nodeAddress = z.object({
  type: required('InternalIP for a fixed address, ExternalIP for a floating one, InternalDNS for the name.'),
  address: required('The address or name.'),
});

export const instanceStatus = {
  instanceID: string('The ID of the server.'),
  instanceState: string('The status that Nova gives the server.'),
  addresses: optional(z.array(nodeAddress), 'Every address of the server, on every network.'),
  causes: causeList,
  correctableFields,
  ...instanceParts,
};
