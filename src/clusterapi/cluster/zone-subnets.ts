// Which of a cluster's managed subnets a machine's port goes on.
import { awaitsPart } from '../../causes/index.ts';
import { groupBy } from '../../common/collections.ts';
import { ipVersionOf } from '../../common/ip.ts';
import { waitFor } from '../../engine/outcome.ts';
import type { OpenStackCluster, SubnetParam } from '../api/kinds.ts';

/**
 * One for each IP version: the last that names the zone, else the last that names none, else the first. The last wins
 * so that a subnet which is full can be relieved by appending another. Undefined where zones play no part.
 */
export function subnetsForZone(
  { spec, status }: Pick<OpenStackCluster, 'spec' | 'status'>,
  zone: string | undefined,
): SubnetParam[] | undefined {
  const zones = spec?.managedSubnets?.map(({ failureDomains = [] }) => failureDomains) ?? [];
  const own = zones.findLastIndex((each) => zone && each.includes(zone));
  if (own < 0 && (spec?.primarySubnet || zones.flat().length === 0)) return undefined;

  // Status lists them in the order of the spec.
  const ready = (status?.network?.subnets ?? []).map((subnet, n) => ({ ...subnet, zones: zones[n] ?? [] }));
  if (own >= ready.length) waitFor(awaitsPart(`the cluster's subnet for the failure domain ${zone}`));
  return [...groupBy(ready, ({ cidr }) => ipVersionOf(cidr)).values()].map((some) => {
    const chosen =
      some.findLast((each) => zone && each.zones.includes(zone)) ??
      some.findLast((each) => each.zones.length === 0) ??
      some[0];
    return { id: chosen?.id };
  });
}
