// The quota of a batch: all the machines of a cluster that have the same credentials and no server yet.
import { canonicalJson } from '../../common/json.ts';
import type { Index } from '../../engine/controller.ts';
import { isDeleting } from '../../kube/objects.ts';
import { openStackMachines, type OpenStackMachine } from '../api/kinds.ts';
import { CLUSTER_NAME, hasCause, type Verdict } from '../family/index.ts';
import { identityOf, serverOf, type MachineRun } from '../machine/plan.ts';
import { setOf } from '../machine/server-group.ts';
import { quotaVerdict } from './shortage.ts';
import { remainingUsage, sumOf } from './usage.ts';

const keyOf = ({ metadata }: OpenStackMachine, ...more: unknown[]) =>
  canonicalJson([metadata.namespace, metadata.labels?.[CLUSTER_NAME] ?? '', ...more]);

/** `providerID` tells of a server where a move has lost the status. */
const byBatch = {
  keysOf: (machine) =>
    isDeleting(machine) || machine.spec?.providerID || machine.status?.instanceID
      ? []
      : [keyOf(machine, machine.spec?.identityRef ?? {})],
} satisfies Index<OpenStackMachine>;

const byServerGroup = {
  keysOf(machine) {
    const policy = machine.spec?.serverGroup?.policy;
    return policy ? [keyOf(machine, setOf(machine), policy)] : [];
  },
} satisfies Index<OpenStackMachine>;

export async function batchQuota(run: MachineRun): Promise<Verdict | undefined> {
  const { ctx, self } = run;
  const [server, identity] = [serverOf(run), identityOf(run)];
  const [[batchKey], [groupKey]] = [byBatch.keysOf(self), byServerGroup.keysOf(self)];
  if (!identity || !batchKey || server?.status?.instanceID) return undefined;
  return quotaVerdict(ctx, {
    isStarting: !server,
    isRefused: server !== undefined && hasCause(server, 'QuotaExceeded'),
    openCloud: () => run.openCloud(identity),
    async needs(cloud, isShort) {
      const batch = await ctx.members(openStackMachines, byBatch, batchKey);
      const each = batch.flatMap(({ metadata: { name }, spec }) =>
        spec ? [remainingUsage(ctx, cloud, name, spec, isShort)] : [],
      );
      // Nova limits the size of each group, and gives the usage of that limit as 0.
      const fellows = groupKey ? await ctx.members(openStackMachines, byServerGroup, groupKey) : [];
      return sumOf([...(await Promise.all(each)), { compute: { server_group_members: fellows.length } }]);
    },
  });
}
