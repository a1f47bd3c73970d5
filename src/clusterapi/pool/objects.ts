// The objects around a pool: the claims on it, the IPAddresses that it issues, and its FloatingIP children.
import { unique } from '../../common/collections.ts';
import type { Index } from '../../engine/controller.ts';
import {
  apiVersionOf,
  controlledBy,
  isDeleting,
  keyOf,
  type KubeObject,
  type ObjectOf,
} from '../../kube/objects.ts';
import type { ManagedOptions } from '../../resources/envelope.ts';
import { ipAddressClaims, ipAddresses, type IPAddress, type IPAddressClaim } from '../api/core.ts';
import {
  INFRASTRUCTURE_GROUP,
  openStackFloatingIPPools,
  type OpenStackFloatingIPPool,
  type Specified,
} from '../api/kinds.ts';
import * as kinds from '../child-kinds.ts';
import { CREATED_BY } from '../cluster/names.ts';
import { byId, CLUSTER_NAME, envelope, finalizerOf, type Child } from '../family/index.ts';

/** Keeps an IPAddress until its address is back in the pool. */
export const ADDRESS_FINALIZER = `${finalizerOf(openStackFloatingIPPools)}/delete-floating-ip`;

const MAX_TEXT = 255;

export type Pool = Specified<OpenStackFloatingIPPool>;
/** A FloatingIP child: an address that the pool owns. A borrowed address has none. */
export type Allocation = ObjectOf<typeof kinds.floatingIp>;
export type OnDelete = NonNullable<ManagedOptions['onDelete']>;

/** Undefined where it is another provider's. */
export function poolNameOf({ spec: { poolRef } }: IPAddressClaim | IPAddress): string | undefined {
  const isOurs = poolRef.kind === openStackFloatingIPPools.kind && poolRef.apiGroup === INFRASTRUCTURE_GROUP;
  return isOurs ? poolRef.name : undefined;
}

export const byPool: Index<IPAddressClaim | IPAddress> = {
  keysOf(object) {
    const name = poolNameOf(object);
    return name === undefined ? [] : [keyOf({ namespace: object.metadata.namespace, name })];
  },
};

export function clusterNameOf({ spec, metadata }: IPAddressClaim): string | undefined {
  return spec.clusterName || metadata.labels?.[CLUSTER_NAME];
}

/** A restored backup may have lost it. */
export function claimUidOf({ metadata }: IPAddress): string | undefined {
  return metadata.ownerReferences?.find(({ kind }) => kind === ipAddressClaims.kind)?.uid;
}

/** The garbage collector keeps what still has one owner, and takes off the reference to the other. */
export function hasLostClaim(issued: IPAddress): boolean {
  const isPools = issued.metadata.ownerReferences?.some(({ kind }) => kind === openStackFloatingIPPools.kind);
  return isPools === true && claimUidOf(issued) === undefined;
}

/** Not if it was issued to an earlier claim of the same name. */
export function isIssuedTo(issued: IPAddress, claim: IPAddressClaim): boolean {
  const { name, uid } = claim.metadata;
  // A claim that is deleted in the foreground loses its dependents' references before it goes.
  const isSame = hasLostClaim(issued) ? isDeleting(claim) : (claimUidOf(issued) ?? uid) === uid;
  return issued.spec.claimRef.name === name && poolNameOf(issued) === poolNameOf(claim) && isSame;
}

/** Its owners are those that Cluster API's IPAM contract gives it. */
export function ipAddressFor(claim: IPAddressClaim, address: string, pool: Pool): IPAddress {
  const { name, namespace } = claim.metadata;
  return {
    apiVersion: apiVersionOf(ipAddresses),
    kind: ipAddresses.kind,
    metadata: {
      name,
      namespace,
      finalizers: [ADDRESS_FINALIZER],
      ownerReferences: [controlledBy(claim), { ...controlledBy(pool), controller: false }],
    },
    spec: { address, prefix: 32, claimRef: { name }, poolRef: claim.spec.poolRef },
  };
}

export function borrowedBy({ spec }: Pool): string[] {
  return unique(spec.preAllocatedFloatingIPs ?? []);
}

/** Unknown until the child has reported, which after a move it must do again. */
export function addressOf({ spec, status }: Allocation): string | undefined {
  return status?.resource?.floatingIP ?? spec.resource?.floatingIP;
}

export function onDeleteOf({ spec }: Pool): OnDelete {
  return spec.reclaimPolicy === 'Retain' ? 'detach' : 'delete';
}

/** CAPO's description and tag. */
export function signatureOf({ metadata: { name } }: KubeObject) {
  return {
    description: `${CREATED_BY} OpenStackFloatingIPPool ${name}`.slice(0, MAX_TEXT),
    tag: `cluster-api-provider-openstack-fip-pool-${name}`.slice(0, MAX_TEXT),
  };
}

/** What a child is given once, when it is made. */
type Origin = Pick<NonNullable<Allocation['spec']['resource']>, 'floatingNetworkRef' | 'floatingIP' | 'tags'>;

/** Where Neutron has no tags, the description alone signs an address. */
export function originOn(pool: Pool, networkId: string, tagless: boolean): Origin {
  return { floatingNetworkRef: byId(networkId), tags: tagless ? undefined : [signatureOf(pool).tag] };
}

export function allocation(
  pool: Pool,
  name: string,
  { floatingNetworkRef, floatingIP, tags }: Origin = {},
  onDelete = onDeleteOf(pool),
): Child<Allocation> {
  const resource = { description: signatureOf(pool).description, tags, floatingNetworkRef, floatingIP };
  // Made again, it would be another address than the one that its claim was given.
  const around = envelope(pool.spec.identityRef, undefined, {
    onDelete,
    onLoss: 'fail',
    foreignItems: 'keep',
  });
  return { kind: kinds.floatingIp, name, spec: { ...around, resource } };
}
