import { defineController, type Controller } from '../../engine/controller.ts';
import { done, waiting } from '../../engine/outcome.ts';
import { hasFinalizer, isDeleting, type Kind } from '../../kube/objects.ts';
import { resourceKinds } from '../../resources/index.ts';
import { isBeingMoved } from '../../resources/labels.ts';
import { waitingFor } from '../../resources/messages.ts';
import { clusters, machines } from '../api/core.ts';
import { openStackClusters, type OpenStackCluster } from '../api/kinds.ts';
import { childWrites } from '../family/children.ts';
import { familyKinds } from '../family/composition.ts';
import { isHalted } from '../family/halts.ts';
import { identityKinds } from '../family/identity.ts';
import { CLUSTER_NAME } from '../family/labels.ts';
import { asV1beta1, warnOfFaults } from '../family/parent.ts';
import { isManagedElsewhere } from '../family/pause.ts';
import type { ProviderOptions } from '../options.ts';
import { build } from './build.ts';
import { childKinds, ownerNameOf } from './children.ts';
import { CLUSTER_FINALIZER } from './take-over.ts';
import { tearDown } from './teardown.ts';

export function clusterController(options: ProviderOptions): Controller {
  return defineController<OpenStackCluster, Kind, Kind>({
    name: 'openstackcluster',
    kind: openStackClusters,
    reads: [...resourceKinds, ...familyKinds, ...identityKinds, machines],
    writes: childWrites(childKinds),
    writesStatus: true,
    selects: (cluster) => !isDeleting(cluster) || hasFinalizer(cluster, CLUSTER_FINALIZER),
    lane: ({ spec }) => JSON.stringify([openStackClusters.kind, spec?.identityRef]),

    async reconcile(ctx) {
      const { spec, metadata } = ctx.self;
      const owner = ownerNameOf(ctx.self);
      const clusterName = owner ?? metadata.labels?.[CLUSTER_NAME] ?? metadata.name;
      if (!spec || isBeingMoved(ctx.self) || isManagedElsewhere(ctx.self)) return done;
      // Only a Cluster that can be seen can say that it is not paused. One that has gone holds up no deletion.
      const isOwned = owner !== undefined && (await ctx.get(clusters, owner)) !== undefined;
      if (await isHalted(ctx, clusterName, clusters)) return done;
      if (isDeleting(ctx.self)) return tearDown(ctx, options, { spec, clusterName });
      if (!isOwned) return waiting([waitingFor(clusters.kind, clusterName, 'created')]);
      warnOfFaults(ctx, asV1beta1(ctx.self));
      return build(ctx, options, { spec, clusterName });
    },
  });
}
