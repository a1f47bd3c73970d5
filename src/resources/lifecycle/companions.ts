import { awaitsObject, sentenceOf, type Cause } from '../../causes/index.ts';
import { conditionOf, isTrue } from '../../engine/conditions.ts';
import { publishedBy } from '../../engine/published-causes.ts';
import { apiVersionOf, controlledBy, controllerOf, isDeleting } from '../../kube/objects.ts';
import { mismatch, type Mismatch } from '../attributes.ts';
import type { ResourceObject } from '../envelope.ts';
import { envelopeOf } from '../kind.ts';
import { WATCH_FILTER } from '../labels.ts';
import type { Run } from './run.ts';

async function companionOf(run: Run) {
  const { companion } = run.kind.definition.creation;
  if (!companion || !run.managed) return undefined;
  const kind = run.kindNamed(companion.kind);
  const name = companion.name(run.ctx.self);
  const asked = run.spec.resource?.[companion.from];
  return { ...companion, kind, name, asked, object: await run.ctx.get(kind, name) };
}

/** By name, not by UID, which a restored backup does not keep. */
function isOurs({ ctx }: Run, object: ResourceObject): boolean {
  const owner = controllerOf(object);
  return owner?.kind === ctx.self.kind && owner.name === ctx.self.metadata.name;
}

/** Creates the companion if it is missing, and returns the wait for it if it is not yet available. */
export async function ensureCompanion(run: Run): Promise<Cause[]> {
  const { ctx } = run;
  const companion = await companionOf(run);
  if (companion?.asked === undefined) return [];
  const { kind, name, object } = companion;
  if (!object) {
    const filter = ctx.self.metadata.labels?.[WATCH_FILTER];
    const metadata = {
      name,
      labels: filter ? { [WATCH_FILTER]: filter } : undefined,
      namespace: ctx.self.metadata.namespace,
      ownerReferences: [controlledBy(ctx.self)],
    };
    await ctx.create(kind, {
      apiVersion: apiVersionOf(kind),
      kind: kind.kind,
      metadata,
      spec: companion.spec(ctx.self),
    });
  }
  if (isTrue(object, 'Available')) return [];
  const [error] =
    object && conditionOf(object, 'Progressing')?.reason.endsWith('Error') ? publishedBy(object) : [];
  return [
    error
      ? { code: 'AwaitsFailingObject', kind: kind.kind, name, problem: sentenceOf(error) }
      : awaitsObject(kind.kind, name, 'ready'),
  ];
}

export async function companionMismatches(run: Run): Promise<Mismatch[]> {
  const companion = await companionOf(run);
  if (!companion?.object || !isOurs(run, companion.object)) return [];
  const { from, kind, asked = null, object } = companion;
  const actual = envelopeOf(kind, object).resource?.[from];
  return mismatch(from, { field: from, desired: asked, actual }, { isMinor: true });
}

export async function ownCompanions(run: Run): Promise<ResourceObject[]> {
  const object = (await companionOf(run))?.object;
  return object && isOurs(run, object) ? [object] : [];
}

/** Deletes the companions, and returns the waits for them. What is detached takes its companions along. */
export async function dismiss(run: Run, companions: ResourceObject[]): Promise<Cause[]> {
  for (const companion of companions) {
    const kind = run.kindNamed(companion.kind);
    if (run.spec.managedOptions?.onDelete === 'detach') {
      await run.ctx.edit(kind, companion, (current) => ({
        ...current,
        spec: { ...current.spec, managedOptions: { onDelete: 'detach' as const } },
      }));
    }
    if (!isDeleting(companion)) await run.ctx.delete(kind, companion);
  }
  return companions.map(({ kind, metadata }) => awaitsObject(kind, metadata.name, 'deleted'));
}
