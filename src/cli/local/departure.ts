// Watching objects go, for as long as there is hope that they will.
import { isChild } from '../../clusterapi/family/labels.ts';
import { systemClock } from '../../common/clock.ts';
import { deleteObject } from '../../kube/verbs.ts';
import { servedKinds } from '../../operator/kinds.ts';
import { causesOf } from '../graph/causes.ts';
import type { Graph, Node } from '../graph/graph.ts';
import { followGraph } from '../graph/objects.ts';
import { relatedKinds } from '../shared/kinds.ts';
import { counted, type Display } from './display.ts';
import type { Platform } from './platform.ts';
import { excusing, failure, hopelessnessJudge } from './verdict.ts';

export interface Departure {
  isLeaving: (node: Node) => boolean;
  /** Without one, it never gives up. */
  timeoutMs: number | undefined;
  /** Runs on each frame in which some are left. */
  hasten?: (graph: Graph) => Promise<unknown>;
  /** Follows the cause, if it gives up. */
  sequel: string;
}

export const isOurs = ({ object }: Node): boolean =>
  servedKinds.some(({ group, kind }) => object?.kind === kind && object.apiVersion.startsWith(`${group}/`));

/**
 * Guards keep the order among our objects, and parents delete their children and claims. A Machine or a Cluster goes once
 * its infrastructure has gone, which is the order that Cluster API keeps.
 */
export async function deleteWhenDue({ client }: Platform, isUnwanted: (node: Node) => boolean) {
  const kinds = await relatedKinds(client);
  function isDue(node: Node): boolean {
    if (!node.object || node.deleting || !isUnwanted(node)) return false;
    if (isOurs(node)) return !(isChild(node.object) && node.owner);
    const isLent = node.owner !== undefined && node.kind.startsWith('IPAddress');
    return !isLent && !node.owns.some((owned) => isOurs(owned) && isUnwanted(owned));
  }
  const remove = async ({ object }: Node) => {
    const kind = kinds.find((each) => each.kind === object?.kind && object.apiVersion.startsWith(each.group));
    if (kind && object) await deleteObject(client, kind, object);
  };
  return (graph: Graph) => Promise.all([...graph.values()].filter(isDue).map(remove));
}

/** Returns only when none is left. */
export async function untilGone(
  platform: Platform,
  { isLeaving, timeoutMs, hasten, sequel }: Departure,
  display: Display,
  signal: AbortSignal,
): Promise<void> {
  const { client } = platform;
  const source = { client, kinds: await relatedKinds(client), scope: undefined };
  const judge = timeoutMs === undefined ? () => [] : hopelessnessJudge(timeoutMs);
  for await (const graph of followGraph(source, signal)) {
    const left = [...graph.values()].filter(isLeaving);
    const summary = `${counted(left.length, 'object')} left to delete.`;
    display.update(graph, summary);
    if (left.length === 0) return;
    await hasten?.(graph);

    // A part that has failed is no obstacle while it waits its turn to be deleted.
    const causes = excusing(causesOf(graph, left), (node) => !node.deleting || platform.isStale(node.object));
    const hopeless = judge(causes, systemClock.elapsed());
    if (hopeless.length > 0) {
      display.conclude(graph, summary, hopeless);
      failure(hopeless, sequel);
    }
  }
  signal.throwIfAborted();
}
