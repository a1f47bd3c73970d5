// The objects whose resources the cloud would delete together with another.
import { ensure } from '../../common/collections.ts';
import { isRecord } from '../../common/json.ts';
import type { Index } from '../../engine/controller.ts';
import { controllerOf, isDeleting } from '../../kube/objects.ts';
import type { Manager } from '../env.ts';
import type { ResourceObject } from '../envelope.ts';
import type { ResourceKind } from '../kind.ts';
import { ownershipOf } from '../ownership.ts';
import type { Run } from './run.ts';

const indexes = new WeakMap<ResourceKind, Index<ResourceObject>>();

/** By status, which shows only what the object's own credentials have seen. */
function byWhole(kind: ResourceKind): Index<ResourceObject> {
  const idIn = (value: unknown) => (isRecord(value) ? value.id : value);
  return ensure(indexes, kind, () => ({
    keysOf({ spec, status }) {
      if (spec.managementPolicy === 'unmanaged') return [];
      return Object.entries(kind.definition.deletion.goesWith ?? {}).flatMap(([whole, field]) =>
        [status?.resource?.[field]]
          .flat()
          .map(idIn)
          .flatMap((id) => (typeof id === 'string' ? `${whole} ${id}` : [])),
      );
    },
  }));
}

export async function dependentsOf(run: Run, whole: string, id: string): Promise<Manager[]> {
  const kinds = run.options.kinds.filter(({ definition }) => definition.deletion.goesWith?.[whole]);
  const found = await Promise.all(kinds.map((kind) => run.ctx.find(kind, byWhole(kind), `${whole} ${id}`)));
  return found.flat().map((object) => asManager(run, object));
}

export function haveOneParent({ ctx, options }: Run, object: ResourceObject): boolean {
  const isChild = options.composition?.isChild(ctx.self) ?? false;
  return isChild && controllerOf(object)?.uid === controllerOf(ctx.self)?.uid;
}

/** A machine's member, for one, is made again in the pool that takes the place of its own. */
function isRemadeWith({ ctx, options, record }: Run, object: ResourceObject): boolean {
  const isReplaced = record?.id !== undefined && record.repairs?.discards === record.id;
  return (
    isReplaced &&
    object.metadata.namespace === ctx.self.metadata.namespace &&
    options.composition?.isChild(object) === true
  );
}

export function asManager(run: Run, object: ResourceObject): Manager {
  const isDeleted = object.spec.managedOptions?.onDelete !== 'detach';
  const isLeavingToo =
    isDeleted && (isDeleting(object) || haveOneParent(run, object) || isRemadeWith(run, object));
  return { object, record: ownershipOf(object), isLeavingToo };
}
