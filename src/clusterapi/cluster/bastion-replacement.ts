// A bastion is the way into its cluster, so it is given up only for one that can be built.
import { invalidSpec } from '../../causes/index.ts';
import { describe, failure, refuse, type Outcome } from '../../engine/outcome.ts';
import { isDeleting } from '../../kube/objects.ts';
import { floatingIps } from '../../openstack/services/floating-ips.ts';
import { attempt, hasFailed } from '../family/index.ts';
import { readAll } from '../lookups.ts';
import { requireBuildable } from '../server/preflight.ts';
import { ownAddress } from './plan/addresses.ts';
import { bastionReplacement } from './plan/bastion.ts';
import { hasBastionAddress } from './spec.ts';
import { childIn, roles, type Inputs, type Search } from './state.ts';

/** Why the bastion, or its address, must stay although the spec asks for another. */
export async function findBastionRefusal(
  { cloud, ctx }: Search,
  inputs: Inputs,
): Promise<Outcome | undefined> {
  const existing = childIn(inputs, roles.bastion);
  if (!existing || isDeleting(existing)) return undefined;
  const { problem } = await attempt(async () => {
    const spec = bastionReplacement(inputs);
    if (spec) await requireBuildable(cloud, ctx, { ...existing, spec, status: undefined });
    // The address that it has may be its own, or one that an earlier spec named.
    const address = hasBastionAddress(inputs.spec) && inputs.spec.bastion?.floatingIP;
    const attached = existing.status?.addresses?.filter(({ type }) => type === 'ExternalIP') ?? [];
    const isOther = attached.length > 0 && attached.every((each) => each.address !== address);
    if (!address || !isOther || address === ownAddress(inputs, roles.bastionAddress)) return;
    const [ip] = await readAll(cloud, ctx.reader, floatingIps, { floating_ip_address: address });
    if (!ip) refuse(invalidSpec(`the floating IP ${address} does not exist: allocate it first`));
    if (ip.port_id) refuse(invalidSpec(`the floating IP ${address} is in use on port ${ip.port_id}`));
  });
  const retry = hasFailed(problem) && problem.retry;
  return (
    problem && {
      ...failure({ code: 'BastionKept', problem: describe(problem), field: 'spec.bastion' }),
      retry,
    }
  );
}
