import type { OpenStackFloatingIPPoolSpec } from '../api/kinds.ts';
import { each, refuseIf } from './refusals.ts';
import * as check from './values.ts';

export function poolFaults({ preAllocatedFloatingIPs, maxIPs = 0 }: OpenStackFloatingIPPoolSpec): string[] {
  return [
    ...each(preAllocatedFloatingIPs, 'spec.preAllocatedFloatingIPs', check.address),
    ...refuseIf(maxIPs < -1, 'spec.maxIPs', 'must not be negative, but for -1, which is no limit'),
  ];
}
