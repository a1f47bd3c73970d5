// The floating IP of `floatingIPPoolRef`: claimed from any IPAM provider, and lent to one of the server's ports.
import { isIPv4 } from 'node:net';
import { awaitsObject, awaitsPart, invalidSpec } from '../../causes/index.ts';
import { unique } from '../../common/collections.ts';
import { conditionOf } from '../../engine/conditions.ts';
import { refuse, waitFor } from '../../engine/outcome.ts';
import {
  apiVersionOf,
  controlledBy,
  isDeleting,
  withoutFinalizers,
  type KubeObject,
} from '../../kube/objects.ts';
import type { Cloud } from '../../openstack/clouds.ts';
import { findExactly } from '../../openstack/searches.ts';
import { floatingIps } from '../../openstack/services/floating-ips.ts';
import { ports } from '../../openstack/services/ports.ts';
import { INTERFACE_OWNERS, routers } from '../../openstack/services/routers.ts';
import type { Envelope } from '../../resources/envelope.ts';
import { WATCH_FILTER } from '../../resources/labels.ts';
import { ipAddressClaims, ipAddresses, type IPAddressClaim } from '../api/core.ts';
import {
  INFRASTRUCTURE_GROUP,
  openStackFloatingIPPools,
  type OpenStackServer,
  type PoolRef,
} from '../api/kinds.ts';
import * as kinds from '../child-kinds.ts';
import { childName, CLUSTER_NAME, labelOf, type Child } from '../family/index.ts';
import { addressesOn, type Parts, type PortAddress, type ServerReads, type ServerRun } from './parts.ts';

/** Keeps the address from going back to its pool while a port has it. */
export const CLAIM_FINALIZER = 'openstackmachine.infrastructure.cluster.x-k8s.io/ip-claim';

const CLAIM_SUFFIX = '-floating-ip-address';
/** Before CAPO had OpenStackServers, the machine of the same name owned the claim. */
const CLAIMANT_KINDS = ['OpenStackServer', 'OpenStackMachine'];

const claimName = ({ metadata }: KubeObject) => metadata.name + CLAIM_SUFFIX;

/** By its name, since a restored backup may have lost its owners. */
export function claimantsOf({ metadata }: IPAddressClaim): { kind: string; name: string }[] {
  return CLAIMANT_KINDS.map((kind) => ({ kind, name: metadata.name.slice(0, -CLAIM_SUFFIX.length) }));
}

function claimFor(server: OpenStackServer, { apiGroup, kind, name }: PoolRef): IPAddressClaim {
  const { namespace, labels = {} } = server.metadata;
  const passedOn = Object.entries(labels).filter(([key]) => key === CLUSTER_NAME || key === WATCH_FILTER);
  return {
    apiVersion: apiVersionOf(ipAddressClaims),
    kind: ipAddressClaims.kind,
    metadata: {
      name: claimName(server),
      namespace,
      labels: Object.fromEntries(passedOn),
      ownerReferences: [controlledBy(server)],
      finalizers: [CLAIM_FINALIZER],
    },
    spec: { poolRef: { apiGroup: apiGroup || INFRASTRUCTURE_GROUP, kind, name } },
  };
}

function isClaimOf(server: KubeObject, { metadata }: IPAddressClaim): boolean {
  const owners = metadata.ownerReferences ?? [];
  return owners.some(({ kind, name }) => CLAIMANT_KINDS.includes(kind) && name === server.metadata.name);
}

/** The address that the pool has given. Until it has, this ends the run. */
export async function claimAddress(ctx: ServerRun['ctx'], pool: PoolRef): Promise<string> {
  const claim = (await ctx.get(ipAddressClaims, claimName(ctx.self))) ?? (await createClaim(ctx, pool));
  const [{ kind }, { name }] = [claim, claim.metadata];
  if (!isClaimOf(ctx.self, claim))
    refuse(invalidSpec(`${labelOf(claim)} already exists and is not this server's`));
  const bound = claim.status?.addressRef?.name;
  const asked = claim.spec.poolRef;
  if (asked.kind !== pool.kind || asked.name !== pool.name) {
    await releaseClaim(ctx);
    waitFor(awaitsObject(kind, name, 'deleted'));
  }
  if (!bound) {
    const why = conditionOf(claim, 'Ready')?.message;
    waitFor({
      code: 'AwaitsAddress',
      kind,
      name,
      pool: `${pool.kind}/${pool.name}`,
      said: why ? `: ${why}` : '',
    });
  }
  const address =
    (await ctx.get(ipAddresses, bound)) ?? waitFor(awaitsObject(ipAddresses.kind, bound, 'created'));
  return address.spec.address;
}

