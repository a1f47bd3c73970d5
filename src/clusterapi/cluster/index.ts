import { secrets } from '../../kube/objects.ts';
import { clusters } from '../api/core.ts';
import { openStackClusters } from '../api/kinds.ts';
import * as kinds from '../child-kinds.ts';
import { CLUSTER_NAME, defineParent, ownerNamed } from '../family/index.ts';
import { clusterQuota } from '../quota/cluster.ts';
import { QUOTA_SUFFICIENT } from '../quota/shortage.ts';
import { serverParts } from '../quota/usage.ts';
import { takeOverCluster } from '../take-over/cluster.ts';
import {
  credentialRole,
  identityFor,
  revokeAll,
  tendCredential,
  withCredential,
} from '../workload-credential/index.ts';
import { clusterReport } from './conditions.ts';
import { reopened } from './correctable.ts';
import { childRoles, deletionReport, machinesLeft, tearDownCluster } from './deletion.ts';
import { lookUpCluster } from './look-up.ts';
import { cloudNames } from './names.ts';
import { planCluster } from './plan/index.ts';
import { giveUpLostBastion, withRepairs } from './repair.ts';
import { clusterReads } from './state.ts';
import { inputsOf } from './status.ts';

export const clusterController = defineParent({
  kind: openStackClusters,
  owner: clusters,
  roles: [...childRoles, credentialRole],
  reads: [...clusterReads, ...serverParts],
  writes: [secrets],
  async around({ self }) {
    const { labels, name, namespace } = self.metadata;
    const clusterName = ownerNamed(self, clusters)?.name ?? labels?.[CLUSTER_NAME] ?? name;
    return { clusterName, names: cloudNames(namespace, clusterName) };
  },
  identityFor,
  takeOver: takeOverCluster,
  async lookUp(run) {
    const search = { ...reopened(run), cloud: await run.openCloud() };
    const found = await lookUpCluster(search);
    return { ...found, credential: await tendCredential(search, found) };
  },
  children: (state, { credential, ...found }) => ({
    children: [...withRepairs(state, planCluster(inputsOf(reopened(state), found))), ...credential.children],
    // Release 0.1 adopted the ports that CAPO had leaked. They stay until the cluster goes.
    keep: ({ kind }) =>
      kind === kinds.port.kind || (kind === credentialRole.kind.kind && credential.isUndecided === true),
  }),
  warnings: [{ type: QUOTA_SUFFICIENT, look: clusterQuota }],
  write: giveUpLostBastion,
  status: (state, progress) => withCredential(clusterReport(state, progress), state, progress),
  deletion: {
    waitsFor: machinesLeft,
    async tearDown(run) {
      const waits = await tearDownCluster(run);
      return waits.length > 0 ? waits : revokeAll(run);
    },
    status: deletionReport,
  },
});
