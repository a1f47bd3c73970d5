// The resource objects that an OpenStackServer is made of. It reads nothing and changes nothing.
import { unique } from '../../common/collections.ts';
import type { ObjectOf } from '../../kube/objects.ts';
import type { server } from '../../resources/compute/server.ts';
import type { ManagedOptions } from '../../resources/envelope.ts';
import type {
  BlockDevice,
  OpenStackServer,
  OpenStackServerSpec,
  ResolvedInstance,
  ResolvedPort,
  RootVolume,
} from '../api/kinds.ts';
import { idOf } from '../family/causes.ts';
import { childName, type Child } from '../family/children.ts';
import { credentialsRefOf } from '../family/identity.ts';
import { everyPart, partKinds, portName, serverName, type Parts } from './parts.ts';

export type SpecifiedServer = OpenStackServer & { spec: OpenStackServerSpec };

type Fields = Record<string, unknown> & { name: string };

/** A child whose resource has a name in the cloud. */
export interface Part extends Child {
  spec: { resource: Fields };
}

/** What depends on an ID that is not yet resolved is left out. */
export interface ServerPlan {
  ports: Part[];
  /** By the place of their ports. */
  trunks: (Part | undefined)[];
  volumes: Part[];
  server: Part | undefined;
}

/** The IDs to adopt, by child. A resource with a mark has none here: if it is the child's, the child finds it. */
export type Leftovers = Map<string, string | undefined>;

export interface CloudTraits {
  /** Whether Neutron takes `trusted` as an attribute of a port, and not in its binding profile. */
  hasTrustedVif: boolean;
  /** Whether Neutron lacks tags, in which case ports and trunks do without them. */
  tagless: boolean;
}

/** The workload cluster attaches volumes, ports, address pairs, groups and subports to its nodes. */
const SHARED: ManagedOptions = { foreignItems: 'keep' };
/** Whether a machine is replaced is Cluster API's decision. */
const IRREPLACEABLE: ManagedOptions = { ...SHARED, onLoss: 'fail' };
const UUID = /^[\da-f]{8}(-[\da-f]{4}){3}-[\da-f]{12}$/i;

export function planServer(
  object: SpecifiedServer,
  resolved: ResolvedInstance,
  traits: CloudTraits,
): ServerPlan {
  const { spec } = object;
  const { ports = [], imageID, flavorID, serverGroupID } = resolved;
  const cloudCredentialsRef = credentialsRefOf(spec.identityRef);
  const part = (
    kind: Child['kind'],
    name: string,
    managedOptions: ManagedOptions,
    resource: Fields,
  ): Part => {
    const envelope = { cloudCredentialsRef, managedOptions, resource };
    return { kind, name, spec: envelope };
  };
  const volumes = volumesOf(object, imageID).map(([role, fields]) =>
    part(partKinds.volumes, volumeName(object, role), IRREPLACEABLE, fields),
  );
  const isResolved = resolved.ports && imageID && flavorID && (serverGroupID || !spec.serverGroup);
  return {
    ports: ports.map((port, n) =>
      part(partKinds.ports, portName(object, n), SHARED, portFields(port, traits)),
    ),
    trunks: ports.map((port, n) =>
      port.trunk
        ? part(
            partKinds.trunks,
            childName(object, `trunk-${n}`),
            SHARED,
            trunkFields(port, portName(object, n), traits),
          )
        : undefined,
    ),
    volumes,
    server: isResolved
      ? part(partKinds.servers, serverName(object), IRREPLACEABLE, serverFields(object, resolved))
      : undefined,
  };
}

export function childrenIn({ ports, trunks, volumes, server: instance }: ServerPlan): Part[] {
  return [...ports, ...trunks, ...volumes, instance].filter((part) => part !== undefined);
}

/** The children to write now, each with the ID that it is to adopt. */
export function dueChildren(
  plan: ServerPlan,
  parts: Parts,
  leftovers: Leftovers | undefined,
  awaitsAddress: boolean,
): Child[] {
  const existing = everyPart(parts).map(({ metadata }) => metadata.name);
  const hasBooted = Boolean(
    (parts.server && idOf(parts.server)) ?? (plan.server && leftovers?.has(plan.server.name)),
  );
  // A port cannot become a trunk's parent once a server has it.
  const hasTrunks = plan.trunks.every(
    (trunk) =>
      !trunk || parts.trunks.some(({ metadata, status }) => metadata.name === trunk.name && status?.id),
  );
  // What a server did not boot with, it has no use for.
  const mayCreate = (part: Child) => !hasBooted && (part !== plan.server || (hasTrunks && !awaitsAddress));
  return childrenIn(plan)
    .filter((part) => existing.includes(part.name) || leftovers?.has(part.name) || mayCreate(part))
    .map((part) => ({ ...part, adopt: leftovers?.get(part.name) }));
}

function byId(id: string | undefined): string | undefined {
  return id ? `id:${id}` : undefined;
}

function unlessEmpty<T>(items: T[] | undefined): T[] | undefined {
  return items?.length ? items : undefined;
}

