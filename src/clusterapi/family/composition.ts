// What the resource kinds need to know about being somebody's child.
import { invalidSpec } from '../../causes/index.ts';
import type { Context, Index } from '../../engine/controller.ts';
import { refuse } from '../../engine/outcome.ts';
import type { Happening } from '../../kube/events.ts';
import { hasFinalizer, isDeleting, keyOf, withoutFinalizers, type KubeObject } from '../../kube/objects.ts';
import { isBeingMoved } from '../../resources/labels.ts';
import type { Composition } from '../../resources/lifecycle/run.ts';
import { clusters } from '../api/core.ts';
import * as kinds from '../child-kinds.ts';
import { identityKinds, identitySecret } from './identity.ts';
import { EVENTS_TO, isChild, PARENT_FINALIZER, parentOf } from './labels.ts';
import { isPaused, parentKinds } from './pause.ts';
import { hasCause } from './problems.ts';
import { copyOfSecret } from './secret-copies.ts';

/** Whether somebody has asked for a child's deletion that its parent has yet to allow. An orphan lets itself go. */
export async function isKeptByParent(ctx: Context): Promise<boolean> {
  if (!isDeleting(ctx.self) || !hasFinalizer(ctx.self, PARENT_FINALIZER)) return false;
  const named = parentOf(ctx.self);
  const kind = parentKinds.find((each) => each.kind === named?.kind);
  const parent = kind && named && (await ctx.get(kind, named.name));
  // A parent that has dropped its own finalizers will not come back for its children.
  const isPresent = parent && (!isDeleting(parent) || parent.metadata.finalizers?.some(isParents));
  if (isPresent && !isBeingMoved(ctx.self)) return true;
  await ctx.editSelf((child) => withoutFinalizers(child, PARENT_FINALIZER));
  return false;
}

function isParents(finalizer: string): boolean {
  return finalizer.includes('infrastructure.cluster.x-k8s.io');
}

/** One that its own parent keeps is not torn down. */
const whileLeaving: Index<KubeObject> = {
  keysOf: (object) =>
    isDeleting(object) && !hasFinalizer(object, PARENT_FINALIZER) ? [keyOf(object.metadata)] : [],
};

async function leavingParent(ctx: Context): Promise<KubeObject | undefined> {
  const named = parentOf(ctx.self);
  const kind = parentKinds.find((each) => each.kind === named?.kind);
  if (!kind || !named) return undefined;
  const key = keyOf({ namespace: ctx.self.metadata.namespace, name: named.name });
  return (await ctx.members(kind, whileLeaving, key))[0];
}

/** The children that hold no data, and that a cluster cannot work without. */
const REPLACEABLE = [
  kinds.router,
  kinds.routerInterface,
  kinds.securityGroup,
  kinds.loadBalancer,
  kinds.listener,
  kinds.pool,
  kinds.floatingIp,
  kinds.association,
].map(({ kind }) => kind);

const REPEATED_AS_THEY_ARE = ['LeftBehind', 'Lost', 'Replacing', 'Mending', 'IdentityDeclined'];

/** CAPO's reasons, in the letter case that its recorder gives them, such as `Successfulcreateserver`. */
function repeatEvent(ctx: Context, { type, reason, message }: Happening): void {
  const { kind, metadata } = ctx.self;
  const [create, remove] =
    kind === kinds.association.kind
      ? ['associatefloatingip', 'disassociatefloatingip']
      : [`create${kind.toLowerCase()}`, `delete${kind.toLowerCase()}`];
  // A resource that somebody else deleted was created well enough, and leaves nothing to delete.
  const isFailure = type === 'Warning' && /Error$|^Invalid/.test(reason) && !hasCause(ctx.self, 'Vanished');
  const repeated = isFailure
    ? `Failed${isDeleting(ctx.self) ? remove : create}`
    : ({ Created: `Successful${create}`, Deleted: `Successful${remove}` }[reason] ??
      REPEATED_AS_THEY_ARE.find((each) => each === reason));
  const target = metadata.annotations?.[EVENTS_TO];
  const about = target && eventsTarget(target);
  if (!about || !repeated) return;
  const happening = { type, reason: repeated, message: `${kind}/${metadata.name}: ${message}` };
  ctx.event(happening, { ...about, metadata: { ...about.metadata, namespace: metadata.namespace } });
}

function eventsTarget(json: string): KubeObject | undefined {
  try {
    const { apiVersion, kind, name, uid } = JSON.parse(json) as Record<string, unknown>;
    return {
      apiVersion: String(apiVersion),
      kind: String(kind),
      metadata: { name: String(name), uid: String(uid) },
    };
  } catch {
    return undefined;
  }
}

/** What a controller must declare that it reads, to use `isPaused` and `isKeptByParent`. */
export const familyKinds = [clusters, ...parentKinds];

export const composition: Composition = {
  reads: [...familyKinds, ...identityKinds],
  isChild,
  isReplaceable: (object) => isChild(object) && REPLACEABLE.includes(object.kind),
  isPaused,
  isKeptByParent,
  leavingParent,
  repeatEvent,
  copyOfSecret: (ctx, name) => (isChild(ctx.self) ? copyOfSecret(ctx, name) : Promise.resolve(undefined)),
  identitySecret(ctx, name) {
    if (!isChild(ctx.self))
      refuse(invalidSpec('clusterIdentityName serves only the parts of a cluster or a machine'));
    return identitySecret(ctx, name);
  },
};
