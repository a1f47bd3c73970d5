// What only one object may have: the ID that it manages, and the ports and volumes that it holds.
import type { Cause } from '../../causes/index.ts';
import { sortBy } from '../../common/collections.ts';
import type { Index } from '../../engine/controller.ts';
import { waitFor } from '../../engine/outcome.ts';
import type { Scope } from '../../openstack/api.ts';
import { tenantOf } from '../../openstack/collection.ts';
import type { Hold } from '../definition.ts';
import type { ResourceObject } from '../envelope.ts';
import { hasAnyRecord, identityOf, ownershipOf } from '../ownership.ts';
import type { Run } from './run.ts';

const byManagedId: Index<ResourceObject> = {
  keysOf(object) {
    const record = ownershipOf(object);
    const managed = object.spec.managementPolicy !== 'unmanaged';
    return managed && record?.id ? [`${record.region} ${record.id}`] : [];
  },
};

const byInheritedId: Index<ResourceObject> = {
  keysOf(object) {
    const managed = object.spec.managementPolicy !== 'unmanaged';
    return managed && object.status?.id && !hasAnyRecord(object) ? [object.status.id] : [];
  },
};

const byHold: Index<ResourceObject> = {
  keysOf: (object) => ownershipOf(object)?.holds?.map((key) => `${object.metadata.namespace} ${key}`) ?? [],
};

function othersThan(run: Run, objects: ResourceObject[]): ResourceObject[] {
  return objects.filter(({ metadata }) => metadata.uid !== run.ctx.self.metadata.uid);
}

export async function otherManagers(run: Run, scope: Scope, id: string): Promise<ResourceObject[]> {
  const others = othersThan(run, await run.ctx.find(run.kind, byManagedId, `${scope.region} ${id}`));
  const { collection } = run.kind.definition;
  if (!collection.hasChosenIds) return others;
  return others.filter((object) => ownershipOf(object)?.project === tenantOf(collection, scope));
}

/**
 * The other object that is about to record an ID which ORC left. ORC adopts by name, so it may have left one ID with
 * several objects. The eldest made the resource.
 */
export async function otherHeir(run: Run, id: string): Promise<ResourceObject | undefined> {
  if (run.kind.definition.collection.hasChosenIds) return undefined;
  const rank = (object: ResourceObject) => `${object.metadata.creationTimestamp} ${identityOf(object)}`;
  const heirs = await run.ctx.members(run.kind, byInheritedId, id);
  const eldest = sortBy(heirs, rank).slice(0, 1);
  return othersThan(run, eldest)[0];
}

/** The record is the lock, so it survives a restart. The mutex covers the moment before it is written. */
export async function takeHolds(
  run: Run,
  holds: readonly Hold[],
  record: (keys: string[]) => Promise<void>,
): Promise<void> {
  if (holds.length === 0) return;
  const held = run.record?.holds ?? [];
  const inNamespace = ({ key }: Hold) => `${run.ctx.self.metadata.namespace} ${key}`;
  await run.claims.run(holds.map(inNamespace), async () => {
    const waits: Cause[] = [];
    for (const hold of holds.filter(({ shared }) => !shared)) {
      const [rival] = othersThan(run, await run.ctx.members(run.kind, byHold, inNamespace(hold)));
      const ours = held.includes(hold.key) && !hold.takenBy;
      const what = hold.label;
      if (rival && !ours)
        waits.push({ code: 'HeldByObject', what, kind: rival.kind, name: rival.metadata.name });
      else if (hold.takenBy) waits.push({ code: 'HeldInCloud', what, ...hold.takenBy });
    }
    if (waits.length > 0) waitFor(...waits);
    await record([...held, ...holds.map(({ key }) => key)]);
  });
}
