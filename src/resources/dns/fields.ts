// What zones and record sets share.
import { cloudAtWork, type Cause } from '../../causes/index.ts';
import { int32 } from '../../engine/schema.ts';
import type { Published } from '../../openstack/services/designate.ts';

export const ttl = int32().min(1).max(2147483647);

/** While an update is on its way, the name servers go on answering. */
export function isAnswered({ status, action }: Published): boolean {
  return status === 'ACTIVE' || action === 'UPDATE';
}

/** ERROR is no failure of the resource: Designate recovers from it by itself, and takes edits meanwhile. */
export function unpublished({ status }: Published): Cause[] {
  if (status === 'ERROR') return [{ code: 'NotOnNameServers' }];
  return status === 'PENDING' ? [cloudAtWork("Waiting for Designate's name servers")] : [];
}
