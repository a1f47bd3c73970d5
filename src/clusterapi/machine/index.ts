import { serverGroup } from '../../resources/compute/server-group.ts';
import { machines } from '../api/core.ts';
import { openStackMachines, openStackServers } from '../api/kinds.ts';
import * as kinds from '../child-kinds.ts';
import { infrastructureOf } from '../cluster/spec.ts';
import {
  attempt,
  CLUSTER_NAME,
  defineParent,
  disown,
  hasCause,
  isReleased,
  isServer,
  ofKind,
  ownerOf,
  removeChildren,
} from '../family/index.ts';
import { batchQuota } from '../quota/machines.ts';
import { QUOTA_SUFFICIENT } from '../quota/shortage.ts';
import { takeOverMachine } from '../take-over/machine.ts';
import { ingressChildren } from './ingress.ts';
import { overdueNode } from './node.ts';
import { machineReads, serverChild, serverOf, type MachineRun } from './plan.ts';
import { joinServerGroup, leaveServerGroups } from './server-group.ts';
import { departingMachineStatus, INGRESS_READY, machineReport } from './status.ts';

const ingressRoles = [{ kind: kinds.member }, { kind: kinds.association }];
/** The endpoint stops sending traffic to a server before the server goes. */
const roles = [...ingressRoles, { kind: openStackServers, outlives: ingressRoles }];

export const machineController = defineParent({
  kind: openStackMachines,
  owner: machines,
  roles,
  reads: machineReads,
  writes: [serverGroup],
  async around(ctx) {
    const owner = await ownerOf(ctx, machines);
    const clusterName = owner?.spec.clusterName ?? ctx.self.metadata.labels?.[CLUSTER_NAME];
    return { owner, clusterName, cluster: await infrastructureOf(ctx, clusterName) };
  },
  identityFor: ({ spec, cluster }, kind) =>
    (kind === kinds.member ? undefined : spec.identityRef) ?? cluster?.spec.identityRef,
  takeOver: takeOverMachine,
  lookUp,
  children(state, { ingress: { value: ingress }, group }) {
    // A server that has vanished gives the API address up, so that another machine can have it.
    const hasVanished = serverOf(state)?.status?.instanceState === 'DELETED';
    return {
      children: [
        ...serverChild(state, group.value),
        ...(ingress ?? []).map((child) => ({ ...child, condition: INGRESS_READY })),
      ],
      keep: (child) =>
        isServer(child) || (!ingress && !(hasVanished && child.kind === kinds.association.kind)),
    };
  },
  warnings: [
    { type: QUOTA_SUFFICIENT, look: batchQuota },
    { type: 'NodeJoined', look: overdueNode },
  ],
  status: machineReport,
  deletion: {
    async tearDown(run) {
      const { ctx, children } = run;
      // A load balancer in ERROR lets no member go, and cannot itself go before the machines. Such a Member stays
      // behind, and deletes its resource once the load balancer is mended or deleted.
      for (const child of ofKind(children, kinds.member)) {
        if (isReleased(child) && hasCause(child, 'ResourceFailed')) await disown(ctx, kinds.member, child);
      }
      const waits = await removeChildren(ctx, roles);
      return waits.length > 0 ? waits : leaveServerGroups(run);
    },
    status: departingMachineStatus,
  },
});

async function lookUp(run: MachineRun) {
  return {
    ingress: await attempt(() => ingressChildren(run)),
    group: await attempt(() => joinServerGroup(run)),
  };
}
