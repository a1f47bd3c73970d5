import { defineController, type Controller } from '../../engine/controller.ts';
import { done, waiting } from '../../engine/outcome.ts';
import { isDeleting } from '../../kube/objects.ts';
import { isBeingMoved } from '../../resources/labels.ts';
import { ipAddressClaims, ipAddresses, type IPAddressClaim } from '../api/core.ts';
import { openStackFloatingIPPools } from '../api/kinds.ts';
import { familyKinds } from '../family/composition.ts';
import { isClusterPaused, isPaused, READY, report } from '../family/index.ts';
import { clusterNameOf, isIssuedTo, poolNameOf } from './objects.ts';
import { unboundVerdict } from './status.ts';

/** The status of the claims on our pools. It is not the pool's controller, because the pool may not exist. */
export function claimController(): Controller {
  return defineController<IPAddressClaim, (typeof familyKinds)[number] | typeof ipAddresses>({
    name: 'ipaddressclaim',
    kind: ipAddressClaims,
    reads: [...familyKinds, ipAddresses],
    writes: [],
    writesStatus: true,
    selects: (claim) => poolNameOf(claim) !== undefined && !isDeleting(claim) && !isBeingMoved(claim),

    async reconcile(ctx) {
      const claim = ctx.self;
      if ((await isPaused(ctx)) || (await isClusterPaused(ctx, clusterNameOf(claim)))) return done;
      const { name } = claim.metadata;
      const issued = await ctx.get(ipAddresses, name);
      if (issued && isIssuedTo(issued, claim)) {
        await report(ctx, { ...claim.status, addressRef: { name } }, { Ready: READY });
        return done;
      }
      const pool = await ctx.get(openStackFloatingIPPools, claim.spec.poolRef.name);
      const verdict = unboundVerdict(claim, issued, pool);
      await report(ctx, { ...claim.status }, { Ready: verdict });
      return waiting([{ code: 'Unclassified', said: verdict.message ?? verdict.reason }]);
    },
  });
}
