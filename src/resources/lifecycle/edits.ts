// Which fields of the spec have been edited since they were last applied. The record holds a digest of each.
import { digest, sameJson } from '../../common/json.ts';
import { conditionOf } from '../../engine/conditions.ts';
import type { ResourceObject } from '../envelope.ts';
import type { Resolution } from './resolve.ts';
import type { Run } from './run.ts';

/** By field: a digest of its value and, after a dot, one of the IDs that its changeable refs lead to. */
export type Digests = Record<string, string>;

/** In place of a digest, while a field's changes are under way. Then even the former value counts as an edit. */
export const HALF_APPLIED = '';

/** Of the value alone. A field that is absent or has its default gets none, so a release that adds a field sees no edit. */
export function digestOfField({ kind, spec }: Run, field: string): string | undefined {
  const value = spec.resource?.[field];
  return value === undefined || sameJson(value, kind.defaults[field]) ? undefined : digest(value, 10);
}

export function digestsOf(run: Run, resolution: Resolution): Digests {
  const digests = Object.keys(run.spec.resource ?? {}).flatMap((field) => {
    const ofValue = digestOfField(run, field);
    const ids = resolution.changeable.filter((use) => use.field === field).map(({ id }) => id);
    return ofValue ? [[field, ids.length > 0 ? `${ofValue}.${digest(ids, 10)}` : ofValue] as const] : [];
  });
  return Object.fromEntries(digests);
}

/** The IDs count only where both sides have them, so a release that frees a ref sees no edit either. */
export function isEdited(applied: string | undefined, current: string | undefined): boolean {
  const [[was, wasIds], [is, isIds]] = [applied?.split('.') ?? [], current?.split('.') ?? []];
  return was !== is || (wasIds !== undefined && isIds !== undefined && wasIds !== isIds);
}

export function editedFields(applied: Digests, current: Digests): string[] {
  return Object.keys({ ...applied, ...current }).filter((field) => isEdited(applied[field], current[field]));
}

/**
 * `status.appliedDigest`. It is all that release 0.1 kept, so its formula must not change: a ref that has been freed
 * since must be left out of it, or installing would look like an edit.
 */
export function wholeDigest({ record, spec }: Run, resolution: Resolution): string {
  return digest([record?.id, spec.resource, resolution.changeable.map(({ id }) => id)], 16);
}

/** For a record without digests: whether release 0.1, or else ORC, had applied the spec as it now is. */
export function wasAppliedEarlier(run: Run, resolution: Resolution): boolean {
  const object = run.ctx.self;
  return object.status?.appliedDigest === wholeDigest(run, resolution) || wasSettledByOrc(object);
}

function wasSettledByOrc(object: ResourceObject): boolean {
  const progressing = conditionOf(object, 'Progressing');
  const settled =
    progressing?.status === 'False' && progressing.observedGeneration === object.metadata.generation;
  return settled && object.status?.id !== undefined && !object.status.ownership;
}
