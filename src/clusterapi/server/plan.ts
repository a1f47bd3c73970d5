// The resource objects that an OpenStackServer is made of. It reads nothing and changes nothing.
import { unique, unlessEmpty } from '../../common/collections.ts';
import type { Kind, ObjectOf } from '../../kube/objects.ts';
import type { ManagedOptions } from '../../resources/envelope.ts';
import type {
  BlockDevice,
  OpenStackServer,
  ResolvedInstance,
  ResolvedPort,
  RootVolume,
  Specified,
} from '../api/kinds.ts';
import * as kinds from '../child-kinds.ts';
import { byId, childName, envelope, idOf, type Child } from '../family/index.ts';
import { portName, volumeName, type Parts } from './parts.ts';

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
  object: Specified<OpenStackServer>,
  resolved: ResolvedInstance,
  traits: CloudTraits,
): ServerPlan {
  const { spec } = object;
  const { ports = [], imageID, flavorID, serverGroupID } = resolved;
  const part = (kind: Kind, name: string, options: ManagedOptions, resource: Fields): Part => ({
    kind,
    name,
    spec: { ...envelope(spec.identityRef, undefined, options), resource },
  });
  const trunkOf = (port: ResolvedPort, n: number) => {
    const fields = { ...labelsOf(port, traits), portRef: portName(object, n), deleteForeignSubports: true };
    return port.trunk ? part(kinds.trunk, childName(object, `trunk-${n}`), SHARED, fields) : undefined;
  };
  const isResolved = resolved.ports && imageID && flavorID && (serverGroupID || !spec.serverGroup);
  return {
    ports: ports.map((port, n) => part(kinds.port, portName(object, n), SHARED, portFields(port, traits))),
    trunks: ports.map(trunkOf),
    volumes: volumesOf(object, imageID).map(([role, fields]) =>
      part(kinds.volume, volumeName(object, role), IRREPLACEABLE, fields),
    ),
    server: isResolved
      ? part(kinds.server, childName(object, 'server'), IRREPLACEABLE, serverFields(object, resolved))
      : undefined,
  };
}

export function childrenIn({ ports, trunks, volumes, server: instance }: ServerPlan): Part[] {
  return [...ports, ...trunks, ...volumes, instance].filter((part) => part !== undefined);
}

/** The children to write now. */
export function dueChildren(
  plan: ServerPlan,
  parts: Parts,
  inherited: readonly Child[],
  awaitsAddress: boolean,
): Child[] {
  const present = [...parts.ports, ...parts.trunks, ...parts.volumes, parts.server];
  const known = [...present.map((part) => part?.metadata.name), ...inherited.map(({ name }) => name)];
  const hasBooted =
    Boolean(parts.server && idOf(parts.server)) || inherited.some(({ kind }) => kind === kinds.server);
  // A port cannot become a trunk's parent once a server has it.
  const hasTrunks = plan.trunks.every(
    (trunk) =>
      !trunk || parts.trunks.some(({ metadata, status }) => metadata.name === trunk.name && status?.id),
  );
  // What a server did not boot with, it has no use for.
  const mayCreate = (part: Child) => !hasBooted && (part !== plan.server || (hasTrunks && !awaitsAddress));
  return childrenIn(plan).filter((part) => known.includes(part.name) || mayCreate(part));
}

const refTo = (id: string | undefined) => (id ? byId(id) : undefined);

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
    securityGroupRefs: unlessEmpty(unique(port.securityGroups ?? []).map(refTo)),
    allowedAddressPairs: unlessEmpty(
      port.allowedAddressPairs?.map((pair) => ({ ip: pair.ipAddress, mac: pair.macAddress || undefined })),
    ),
  };
  return {
    ...labelsOf(port, traits),
    networkRef: refTo(port.networkID),
    addresses: unlessEmpty(
      addresses?.map(({ subnet, ipAddress }) => ({ subnetRef: refTo(subnet), ip: ipAddress || undefined })),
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
    qosPolicyRef: refTo(port.qosPolicyID),
    propagateUplinkStatus: port.propagateUplinkStatus,
    valueSpecs: unlessEmpty([...valueSpecs.values()]),
    deleteForeignTrunk: true,
  };
}

function labelsOf({ name, description, tags = [] }: ResolvedPort, { tagless }: CloudTraits): Fields {
  return {
    name,
    description: description || undefined,
    tags: tagless ? undefined : unlessEmpty(unique(tags)),
  };
}

const isVolume = ({ storage }: BlockDevice) => storage.type === 'Volume';

function volumesOf(
  { spec, metadata }: Specified<OpenStackServer>,
  imageId: string | undefined,
): [string, Fields][] {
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
      ? [volume('root', 'Root volume', rootVolume, { imageRef: refTo(imageId) })]
      : []),
    ...additionalBlockDevices
      .filter(isVolume)
      .map(({ name, sizeGiB, storage }) =>
        volume(name, 'Additional block device', { sizeGiB, ...storage.volume }),
      ),
  ];
}

function serverFields(object: Specified<OpenStackServer>, resolved: ResolvedInstance) {
  const { spec, metadata } = object;
  const hints = (spec.schedulerHintAdditionalProperties ?? []).map(
    ({ name, value }) => [name, JSON.stringify(value.bool ?? value.number ?? value.string)] as const,
  );
  const schedulerHints = {
    serverGroupRef: refTo(resolved.serverGroupID),
    typedProperties: hints.length > 0 ? Object.fromEntries(hints) : undefined,
  };
  return {
    name: metadata.name,
    flavorRef: `id:${resolved.flavorID}`,
    ...(spec.rootVolume
      ? { bootVolume: { volumeRef: volumeName(object, 'root') } }
      : { imageRef: refTo(resolved.imageID) }),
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
    keypairRef: refTo(spec.sshKeyName),
    userData: spec.userDataRef?.name ? { secretRef: spec.userDataRef.name } : undefined,
    availabilityZone: spec.availabilityZone || undefined,
    configDrive: spec.configDrive,
    metadata: unlessEmpty(spec.serverMetadata?.map(({ key, value }) => ({ key, value: value || '' }))),
    tags: unlessEmpty(spec.tags),
  } satisfies ObjectOf<typeof kinds.server>['spec']['resource'];
}
