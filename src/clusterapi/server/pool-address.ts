// The floating IP of `floatingIPPoolRef`: claimed from any IPAM provider, and lent to one of the server's ports.
import { isIPv4 } from 'node:net';
import { unique } from '../../common/collections.ts';
import { nameOf } from '../../engine/cache.ts';
import { conditionOf } from '../../engine/conditions.ts';
import type { Context, Reads } from '../../engine/controller.ts';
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
import { WATCH_FILTER } from '../../resources/labels.ts';
import { INVALID, waitingFor } from '../../resources/messages.ts';
import { ipAddressClaims, ipAddresses, type IPAddressClaim } from '../api/core.ts';
import {
  INFRASTRUCTURE_GROUP,
  openStackFloatingIPPools,
  type IdentityRef,
  type OpenStackServer,
  type PoolRef,
} from '../api/kinds.ts';
import { childName, type Child } from '../family/children.ts';
import { credentialsRefOf } from '../family/identity.ts';
import { CLUSTER_NAME } from '../family/labels.ts';
import { addressesOn, partKinds, type Parts, type PortAddress } from './parts.ts';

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

export function claimFor(server: OpenStackServer, { apiGroup, kind, name }: PoolRef): IPAddressClaim {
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
export async function claimAddress(ctx: Context<OpenStackServer>, pool: PoolRef): Promise<string> {
  const claim = (await ctx.get(ipAddressClaims, claimName(ctx.self))) ?? (await createClaim(ctx, pool));
  const label = `${ipAddressClaims.kind}/${claim.metadata.name}`;
  if (!isClaimOf(ctx.self, claim)) refuse(INVALID, `${label} already exists and is not this server's`);
  const bound = claim.status?.addressRef?.name;
  const asked = claim.spec.poolRef;
  if (asked.kind !== pool.kind || asked.name !== pool.name) {
    await releaseClaim(ctx);
    waitFor(waitingFor(claim.kind, claim.metadata.name, 'deleted'));
  }
  if (!bound) {
    const why = conditionOf(claim, 'Ready')?.message;
    waitFor(
      `Waiting for ${label} to be given an address by ${pool.kind}/${pool.name}${why ? `: ${why}` : ''}`,
    );
  }
  const address =
    (await ctx.get(ipAddresses, bound)) ?? waitFor(waitingFor(ipAddresses.kind, bound, 'created'));
  return address.spec.address;
}

/** Another provider's pools cannot be read. */
export async function isMissingPool(reads: Reads, pool: PoolRef | undefined): Promise<boolean> {
  return (
    pool?.kind === openStackFloatingIPPools.kind && !(await reads.get(openStackFloatingIPPools, pool.name))
  );
}

async function createClaim(ctx: Context<OpenStackServer>, pool: PoolRef): Promise<IPAddressClaim> {
  if (!(await ctx.isInstalled(ipAddressClaims)))
    waitFor(`Waiting for Cluster API's CRD ${nameOf(ipAddressClaims)} to be installed`);
  const claim = await ctx.create(ipAddressClaims, claimFor(ctx.self, pool));
  const message = `Creating IPAddressClaim ${claim.metadata.namespace}/${claim.metadata.name}`;
  ctx.event({ type: 'Normal', reason: 'CreatingIPAddressClaim', message });
  return claim;
}

/** From here on the address is the pool's business, whatever becomes of the server. */
export async function releaseClaim(ctx: Context<OpenStackServer>): Promise<void> {
  const claim = ctx.self.spec?.floatingIPPoolRef && (await ctx.get(ipAddressClaims, claimName(ctx.self)));
  if (!claim || !isClaimOf(ctx.self, claim)) return;
  if (!isDeleting(claim)) await ctx.delete(ipAddressClaims, claim);
  await ctx.edit(ipAddressClaims, claim, (current) => withoutFinalizers(current, CLAIM_FINALIZER));
}

export interface Loan {
  address: string;
  to: Pick<PortAddress, 'portRef' | 'ip'>;
  identityRef: IdentityRef;
  /** How often it is put back if somebody has taken it off. */
  resyncPeriod: string;
}

/** The child that lends a floating IP to a port. It is named after the address and after `namesake`. */
export function associationFor(
  namesake: KubeObject,
  { address, to, identityRef, resyncPeriod }: Loan,
): Child {
  return {
    kind: partKinds.associations,
    name: childName(namesake, `address-${address}`),
    spec: {
      cloudCredentialsRef: credentialsRefOf(identityRef),
      resyncPeriod,
      floatingIPRef: `name:${address}`,
      portRef: to.portRef,
      fixedIP: to.ip,
    },
  };
}

/** The first address whose subnet is routed to the floating IP's network. It is chosen once. */
export async function chooseTarget(cloud: Cloud, parts: Parts, address: string): Promise<Loan['to']> {
  const chosen: Record<string, unknown> = { ...parts.association?.spec };
  const { portRef, fixedIP } = chosen;
  if (typeof portRef === 'string' && typeof fixedIP === 'string') return { portRef, ip: fixedIP };
  if (!parts.ports.every((port) => port?.status?.id)) waitFor('Waiting for the ports to be created');
  const candidates = addressesOn(parts.ports).filter(({ ip }) => isIPv4(ip));
  const [first, second] = candidates;
  if (!first) refuse(INVALID, `no port has an IPv4 address for the floating IP ${address}`);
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
