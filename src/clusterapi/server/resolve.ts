// Turns a server's filters into IDs. Status remembers them, and where a move has lost that the children do.
import { unique, unlessEmpty } from '../../common/collections.ts';
import type { Reader } from '../../common/topics.ts';
import { Interruption, refuse, type Outcome } from '../../engine/outcome.ts';
import type { Cloud } from '../../openstack/clouds.ts';
import { flavors } from '../../openstack/services/flavors.ts';
import { lacksTags } from '../../openstack/services/neutron.ts';
import { qosPolicies } from '../../openstack/services/qos-policies.ts';
import { serverGroups } from '../../openstack/services/server-groups.ts';
import type {
  OpenStackServer,
  PortOptions,
  ResolvedInstance,
  ResolvedPort,
  SecurityGroupParam,
  Specified,
} from '../api/kinds.ts';
import { inNewSpelling } from '../api/port-security.ts';
import { CREATED_BY } from '../cluster/names.ts';
import { attempt, CLUSTER_NAME, hasFailed, idIn } from '../family/index.ts';
import { lookUpImage, lookUpNetwork, lookUpOne, lookUpSecurityGroups, lookUpSubnet } from '../lookups.ts';
import type { Parts, PortObject, ServerReads } from './parts.ts';
import type { CloudTraits } from './plan.ts';

type PortIds = Pick<ResolvedPort, 'networkID' | 'fixedIPs' | 'securityGroups' | 'qosPolicyID'>;

/**
 * Each field is resolved apart from the others, so that a missing image does not hold up the ports. Those that are
 * `open` are looked up again, and keep their former IDs only if the cloud does not answer.
 */
export async function resolveServer(
  cloud: Cloud,
  reads: ServerReads,
  object: Specified<OpenStackServer>,
  parts?: Parts,
  open: readonly string[] = [],
): Promise<{ resolved: ResolvedInstance; problems: Outcome[] }> {
  const spec = inNewSpelling(object.spec);
  const { reader } = reads;
  const problems: Outcome[] = [];
  async function resolve<T>(field: string, former: T | undefined, lookUp: () => Promise<T>) {
    if (former && !open.some((each) => `${field}.`.startsWith(`${each}.`))) return former;
    const { value, problem } = await attempt(lookUp);
    if (problem) problems.push(problem);
    return hasFailed(problem) && problem.retry ? former : value;
  }
  const known = inNewSpelling(object.status?.resolved ?? {});
  const booted = parts?.server?.spec.resource;
  const imageRef =
    booted?.imageRef ?? parts?.volumes.map((each) => each.spec.resource?.imageRef).find(Boolean);
  const { image, flavor, serverGroup: group } = spec;
  const ports = spec.ports.map((options, n) => {
    // Address pairs and tags alone can change.
    const changeable = { allowedAddressPairs: options.allowedAddressPairs, tags: tagsOf(object, options) };
    const [stored, ids] = [known.ports?.[n], idsIn(parts?.ports[n])];
    const former = stored ? { ...stored, ...changeable } : ids && resolvedPort(object, options, n, ids);
    return resolve(`ports.${n}`, former, async () =>
      resolvedPort(object, options, n, await lookUpPort(cloud, reader, options, spec.securityGroups, n)),
    );
  });
  const findImage = async () => image.id || (await lookUpImage(cloud, reads, image)).id;
  const findFlavor = async () =>
    spec.flavorID || (await lookUpOne(cloud, reader, flavors, { filter: { name: flavor } })).id;
  const findGroup = async () =>
    group && (group.id || (await lookUpOne(cloud, reader, serverGroups, group)).id);
  const [imageID, flavorID, serverGroupID, resolvedPorts] = await Promise.all([
    resolve('image', idIn(imageRef) || known.imageID, findImage),
    resolve('flavor', idIn(booted?.flavorRef) || known.flavorID, findFlavor),
    resolve('serverGroup', idIn(booted?.schedulerHints?.serverGroupRef) || known.serverGroupID, findGroup),
    Promise.all(ports),
  ]);
  const allPorts = resolvedPorts.every((port) => port !== undefined) ? resolvedPorts : undefined;
  return { resolved: { imageID, flavorID, serverGroupID, ports: allPorts }, problems };
}

