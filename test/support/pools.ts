// Floating IP pools and their claims.
import { expect } from 'vitest';
import { ipAddressClaims, ipAddresses } from '../../src/clusterapi/api/core.ts';
import { openStackFloatingIPPools as pools } from '../../src/clusterapi/api/kinds.ts';
import { conditionOf } from '../../src/engine/conditions.ts';
import { identityOf } from './capi.ts';
import { externalNetworkId } from './clusters.ts';

export const poolRef = (name) => ({ apiGroup: pools.group, kind: pools.kind, name });

export async function applyPool(world, name, spec, metadata?) {
  const usual = { identityRef: identityOf(world), floatingIPNetwork: { id: await externalNetworkId(world) } };
  return world.apply(pools, name, { spec: { ...usual, ...spec } }, metadata);
}

export function applyClaim(world, name, pool, clusterName?) {
  return world.apply(ipAddressClaims, name, { spec: { poolRef: poolRef(pool), clusterName } });
}

export function claimSays(world, name, expected) {
  return world.until(ipAddressClaims, name, (claim) =>
    expect(conditionOf(claim, 'Ready')).toMatchObject(expected),
  );
}

/** Waits until a claim is bound, and returns its address. */
export async function boundAddress(world, name) {
  const { status } = await claimSays(world, name, { status: 'True' });
  return (await world.get(ipAddresses, status.addressRef.name)).spec.address;
}

/** Waits until a pool's three lists are these, in any order. */
export function poolLists(world, name, { claimed = [], available = [], failed = [] }) {
  const sorted = (lists) => lists.map((list = []) => list.toSorted((a, b) => a.localeCompare(b)));
  return world.until(pools, name, ({ status }) =>
    expect(sorted([status.claimedIPs, status.availableIPs, status.failedIPs])).toEqual(
      sorted([claimed, available, failed]),
    ),
  );
}
