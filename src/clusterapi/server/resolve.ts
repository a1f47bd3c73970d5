// Turns a server's filters into IDs. Status remembers them, and where a move has lost that the children do.
import { unique } from '../../common/collections.ts';
import type { Reader } from '../../common/topics.ts';
import type { Reads } from '../../engine/controller.ts';
import { Interruption, refuse, type Outcome } from '../../engine/outcome.ts';
import type { Cloud } from '../../openstack/clouds.ts';
import { cloudOutcomeOf } from '../../resources/failures.ts';
import { parseLookup } from '../../resources/refs.ts';
import type { PortOptions, ResolvedInstance, ResolvedPort, SecurityGroupParam } from '../api/kinds.ts';
import { inNewSpelling } from '../api/port-security.ts';
import { CLUSTER_NAME } from '../family/labels.ts';
import { lookUpNetwork, lookUpSecurityGroups, lookUpSubnet } from '../lookups.ts';
import { lookUpFlavor, lookUpImage, lookUpServerGroup } from './lookups.ts';
import type { Parts, PortObject } from './parts.ts';
import type { SpecifiedServer } from './plan.ts';
import { INVALID_MACHINE_SPEC } from './spec.ts';

export interface Resolution {
  resolved: ResolvedInstance;
  /** Why the rest is not. */
  problems: Outcome[];
}

type PortIds = Pick<ResolvedPort, 'networkID' | 'fixedIPs' | 'securityGroups'>;

/**
 * Each field is resolved apart from the others, so that a missing image does not hold up the ports. Those that are
 * `open` are looked up again, and keep their former IDs only if the cloud does not answer.
 */
export async function resolveServer(
  cloud: Cloud,
  reads: Reads,
  object: SpecifiedServer,
  parts?: Parts,
  open: readonly string[] = [],
): Promise<Resolution> {
  const { spec, status } = object;
  const { reader } = reads;
  const problems: Outcome[] = [];
  async function resolve<T>(fields: string[], former: T | undefined, lookUp: () => Promise<T>) {
    if (former && !fields.some((field) => open.includes(field))) return former;
    return lookUp().catch((error: unknown) => {
      const problem = cloudOutcomeOf(error);
      problems.push(problem);
      return problem.state === 'failed' && problem.retry ? former : undefined;
    });
  }
  const known = inNewSpelling(status?.resolved ?? {});
  const booted = parts?.server?.spec.resource;
  const imageRef =
    booted?.imageRef ?? parts?.volumes.map((each) => each.spec.resource?.imageRef).find(Boolean);
  const { image, flavor, serverGroup } = spec;
  const ports = spec.ports.map((options, n) => {
    // Address pairs alone can change.
    const { allowedAddressPairs } = options;
    const [stored, ids] = [known?.ports?.[n], idsIn(parts?.ports[n])];
    const former = stored ? { ...stored, allowedAddressPairs } : ids && resolvedPort(object, options, n, ids);
    return resolve(['ports', `ports.${n}`], former, async () =>
      resolvedPort(object, options, n, await lookUpPort(cloud, reader, options, spec.securityGroups, n)),
    );
  });

  const [imageID, flavorID, serverGroupID, resolvedPorts] = await Promise.all([
    resolve(
      ['image'],
      idIn(imageRef) || known?.imageID,
      async () => image.id || (await lookUpImage(cloud, reads, image)).id,
    ),
    resolve(
      ['flavor'],
      idIn(booted?.flavorRef) || known?.flavorID,
      async () => spec.flavorID || (await lookUpFlavor(cloud, reader, { filter: { name: flavor } })).id,
    ),
    serverGroup &&
      resolve(
        ['serverGroup'],
        idIn(booted?.schedulerHints?.serverGroupRef) || known?.serverGroupID,
        async () => serverGroup.id || (await lookUpServerGroup(cloud, reader, serverGroup)).id,
      ),
    Promise.all(ports),
  ]);
  const allPorts = resolvedPorts.every((port) => port !== undefined) ? resolvedPorts : undefined;
  return { resolved: { imageID, flavorID, serverGroupID, ports: allPorts }, problems };
}

function idIn(ref: string | undefined): string | undefined {
  return ref === undefined ? undefined : parseLookup(ref)?.text;
}

function idsIn(port: PortObject | undefined): PortIds | undefined {
  const fields = port?.spec.resource;
  return (
    fields && {
      networkID: idIn(fields.networkRef) ?? '',
      fixedIPs: fields.addresses?.map(({ subnetRef, ip }) => ({ subnet: idIn(subnetRef), ipAddress: ip })),
      securityGroups: fields.securityGroupRefs?.flatMap((ref) => idIn(ref) ?? []),
    }
  );
}

export function resolvedPort(
  object: SpecifiedServer,
  options: PortOptions,
  n: number,
  ids: PortIds,
): ResolvedPort {
  const { spec, metadata } = object;
  const {
    network: _network,
    fixedIPs: _fixedIPs,
    securityGroups: _groups,
    nameSuffix,
    ...settings
  } = options;
  const tags = unique([...(spec.tags ?? []), ...(options.tags ?? [])]);
  const cluster = metadata.labels?.[CLUSTER_NAME] ?? '';
  return {
    ...settings,
    ...ids,
    name: `${metadata.name}-${nameSuffix ?? n}`,
    description: options.description ?? `Created by cluster-api-provider-openstack cluster ${cluster}`,
    tags: tags.length > 0 ? tags : undefined,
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
    fixedIPs: addresses.length > 0 ? resolvedAddresses : undefined,
    securityGroups: groupIds.length > 0 ? unique(resolvedGroups.flat()) : undefined,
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
  return refuse(INVALID_MACHINE_SPEC, `port ${n} names neither a network nor a subnet`);
}
