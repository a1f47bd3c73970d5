// A bastion is the way into its cluster, so it is given up only for one that can be built.
import type { Reads } from '../../engine/controller.ts';
import { describe, refuse } from '../../engine/outcome.ts';
import { isDeleting } from '../../kube/objects.ts';
import { floatingIps } from '../../openstack/services/floating-ips.ts';
import { cloudOutcomeOf } from '../../resources/failures.ts';
import { INVALID } from '../../resources/messages.ts';
import { readAll } from '../lookups.ts';
import { requireBuildable } from '../server/preflight.ts';
import type { Search } from './find.ts';
import { ownAddress } from './plan/addresses.ts';
import { bastionReplacement } from './plan/bastion.ts';
import type { Inputs } from './plan/step.ts';
import { childIn, roles, type Found } from './situation.ts';
import { hasBastionAddress } from './wishes.ts';

/** Why the bastion, or its address, must stay although the spec asks for another. */
export async function findBastionRefusal(
  reads: Reads,
  { cloud }: Search,
  inputs: Inputs,
): Promise<Found['bastionRefusal']> {
  const existing = childIn(inputs, roles.bastion);
  if (!existing || isDeleting(existing)) return undefined;
  try {
    const spec = bastionReplacement(inputs);
    if (spec) await requireBuildable(cloud, reads, { ...existing, spec, status: undefined });
    // The address that it has may be its own, or one that an earlier spec named.
    const address = hasBastionAddress(inputs.spec) && inputs.spec.bastion?.floatingIP;
    const attached = existing.status?.addresses?.filter(({ type }) => type === 'ExternalIP') ?? [];
    const isOther = attached.length > 0 && attached.every((each) => each.address !== address);
    if (address && isOther && address !== ownAddress(inputs, roles.bastionAddress)) {
      const [ip] = await readAll(cloud, reads.reader, floatingIps, { floating_ip_address: address });
      if (!ip) refuse(INVALID, `the floating IP ${address} does not exist: allocate it first`);
      if (ip.port_id) refuse(INVALID, `the floating IP ${address} is in use on port ${ip.port_id}`);
    }
    return undefined;
  } catch (error) {
    const outcome = cloudOutcomeOf(error);
    return {
      outcome,
      message: `The bastion stays as it is until its new spec can be built: ${describe(outcome)}`,
    };
  }
}
