import { clusters } from '../api/core.ts';
import { openStackClusters } from '../api/kinds.ts';
import * as kinds from '../child-kinds.ts';
import { CLUSTER_NAME, defineParent, ownerNamed } from '../family/index.ts';
import { takeOverCluster } from '../take-over/cluster.ts';
import { clusterReport } from './conditions.ts';
import { reopened } from './correctable.ts';
import { childRoles, deletionReport, machinesLeft, tearDownCluster } from './deletion.ts';
import { lookUpCluster } from './look-up.ts';
import { cloudNames } from './names.ts';
import { planCluster } from './plan/index.ts';
import { clusterReads } from './state.ts';
import { inputsOf } from './status.ts';

export const clusterController = defineParent({
  kind: openStackClusters,
  owner: clusters,
  roles: childRoles,
  reads: clusterReads,
  async around({ self }) {
    const { labels, name, namespace } = self.metadata;
    const clusterName = ownerNamed(self, clusters)?.name ?? labels?.[CLUSTER_NAME] ?? name;
    return { clusterName, names: cloudNames(namespace, clusterName) };
  },
  takeOver: takeOverCluster,
  lookUp: async (run) => lookUpCluster({ ...reopened(run), cloud: await run.openCloud() }),
  children: (state, found) => ({
    children: planCluster(inputsOf(reopened(state), found)),
    // The ports that CAPO leaked stay until the cluster goes.
    keep: ({ kind }) => kind === kinds.port.kind,
  }),
  status: clusterReport,
  deletion: { waitsFor: machinesLeft, tearDown: tearDownCluster, status: deletionReport },
});
