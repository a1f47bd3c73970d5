// Looking up what the managed subnets name. A mistake in one that was appended must not stop a cluster that runs.
import { invalidSpec } from '../../causes/index.ts';
import { unique } from '../../common/collections.ts';
import { causesOf, describe, failure } from '../../engine/outcome.ts';
import { subnetPools } from '../../openstack/services/subnet-pools.ts';
import { computeZones } from '../../openstack/services/zones.ts';
import { attempt, mayExist } from '../family/index.ts';
import { lookUpOne } from '../lookups.ts';
import { currentSubnet } from './plan/subnets.ts';
import type { Found, Search } from './state.ts';

export function findSubnetPools(search: Search): Promise<NonNullable<Found['subnetPools']>> {
  const { cloud, ctx, spec } = search;
  const each = (spec.managedSubnets ?? []).map(async ({ subnetPool }, n) => {
    if (!subnetPool || mayExist(currentSubnet(search, n))) return undefined;
    const { value, problem } = await attempt(() => lookUpOne(cloud, ctx.reader, subnetPools, subnetPool));
    if (problem?.state !== 'waiting') return { value, problem };
    // Somebody must supply the pool, or correct the spec.
    return { problem: { ...failure(invalidSpec(describe(problem))), causes: causesOf(problem) } };
  });
  return Promise.all(each);
}

/** A zone may come later, or be down for now, so one that the cloud lacks is no failure. */
export async function warnOfUnknownZones({ cloud, ctx, spec, self, eventsTo }: Search): Promise<void> {
  const named = unique(spec.managedSubnets?.flatMap(({ failureDomains = [] }) => failureDomains) ?? []);
  if (named.every((zone) => self.status?.failureDomains?.some(({ name }) => name === zone))) return;
  const { value: zones } = await attempt(() => cloud.mirror(computeZones).read('', ctx.reader));
  const unknown = named.filter((zone) => zones && !zones.includes(zone));
  if (unknown.length === 0) return;
  const message = `managedSubnets names failure domains that Nova lacks: ${unknown.join(', ')}. It has: ${zones?.join(', ')}`;
  ctx.event({ type: 'Warning', reason: 'UnknownFailureDomain', message }, eventsTo);
}
