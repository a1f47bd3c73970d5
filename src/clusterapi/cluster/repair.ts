// What a cluster adds to its children's own repairs: the bastion, a replacement on request, and what cannot come back.
import { z } from 'zod';
import type { Cause } from '../../causes/index.ts';
import { isTrue } from '../../engine/conditions.ts';
import { withAnnotations, type KubeObject } from '../../kube/objects.ts';
import { ownershipOf } from '../../resources/ownership.ts';
import { nextRepairAt, REPLACE, repairs, withRepair } from '../../resources/repairs.ts';
import { hasFailed, idOf, isObjectOf, isResource, problemOf, type Child } from '../family/index.ts';
import { childIn, roles, type ClusterRun, type ClusterState } from './state.ts';

/** On the cluster: how often its bastion has been made again, and the UID of the last OpenStackServer that was given up. */
const BASTION_REPAIRS = 'moorage.dev/bastion-repairs';
const bastionRepairs = repairs.extend({ uid: z.string() });

function bastionRepairsOf({ self }: ClusterState) {
  const json = self.metadata.annotations?.[BASTION_REPAIRS];
  try {
    return json ? bastionRepairs.parse(JSON.parse(json)) : undefined;
  } catch {
    return undefined;
  }
}

/** Gives up a bastion whose server has vanished, when its turn has come. The next run's plan replaces it. */
export async function giveUpLostBastion(run: ClusterRun): Promise<void> {
  const { ctx, spec } = run;
  const { metadata, status } = childIn(run, roles.bastion) ?? {};
  const last = bastionRepairsOf(run);
  if (
    !spec.bastion?.enabled ||
    status?.instanceState !== 'DELETED' ||
    metadata?.deletionTimestamp ||
    last?.uid === metadata?.uid
  )
    return;
  const now = ctx.clock.now();
  if (nextRepairAt(last) > now) return ctx.after(nextRepairAt(last) - now);
  const noted = JSON.stringify({ ...withRepair(last, now), uid: metadata?.uid });
  await ctx.editSelf((cluster) => withAnnotations(cluster, { [BASTION_REPAIRS]: noted }));
  const message = `The bastion's server ${status.instanceID ?? ''} has been deleted from OpenStack, and will be made again`;
  ctx.event({ type: 'Warning', reason: 'Lost', message }, run.eventsTo);
  ctx.after(0);
}

/** The plan, with a lost bastion replaced, and the request for a replacement passed to the child that it names. */
export function withRepairs(state: ClusterState, planned: Child[]): Child[] {
  const asked = state.self.metadata.annotations?.[REPLACE]?.trim();
  const bastion = childIn(state, roles.bastion);
  const isLost = bastion !== undefined && bastionRepairsOf(state)?.uid === bastion.metadata.uid;
  const association = childIn(state, roles.bastionAssociation);
  return planned.map((child) => {
    const is = (object: KubeObject | undefined) => object !== undefined && isObjectOf(child, object);
    if (isLost && (is(bastion) || is(association))) return { ...child, replaces: true };
    const balancer = childIn(state, roles.loadBalancer);
    const isAsked = asked && balancer && is(balancer) && idOf(balancer) === asked;
    return isAsked ? { ...child, annotations: { ...child.annotations, [REPLACE]: asked } } : child;
  });
}

/** Whether a child that once worked is being made again, and does not work yet. */
export function isBeingRemade(child: KubeObject): boolean {
  return isResource(child) && ownershipOf(child)?.repairs !== undefined && !isTrue(child, 'Available');
}

/** Set where the floating IP that is the endpoint has gone, and the cloud will not give it back. */
export function lostEndpoint(state: ClusterState): Cause | undefined {
  const child = childIn(state, roles.apiAddress);
  const address = state.spec.controlPlaneEndpoint?.host;
  const wasServing = address && state.self.status?.initialization?.provisioned;
  return wasServing && child && !child.status?.resource && !idOf(child) && hasFailed(problemOf(child))
    ? { code: 'EndpointLost', address }
    : undefined;
}
