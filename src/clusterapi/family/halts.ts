// What stops a cluster or a machine altogether: a pause, or a Cluster API that cannot be read.
import { sentenceOf } from '../../causes/index.ts';
import type { Condition, Statement } from '../../engine/conditions.ts';
import type { Context } from '../../engine/controller.ts';
import type { Kind, KubeObject } from '../../kube/objects.ts';
import { OLDEST_CLUSTER_API } from '../api/core.ts';
import { report } from './parent.ts';
import { isClusterPaused, isPaused } from './pause.ts';

export const NOT_PAUSED: Statement = { type: 'Paused', status: false, reason: 'NotPaused' };

/** Says in a condition why, if it is. */
export async function isHalted(
  ctx: Context<KubeObject & { status?: { conditions?: Condition[] } }>,
  clusterName: string | undefined,
  ownerKind: Kind,
): Promise<boolean> {
  const say = (statement: Statement) => report(ctx, { ...ctx.self.status }, [statement]).then(() => true);
  const paused = { type: 'Paused', status: true, reason: 'Paused' };
  if (await isPaused(ctx))
    return say({ ...paused, message: 'It has the annotation cluster.x-k8s.io/paused' });
  if (await isClusterPaused(ctx, clusterName))
    return say({ ...paused, message: `Cluster/${clusterName} is paused` });
  const { kind: owner, apiVersion = '' } =
    ctx.self.metadata.ownerReferences?.find(({ kind }) => kind === ownerKind.kind) ?? {};
  if (!owner || !apiVersion.includes('alpha') || (await ctx.isInstalled(ownerKind))) return false;
  const message = sentenceOf({
    code: 'UnsupportedClusterAPI',
    owner,
    apiVersion,
    oldest: OLDEST_CLUSTER_API,
  });
  return say({ type: 'Ready', status: false, reason: 'UnsupportedClusterAPI', message });
}
