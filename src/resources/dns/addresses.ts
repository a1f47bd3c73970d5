// The addresses that a record set takes from other resources.
import { isIPv6 } from 'node:net';
import { z } from 'zod';
import { rule } from '../../engine/schema.ts';
import { recordsOf, textOf } from '../../openstack/connection/untrusted.ts';
import { ref, type Resolved } from '../refs.ts';

// Each is guarded, so that no name is left pointing at an address that has passed to somebody else.
const following = (target: string, ...follows: string[]) => ref(target, { needs: 'id', follows }).optional();

export const addressSource = rule(
  z.object({
    floatingIPRef: following('FloatingIP', 'floatingIP').describe('Its external address.'),
    portRef: following('Port', 'fixedIPs').describe('Its fixed addresses.'),
    loadBalancerRef: following('LoadBalancer', 'vipAddress', 'additionalVIPs').describe('Its VIPs.'),
  }),
  '[has(self.floatingIPRef), has(self.portRef), has(self.loadBalancerRef)].exists_one(given, given)',
  'exactly one of floatingIPRef, portRef and loadBalancerRef must be specified',
);

/** Those that a record of this type can hold. */
export function addressesOf(source: Resolved<z.output<typeof addressSource>>, type: string): string[] {
  const { floatingIP, fixedIPs, vipAddress, additionalVIPs } =
    (source.floatingIPRef ?? source.portRef ?? source.loadBalancerRef)?.observed ?? {};
  return [floatingIP, vipAddress, ...recordsOf(fixedIPs ?? additionalVIPs).map(({ ip }) => ip)]
    .map(textOf)
    .filter((address) => address !== '' && isIPv6(address) === (type === 'AAAA'));
}
