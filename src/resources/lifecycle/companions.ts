import { awaitsObject, sentenceOf, type Cause } from '../../causes/index.ts';
import { conditionOf, isTrue } from '../../engine/conditions.ts';
import { publishedBy } from '../../engine/published-causes.ts';
import { apiVersionOf, controlledBy, controllerOf, isDeleting } from '../../kube/objects.ts';
import type { ResourceObject } from '../envelope.ts';
import { WATCH_FILTER } from '../labels.ts';
import type { Run } from './run.ts';

async function companionsOf(run: Run) {
  const { companions } = run.kind.definition;
  if (!companions || !run.managed) return [];
  const kind = run.kindNamed(companions.kind);
  const wanted = companions.of(run.ctx.self);
  return Promise.all(
    wanted.map(async (each) => ({ ...each, kind, object: await run.ctx.get(kind, each.name) })),
  );
}

/** By name, not by UID, which a restored backup does not keep. */
function isOurs({ ctx }: Run, object: ResourceObject): boolean {
  const owner = controllerOf(object);
  return owner?.kind === ctx.self.kind && owner.name === ctx.self.metadata.name;
}

/** Creates the companions that are missing, and returns the waits for those that are not yet available. */
export async function ensureCompanions(run: Run): Promise<Cause[]> {
  const { ctx } = run;
  const waits: Cause[] = [];
  for (const { kind, name, spec, object } of await companionsOf(run)) {
    if (!object) {
      const metadata = {
        name,
        labels: ctx.self.metadata.labels?.[WATCH_FILTER]
          ? { [WATCH_FILTER]: ctx.self.metadata.labels[WATCH_FILTER] }
          : undefined,
        namespace: ctx.self.metadata.namespace,
        ownerReferences: [controlledBy(ctx.self)],
      };
      await ctx.create(kind, { apiVersion: apiVersionOf(kind), kind: kind.kind, metadata, spec });
    }
    if (isTrue(object, 'Available')) continue;
    const [error] =
      object && conditionOf(object, 'Progressing')?.reason.endsWith('Error') ? publishedBy(object) : [];
    waits.push(
      error
        ? { code: 'AwaitsFailingObject', kind: kind.kind, name, problem: sentenceOf(error) }
        : awaitsObject(kind.kind, name, 'ready'),
    );
  }
  return waits;
}

export async function ownCompanions(run: Run): Promise<ResourceObject[]> {
  return (await companionsOf(run)).flatMap(({ object }) => (object && isOurs(run, object) ? [object] : []));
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