function idsIn(port: PortObject | undefined): PortIds | undefined {
  const fields = port?.spec.resource;
  return (
    fields && {
      networkID: idIn(fields.networkRef) ?? '',
      fixedIPs: fields.addresses?.map(({ subnetRef, ip }) => ({ subnet: idIn(subnetRef), ipAddress: ip })),
      securityGroups: fields.securityGroupRefs?.flatMap((ref) => idIn(ref) ?? []),
      qosPolicyID: idIn(fields.qosPolicyRef),
    }
  );
}

function tagsOf({ spec }: Specified<OpenStackServer>, options: PortOptions): string[] | undefined {
  return unlessEmpty(unique([...(spec.tags ?? []), ...(options.tags ?? [])]));
}

export function resolvedPort(
  object: Specified<OpenStackServer>,
  options: PortOptions,
  n: number,
  ids: PortIds,
): ResolvedPort {
  const { spec, metadata } = object;
  const {
    network: _network,
    fixedIPs: _ips,
    securityGroups: _groups,
    qosPolicy: _policy,
    nameSuffix,
    ...settings
  } = options;
  const cluster = metadata.labels?.[CLUSTER_NAME] ?? '';
  return {
    ...settings,
    ...ids,
    name: `${metadata.name}-${nameSuffix ?? n}`,
    description: options.description ?? `${CREATED_BY} cluster ${cluster}`,
    tags: tagsOf(object, options),
    trunk: options.trunk ?? (spec.trunk || undefined),
  };
}

/** What is given by ID costs no request here: the child that uses it finds out whether it exists. */
async function lookUpPort(
  cloud: Cloud,
  reader: Reader,
  options: PortOptions,
  defaultGroups: SecurityGroupParam[] = [],
  n: number,
): Promise<PortIds> {
  const { network, fixedIPs, enablePortSecurity } = options;
  const groups = options.securityGroups?.length ? options.securityGroups : defaultGroups;
  const networkID = network
    ? (network.id ?? (await lookUpNetwork(cloud, reader, network)).id)
    : await networkOfSubnets(cloud, reader, options, n);
  const addresses = (fixedIPs ?? []).map(async ({ subnet, ipAddress }) => ({
    subnet: subnet && (subnet.id ?? (await lookUpSubnet(cloud, reader, subnet, networkID)).id),
    ipAddress,
  }));
  const groupIds = (enablePortSecurity === false ? [] : groups).map(
    async (group) => group.id ?? (await lookUpSecurityGroups(cloud, reader, [group])).map(({ id }) => id),
  );
  const [resolvedAddresses, resolvedGroups] = await Promise.all([
    Promise.all(addresses),
    Promise.all(groupIds),
  ]);
  return {
    networkID,
    fixedIPs: unlessEmpty(resolvedAddresses),
    securityGroups: unlessEmpty(unique(resolvedGroups.flat())),
    // A Port does not look its policy up, so an ID is checked here too.
    qosPolicyID: options.qosPolicy && (await lookUpOne(cloud, reader, qosPolicies, options.qosPolicy)).id,
  };
}

/** The first subnet that is unambiguous decides. The others may be so once the network is known. */
async function networkOfSubnets(cloud: Cloud, reader: Reader, { fixedIPs = [] }: PortOptions, n: number) {
  let ambiguity: Interruption | undefined;
  for (const subnet of fixedIPs.flatMap((fixed) => fixed.subnet ?? [])) {
    try {
      return (await lookUpSubnet(cloud, reader, subnet)).network_id;
    } catch (error) {
      if (!(error instanceof Interruption) || error.outcome.state !== 'failed') throw error;
      ambiguity ??= error;
    }
  }
  if (ambiguity) throw ambiguity;
  return refuse({ code: 'InvalidMachineSpec', problem: `port ${n} names neither a network nor a subnet` });
}

/** A port keeps the way in which it was made trusted, even if the cloud has since gained the other. */
export async function traitsOf(
  { api }: Cloud,
  { ports = [] }: ResolvedInstance,
  parts: Parts,
): Promise<CloudTraits> {
  const matters =
    ports.some(({ profile }) => profile?.trustedVF) &&
    !parts.ports.some((port) => port?.spec.resource?.bindingProfile?.trusted);
  return {
    hasTrustedVif: matters && (await api.hasExtension('port-trusted-vif')),
    tagless: await lacksTags(api),
  };
}
