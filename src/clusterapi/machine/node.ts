// Noticing a server that runs and never becomes a Node.
import { conditionOf } from '../../engine/conditions.ts';
import { isDeleting } from '../../kube/objects.ts';
import { notYet, type Verdict } from '../family/index.ts';
import { INSTANCE_READY } from '../server/status.ts';
import { serverOf, type MachineRun } from './plan.ts';

const PATIENCE_MINUTES = 10;

/**
 * Undefined unless the Node is overdue. The time counts from the server's condition, so a restart keeps it. A move
 * starts it anew, as it must: the Machine has lost its `nodeRef` too.
 */
export async function overdueNode(run: MachineRun): Promise<Verdict | undefined> {
  const { ctx, owner } = run;
  const running = conditionOf(serverOf(run), INSTANCE_READY);
  if (!owner || owner.status?.nodeRef || isDeleting(owner) || running?.status !== 'True') return undefined;
  const leftMs = Date.parse(running.lastTransitionTime) + PATIENCE_MINUTES * 60_000 - ctx.clock.now();
  if (leftMs <= 0) return notYet('NodeNotJoined', { code: 'NoNode', minutes: String(PATIENCE_MINUTES) });
  ctx.after(leftMs);
  return undefined;
}
