// Deletes what the workload cluster left, once its machines have gone, and says what is kept.
import type { Cause } from '../../causes/index.ts';
import { chunks, groupBy, unlessEmpty } from '../../common/collections.ts';
import type { Outcome } from '../../engine/outcome.ts';
import type { Happening } from '../../kube/events.ts';
import type { OpenStackCluster, OpenStackClusterStatus, Specified } from '../api/kinds.ts';
import type { ClusterRun } from '../cluster/state.ts';
import { attempt } from '../family/index.ts';
import { findLeakedPorts, isInherited } from '../take-over/leaked-ports.ts';
import type { Finding } from './evidence.ts';
import { leftoversOf, NOUNS, whyRetained, withLeftovers, type Leftover } from './record.ts';
import { placeOf, survey } from './survey.ts';

const NO_MACHINES = { addresses: [], groupIds: [], volumeIds: [] };
const PER_EVENT = 10;
const MAX_WAITS = 5;

export interface Cleanup {
  /** What is still to be deleted. */
  pending: Leftover[];
  waits: Cause[];
  problem?: Outcome;
}

export async function cleanUp(run: ClusterRun): Promise<Cleanup> {
  const { ctx, self, spec } = run;
  const { generation } = self.metadata;
  const known = leftoversOf(self);
  const hasHadMachines =
    Boolean(self.status?.initialization?.provisioned) || known.items.length > 0 || isInherited(run);
  if (!hasHadMachines || known.cleanedAt === generation) return { pending: [], waits: [] };

  const isDoomed = (item: Leftover) => !whyRetained(item, spec);
  const event = (happening: Happening) => ctx.event(happening, run.eventsTo);
  const { value: cloud, problem: refusal } = await attempt(() => run.openCloud());
  if (!cloud) return progress(known.items.filter(isDoomed), refusal);
  const evidence = {
    cloud,
    known,
    machines: NO_MACHINES,
    workload: undefined,
    isLast: true,
    ...placeOf(self),
  };
  const { findings, problem: unseen } = await survey(ctx, self, evidence, [
    ['Port'],
    (given) => findLeakedPorts(run, given),
  ]);

  let problem = unseen;
  const left: Finding[] = [];
  for (const finding of findings) {
    const removal = isDoomed(finding)
      ? await attempt(() => finding.remove?.({ cloud, reader: ctx.reader, event }))
      : {};
    problem ??= removal.problem;
    if (removal.value !== 'gone') left.push(finding);
  }
  // A floating IP goes with its load balancer.
  const items = left.filter((item) => item.type !== 'FloatingIP' || !isDoomed(item) || problem);
  const pending = items.filter(isDoomed);
  const isDone = pending.length === 0 && !problem;
  if (isDone)
    for (const message of keptMessages(items, self)) event({ type: 'Normal', reason: 'Kept', message });
  await ctx.editSelf((object) =>
    withLeftovers(object, { ...known, items, cleanedAt: isDone ? generation : undefined }),
  );
  return progress(pending, problem);
}

function progress(pending: Leftover[], problem: Outcome | undefined): Cleanup {
  const waits = pending
    .slice(0, MAX_WAITS)
    .map(({ type, id }): Cause => ({ code: 'AwaitsLeftover', noun: NOUNS[type], id }));
  return {
    pending,
    waits: problem && pending.length > 0 ? [...waits, { code: 'WayOutOfCleanup' }] : waits,
    problem,
  };
}

function keptMessages(items: Leftover[], { spec }: Specified<OpenStackCluster>): string[] {
  return [...groupBy(items, (item) => whyRetained(item, spec))].flatMap(([why, same]) =>
    chunks(same, PER_EVENT).map((some) => {
      const named = some.map(({ type, id, name }) => `${NOUNS[type]} ${id}${name ? ` (${name})` : ''}`);
      return `Kept ${named.join(', ')}, since ${why}`;
    }),
  );
}

/** For the cluster's status. */
export function leftoversIn(cluster: Specified<OpenStackCluster>): OpenStackClusterStatus['cleanup'] {
  const listed = leftoversOf(cluster).items.map((item) => {
    const { type, id, name } = item;
    const reason = whyRetained(item, cluster.spec);
    return {
      type,
      id,
      name: name || undefined,
      onDelete: reason ? ('Retain' as const) : ('Delete' as const),
      reason,
    };
  });
  return unlessEmpty(listed);
}