/** Another provider's pools cannot be read. */
export async function isMissingPool(reads: ServerReads, pool: PoolRef | undefined): Promise<boolean> {
  return (
    pool?.kind === openStackFloatingIPPools.kind && !(await reads.get(openStackFloatingIPPools, pool.name))
  );
}

async function createClaim(ctx: ServerRun['ctx'], pool: PoolRef): Promise<IPAddressClaim> {
  if (!(await ctx.isInstalled(ipAddressClaims)))
    waitFor(
      awaitsPart(`Cluster API's CRD ${ipAddressClaims.plural}.${ipAddressClaims.group} to be installed`),
    );
  const claim = await ctx.create(ipAddressClaims, claimFor(ctx.self, pool));
  const message = `Creating IPAddressClaim ${claim.metadata.namespace}/${claim.metadata.name}`;
  ctx.event({ type: 'Normal', reason: 'CreatingIPAddressClaim', message });
  return claim;
}

/** From here on the address is the pool's to look after, whatever becomes of the server. */
export async function releaseClaim(ctx: ServerRun['ctx']): Promise<void> {
  const claim = ctx.self.spec?.floatingIPPoolRef && (await ctx.get(ipAddressClaims, claimName(ctx.self)));
  if (!claim || !isClaimOf(ctx.self, claim)) return;
  if (!isDeleting(claim)) await ctx.delete(ipAddressClaims, claim);
  await ctx.edit(ipAddressClaims, claim, (current) => withoutFinalizers(current, CLAIM_FINALIZER));
}

type Target = Pick<PortAddress, 'portRef' | 'ip'>;

/** The child that puts a floating IP on a port. It is named after the address and after `namesake`. */
export function associationFor(namesake: KubeObject, address: string, to: Target, around: Envelope): Child {
  const spec = { ...around, floatingIPRef: `name:${address}`, portRef: to.portRef, fixedIP: to.ip };
  return { kind: kinds.association, name: childName(namesake, `address-${address}`), spec };
}

/** The first address whose subnet is routed to the floating IP's network. It is chosen once. */
export async function chooseTarget(cloud: Cloud, parts: Parts, address: string): Promise<Target> {
  const chosen: Record<string, unknown> = { ...parts.association?.spec };
  const { portRef, fixedIP } = chosen;
  if (typeof portRef === 'string' && typeof fixedIP === 'string') return { portRef, ip: fixedIP };
  if (!parts.ports.every((port) => port?.status?.id)) waitFor(awaitsPart('the ports to be created'));
  const candidates = addressesOn(parts.ports).filter(({ ip }) => isIPv4(ip));
  const [first, second] = candidates;
  if (!first) refuse(invalidSpec(`no port has an IPv4 address for the floating IP ${address}`));
  if (!second) return first;

  const routed = await subnetsRoutedTo(cloud, address, unique(candidates.map(({ networkId }) => networkId)));
  const target = candidates.find(({ subnetId }) => routed.includes(subnetId));
  if (!target)
    throw new Error(`no port is on a subnet that is routed to the network of the floating IP ${address}`);
  return target;
}

async function subnetsRoutedTo({ api }: Cloud, address: string, networkIds: string[]): Promise<string[]> {
  const [[ip], interfaces] = await Promise.all([
    findExactly(api, floatingIps, { floating_ip_address: address }),
    ports.list(api, { network_id: networkIds, device_owner: INTERFACE_OWNERS }),
  ]);
  if (!ip) throw new Error(`the floating IP ${address} does not exist`);
  if (interfaces.length === 0) return [];
  const attached = await routers.list(api, { id: unique(interfaces.map(({ device_id }) => device_id)) });
  const gateways = attached.filter(
    (router) => router.external_gateway_info?.network_id === ip.floating_network_id,
  );
  return interfaces
    .filter(({ device_id }) => gateways.some(({ id }) => id === device_id))
    .flatMap(({ fixed_ips }) => fixed_ips.map(({ subnet_id }) => subnet_id));
}
