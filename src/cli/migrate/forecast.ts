// What Moorage would do with the peers' objects. Its controllers run on a copy, as if its CRDs were installed.
import { randomUUID } from 'node:crypto';
import { convert, convertedKinds } from '../../clusterapi/conversion/index.ts';
import { groupBy, sortBy } from '../../common/collections.ts';
import { nameOf } from '../../engine/cache.ts';
import type { KubeClient } from '../../kube/client.ts';
import { apiVersionOf, withMetadata, type KubeObject } from '../../kube/objects.ts';
import type { Connector } from '../../openstack/connection/index.ts';
import { servedKinds } from '../../operator/kinds.ts';
import type { ResourceObject } from '../../resources/envelope.ts';
import { backingOf } from '../cloud/plan/backing.ts';
import { DryRun } from '../cloud/plan/dry-run.ts';
import { ClusterCopy, type Backing, type Specced } from '../cloud/plan/cluster-copy.ts';
import { removalOf, stepOf, wordsForUnknowns, type Step } from '../cloud/plan/steps.ts';
import { schemaFor, type Crd } from './crds.ts';
import { withDefaults } from './schemas.ts';

export interface Subjects {
  /** Moorage's. */
  crds: readonly Crd[];
  objects: readonly KubeObject[];
  isWatched: (object: KubeObject) => boolean;
  connect: Connector;
  ownerId: string;
}

export async function forecast(
  client: KubeClient,
  { crds, objects, isWatched, connect, ownerId }: Subjects,
): Promise<Step[]> {
  const asServed = (object: KubeObject) => withDefaults(object, schemaFor(crds, object)) as Specced;
  const byKind = groupBy(
    objects.filter((object) => schemaFor(crds, object)).map(asServed),
    ({ kind }) => kind,
  );
  const stored = new Map(
    servedKinds.map((kind) => {
      const isConverted = convertedKinds.some((each) => each.kind === kind.kind);
      const some = byKind.get(kind.kind) ?? [];
      return [nameOf(kind), isConverted ? some.map((object) => convert(object, apiVersionOf(kind))) : some];
    }),
  );
  const real = backingOf(client);
  const backing: Backing = {
    load: async (kind, address) => stored.get(nameOf(kind)) ?? real.load(kind, address),
    admit: async (_, object) =>
      withMetadata(asServed(object), {
        uid: object.metadata.uid ?? randomUUID(),
        generation: object.metadata.generation ?? 1,
      }),
  };

  const copy = new ClusterCopy(backing);
  const dryRun = new DryRun({ copy, connect, ownerId, adapt: (ctx) => ctx });
  try {
    for (const kind of servedKinds) {
      for (const slot of await copy.load(kind, {}))
        if (slot.object && isWatched(slot.object)) dryRun.enqueue(slot);
    }
    await dryRun.settle();
  } finally {
    dryRun.close();
  }
  const rows = [...dryRun.forecasts].flatMap(([{ object }, foreseen]) =>
    object ? [[object, foreseen] as const] : [],
  );
  const inWords = wordsForUnknowns(rows);
  const steps = [
    ...rows.map(([object, foreseen]) => asTakeOver(stepOf(object, foreseen, false, inWords), object)),
    ...copy.deleted.map(({ object }) => removalOf(object as ResourceObject)),
  ];
  return sortBy(steps, ({ namespace, kind, name }) => `${namespace} ${kind} ${name}`);
}

/** To a plan, an object that keeps its resource is unchanged. */
function asTakeOver(step: Step, object: KubeObject): Step {
  if (step.action !== 'none') return step;
  const imports = (object as Partial<ResourceObject>).spec?.managementPolicy === 'unmanaged';
  return { ...step, action: imports ? 'import' : 'adopt' };
}
