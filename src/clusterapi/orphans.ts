// A create can take effect after its maker has gone. Nobody is then left to take the maker's finalizer off.
import { defineController, type Controller } from '../engine/controller.ts';
import { done } from '../engine/outcome.ts';
import { hasFinalizer, isDeleting, withoutFinalizers, type Kind, type KubeObject } from '../kube/objects.ts';
import { serverGroup } from '../resources/compute/server-group.ts';
import { ipAddressClaims, ipAddresses } from './api/core.ts';
import { familyKinds } from './family/composition.ts';
import { isPaused, parentKinds } from './family/index.ts';
import { MEMBERS_FINALIZER, membersOf } from './machine/server-group.ts';
import { ADDRESS_FINALIZER } from './pool/objects.ts';
import { CLAIM_FINALIZER, claimantsOf } from './server/pool-address.ts';

function orphanController<T extends KubeObject>(
  kind: Kind<T>,
  finalizer: string,
  makersOf: (object: T) => readonly { kind: string; name: string }[],
): Controller {
  return defineController<T, (typeof familyKinds)[number]>({
    // The name is a label of the metrics.
    name: `stray-${kind.kind.toLowerCase()}`,
    kind,
    reads: familyKinds,
    writes: [],
    writesStatus: false,
    selects: (object) => isDeleting(object) && hasFinalizer(object, finalizer),

    async reconcile(ctx) {
      if (await isPaused(ctx)) return done;
      for (const maker of makersOf(ctx.self)) {
        const makerKind = parentKinds.find((each) => each.kind === maker.kind);
        if (makerKind && (await ctx.get(makerKind, maker.name))) return done;
      }
      await ctx.editSelf((object) => withoutFinalizers(object, finalizer));
      return done;
    },
  });
}

export const orphanedClaimController = () => orphanController(ipAddressClaims, CLAIM_FINALIZER, claimantsOf);

export const orphanedAddressController = () =>
  orphanController(ipAddresses, ADDRESS_FINALIZER, ({ spec }) => [spec.poolRef]);

export const orphanedServerGroupController = () =>
  orphanController(serverGroup, MEMBERS_FINALIZER, membersOf);
