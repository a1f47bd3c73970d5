// Deleting children: each as soon as nothing that it must outlive is left, whatever holds up the others.
import type { Cause } from '../../causes/index.ts';
import { unique } from '../../common/collections.ts';
import type { Context } from '../../engine/controller.ts';
import type { Kind, KubeObject } from '../../kube/objects.ts';
import type { Envelope } from '../../resources/envelope.ts';
import { referencesOf } from '../../resources/kind.ts';
import { childName, childrenOf, deletionWaits, isReleased, removeChild } from './children.ts';
import { labelOf } from './labels.ts';
import { isResource, resourceKindNamed } from './problems.ts';

/** A place that children have in their parent. */
export interface ChildRole {
  kind: Kind;
  /** Without one, the role is that of every child of the kind. */
  name?: string;
  /** Narrows the role further. */
  where?(child: KubeObject): boolean;
  /** The siblings that must have gone first, besides those whose specs name the child. */
  outlives?: readonly ChildRole[];
  /** Whether the child's resource is to stay in the cloud, whatever its spec said when it was last written. */
  isRetained?(child: KubeObject, parent: KubeObject): boolean;
}

export const kindsOf = (roles: readonly ChildRole[]): Kind[] => unique(roles.map(({ kind }) => kind));

/** Deletes the children of these roles' kinds, but for those to keep. The waits name every one that remains. */
export async function removeChildren(
  ctx: Context,
  roles: readonly ChildRole[],
  keep: (child: KubeObject) => boolean = () => false,
): Promise<Cause[]> {
  const found = kindsOf(roles).map(async (kind) =>
    (await childrenOf(ctx, kind)).filter((child) => !keep(child)).map((child) => ({ kind, child })),
  );
  const unwanted = (await Promise.all(found)).flat();
  const named = new Set(unwanted.flatMap(({ child }) => guardedBy(child)));
  const plays = (child: KubeObject, role: ChildRole) =>
    child.kind === role.kind.kind &&
    (role.name === undefined || child.metadata.name === childName(ctx.self, role.name)) &&
    (role.where?.(child) ?? true);
  const isLeft = (role: ChildRole) => unwanted.some(({ child }) => plays(child, role));
  const isNeeded = (child: KubeObject) =>
    !isReleased(child) &&
    (named.has(labelOf(child)) || roles.some((role) => plays(child, role) && role.outlives?.some(isLeft)));

  const due = unwanted.filter(({ child }) => !isNeeded(child));
  const remove = async ({ kind, child }: (typeof due)[number]) => {
    if (roles.some((role) => plays(child, role) && role.isRetained?.(child, ctx.self)))
      await ctx.edit(kind, child, detached);
    await removeChild(ctx, kind, child);
  };
  await Promise.all(due.map(remove));
  const waits = due.flatMap(({ child }) => deletionWaits(child));
  const needed = unwanted.filter((each) => !due.includes(each)).map(({ child }) => labelOf(child));
  return needed.length > 0 ? [...waits, { code: 'KeptUntilThen', children: needed.join(', ') }] : waits;
}

function detached(child: KubeObject): KubeObject & { spec?: Envelope } {
  if (!isResource(child)) return child;
  return {
    ...child,
    spec: { ...child.spec, managedOptions: { ...child.spec.managedOptions, onDelete: 'detach' } },
  };
}

/** The objects that a child's spec names, and that must outlive it. */
function guardedBy(child: KubeObject): string[] {
  const kind = resourceKindNamed(child.kind);
  const references = kind && isResource(child) ? referencesOf(kind, child) : [];
  return references.filter(({ guard }) => guard).map(({ target, name }) => `${target}/${name}`);
}