function portFields(port: ResolvedPort, traits: CloudTraits): Fields {
  const { hasTrustedVif } = traits;
  const { enablePortSecurity: secured, profile: { ovsHWOffload, trustedVF } = {} } = port;
  const addresses = port.fixedIPs?.filter(({ subnet, ipAddress }) => subnet || ipAddress);
  const bindingProfile = {
    capabilities: ovsHWOffload ? ['switchdev'] : undefined,
    trusted: (trustedVF && !hasTrustedVif) || undefined,
  };
  const valueSpecs = new Map(port.valueSpecs?.map(({ key, value }) => [key, { key, value }]));
  const security = {
    securityGroupRefs: unlessEmpty(unique(port.securityGroups ?? []).map(byId)),
    allowedAddressPairs: unlessEmpty(
      port.allowedAddressPairs?.map((pair) => ({ ip: pair.ipAddress, mac: pair.macAddress || undefined })),
    ),
  };
  return {
    ...labelsOf(port, traits),
    networkRef: byId(port.networkID),
    addresses: unlessEmpty(
      addresses?.map(({ subnet, ipAddress }) => ({ subnetRef: byId(subnet), ip: ipAddress || undefined })),
    ),
    defaultAddresses: true,
    defaultSecurityGroups: true,
    portSecurity: secured === undefined ? 'Inherit' : secured ? 'Enabled' : 'Disabled',
    ...(secured !== false && security),
    adminStateUp: port.adminStateUp,
    macAddress: port.macAddress || undefined,
    vnicType: port.vnicType || undefined,
    hostID: port.hostID ? { id: port.hostID } : undefined,
    bindingProfile: bindingProfile.capabilities || bindingProfile.trusted ? bindingProfile : undefined,
    trustedVIF: (trustedVF && hasTrustedVif) || undefined,
    propagateUplinkStatus: port.propagateUplinkStatus,
    valueSpecs: unlessEmpty([...valueSpecs.values()]),
    deleteForeignTrunk: true,
  };
}

function trunkFields(port: ResolvedPort, portRef: string, traits: CloudTraits): Fields {
  return { ...labelsOf(port, traits), portRef, deleteForeignSubports: true };
}

function labelsOf({ name, description, tags = [] }: ResolvedPort, { tagless }: CloudTraits): Fields {
  return {
    name,
    description: description || undefined,
    tags: tagless ? undefined : unlessEmpty(unique(tags)),
  };
}

export function volumeName(object: OpenStackServer, role: string): string {
  return childName(object, `volume-${role}`);
}

const isVolume = ({ storage }: BlockDevice) => storage.type === 'Volume';

function volumesOf({ spec, metadata }: SpecifiedServer, imageId: string | undefined): [string, Fields][] {
  const volume = (role: string, purpose: string, options: RootVolume, more?: object): [string, Fields] => {
    const { sizeGiB: size, type, availabilityZone: zone } = options;
    const fields = {
      name: `${metadata.name}-${role}`,
      description: `${purpose} for ${metadata.name}`,
      size,
      // Cinder takes either in one field.
      volumeTypeRef: type ? `${UUID.test(type) ? 'id' : 'name'}:${type}` : undefined,
      availabilityZone: (zone?.from === 'Machine' ? spec.availabilityZone : zone?.name) || undefined,
    };
    return [role, { ...fields, ...more }];
  };
  const { rootVolume, additionalBlockDevices = [] } = spec;
  return [
    ...(rootVolume && imageId
      ? [volume('root', 'Root volume', rootVolume, { imageRef: byId(imageId) })]
      : []),
    ...additionalBlockDevices
      .filter(isVolume)
      .map(({ name, sizeGiB, storage }) =>
        volume(name, 'Additional block device', { sizeGiB, ...storage.volume }),
      ),
  ];
}

function serverFields(object: SpecifiedServer, resolved: ResolvedInstance) {
  const { spec, metadata } = object;
  const hints = (spec.schedulerHintAdditionalProperties ?? []).map(
    ({ name, value }) => [name, JSON.stringify(value.bool ?? value.number ?? value.string)] as const,
  );
  const schedulerHints = {
    serverGroupRef: byId(resolved.serverGroupID),
    typedProperties: hints.length > 0 ? Object.fromEntries(hints) : undefined,
  };
  return {
    name: metadata.name,
    flavorRef: `id:${resolved.flavorID}`,
    ...(spec.rootVolume
      ? { bootVolume: { volumeRef: volumeName(object, 'root') } }
      : { imageRef: byId(resolved.imageID) }),
    blockDevices: unlessEmpty(
      spec.additionalBlockDevices?.map((device) => ({
        ...(isVolume(device)
          ? { volumeRef: volumeName(object, device.name) }
          : { localSizeGiB: device.sizeGiB }),
        tag: device.name,
      })),
    ),
    ports: (resolved.ports ?? []).map((_, n) => ({ portRef: portName(object, n) })),
    schedulerHints:
      schedulerHints.serverGroupRef || schedulerHints.typedProperties ? schedulerHints : undefined,
    keypairRef: byId(spec.sshKeyName),
    userData: spec.userDataRef?.name ? { secretRef: spec.userDataRef.name } : undefined,
    availabilityZone: spec.availabilityZone || undefined,
    configDrive: spec.configDrive,
    metadata: unlessEmpty(spec.serverMetadata?.map(({ key, value }) => ({ key, value: value || '' }))),
    tags: unlessEmpty(spec.tags),
  } satisfies ObjectOf<typeof server>['spec']['resource'];
}
