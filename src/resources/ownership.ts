// What an object knows of its resource. It is kept in an annotation and in status, and each restores the other.
import { z } from 'zod';
import { ensure } from '../common/collections.ts';
import { sameJson } from '../common/json.ts';
import { int32 } from '../engine/schema.ts';
import { hasFinalizer, isDeleting, type KubeObject } from '../kube/objects.ts';
import { objectPart, partsOf } from '../openstack/marks.ts';
import { repairs } from './repairs.ts';

export const OWNERSHIP = 'moorage.dev/ownership';
export const ADOPT = 'moorage.dev/adopt';

const texts = z.array(z.string());

const operation = z.object({
  name: z.string().describe('Such as Resize.'),
  applies: z.string().describe('The digest of the value that it applies.'),
  goal: z.record(z.string(), z.string()).describe('What it is to reach.'),
  hasBegun: z.boolean().optional().describe('Whether the cloud has accepted its first call.'),
  failure: z.string().optional().describe('Why it failed. It is not tried again until its field is edited.'),
});

export type OperationRecord = z.infer<typeof operation>;

export const ownership = z.object({
  format: int32().min(1).max(1).describe('The version of this record.'),
  object: z.string().describe('The object that it belongs to, as Kind/namespace/name.'),
  uid: z.string().optional().describe('The UID that the object had when this was written.'),
  revision: int32().describe('Counts changes, so that the newer of the two copies is known.'),
  mark: z.string().describe('The mark that the resource carries, if it has room for one.'),
  objectDigest: z
    .string()
    .optional()
    .describe(
      'A digest of `object`, where the mark holds none. A copy whose names were rewritten keeps the old digest.',
    ),
  id: z.string().optional().describe('The ID of the resource.'),
  project: z
    .string()
    .optional()
    .describe('The project of the credentials under which the ID means something.'),
  region: z.string().optional().describe('The region of those credentials.'),
  adopted: z.string().optional().describe('The value of the adopt annotation that has been acted on.'),
  usedBefore: z.boolean().optional().describe('Whether the resource was in use when this object got it.'),
  applied: z
    .record(z.string(), z.string())
    .optional()
    .describe('A digest of each field of the spec as it was last applied.'),
  isFirstRepairDue: z
    .boolean()
    .optional()
    .describe('Whether the resource has yet to be brought to the whole spec.'),
  operation: operation.optional().describe('The operation that is under way, or that has failed.'),
  isUnproven: z.boolean().optional().describe("Whether a parent's child has yet to see its resource work."),
  repairs: repairs
    .extend({
      discards: z.string().optional().describe('The resource that is being deleted, to be made again.'),
      isRefused: z.boolean().optional().describe('Whether the cloud refused to mend the resource.'),
    })
    .optional()
    .describe("The self-repairs of a parent's child."),
  formerIds: texts.optional().describe("The resources that a parent's child had before, newest first."),
  outgoing: texts.optional().describe('The resources that have been renewed, and are yet to be deleted.'),
  attempt: z
    .object({
      at: z.string().describe('When the last create was sent.'),
      unanswered: int32().describe('How many creates may yet take effect.'),
      project: z.string().describe('The project, domain or user that the resource was asked for in.'),
      name: z.string().optional().describe('The name asked for, where there is no room for a mark.'),
      namesakes: texts.optional().describe('The IDs that had that name beforehand.'),
    })
    .optional()
    .describe('A create whose result is not yet known for certain.'),
  pins: z.record(z.string(), z.string()).optional().describe('The IDs that id: and name: references led to.'),
  secrets: z
    .record(z.string(), z.string())
    .optional()
    .describe('The resourceVersion that each Secret had when its password was sent.'),
  holds: texts
    .optional()
    .describe('What this object has taken or put in place, such as ports, volumes and rules.'),
  added: z
    .record(z.string(), texts)
    .optional()
    .describe('The list items that this object added, where it keeps those of others.'),
});

export type Ownership = z.infer<typeof ownership>;

type Owning = KubeObject & { spec?: { managementPolicy?: string }; status?: { ownership?: Ownership } };

/** The mark in the record of an import, which owns nothing. */
export const NO_MARK = '';

export function identityOf({ kind, metadata }: KubeObject): string {
  return `${kind}/${metadata.namespace}/${metadata.name}`;
}

/** The object's own record. One that was copied from another object is not, nor is one made under another policy. */
export function ownershipOf(object: Owning): Ownership | undefined {
  const imports = object.spec?.managementPolicy === 'unmanaged';
  const [claimed, shown] = [annotationOf(object), object.status?.ownership].map((record) =>
    record?.object === identityOf(object) && (record.mark === NO_MARK) === imports ? record : undefined,
  );
  if (!claimed || !shown) return claimed ?? shown;
  // A manifest that was saved from an earlier object of this name counts its revisions from another beginning.
  const isComparable = claimed.uid === object.metadata.uid || claimed.uid === shown.uid;
  return isComparable && claimed.revision >= shown.revision ? claimed : shown;
}

/** What the annotation says, whether or not it counts. */
export function annotationOf(object: KubeObject): Ownership | undefined {
  return ensure(parsed, object, () => annotated(object)) ?? undefined;
}

/** The digest that a record must hold, unless its mark holds it already. */
export function objectDigestFor({ object, mark }: Ownership): string | undefined {
  const digest = objectPart(object);
  return partsOf(mark).object === digest ? undefined : digest;
}

/**
 * Whether an annotation was copied from another object with its names replaced, which leaves its digests as they were.
 * Release 0.1 wrote no digest for an import.
 */
function isRewritten({ objectDigest, mark, object }: Ownership): boolean {
  const digest = objectDigest ?? partsOf(mark).object;
  return digest !== '' && digest !== objectPart(object);
}

/** Whether Moorage has ever written to this object, or to the one that it was copied from. */
export function hasAnyRecord(object: Owning): boolean {
  return object.metadata.annotations?.[OWNERSHIP] !== undefined || object.status?.ownership !== undefined;
}

/**
 * Whether an object has yet to adopt the resource whose ID it names, and still can. One that is being deleted cannot
 * be given its finalizer any more.
 */
export function isToAdopt(object: Owning, finalizer: string): boolean {
  const asked = object.metadata.annotations?.[ADOPT]?.trim();
  const record = ownershipOf(object);
  if (!asked || asked === 'name' || asked === record?.adopted || record?.id) return false;
  return !isDeleting(object) || hasFinalizer(object, finalizer);
}

/** An object is replaced when it changes, so what was parsed from its annotation goes with it. */
const parsed = new WeakMap<KubeObject, Ownership | null>();

/** Null unless the annotation is a record that was written for an object of this name. */
function annotated(object: KubeObject): Ownership | null {
  const json = object.metadata.annotations?.[OWNERSHIP];
  if (json === undefined) return null;
  try {
    const claimed: unknown = JSON.parse(json);
    const shown = (object as Owning).status?.ownership;
    // The API server has checked the copy in status.
    const record = shown && sameJson(claimed, shown) ? shown : ownership.parse(claimed);
    return isRewritten(record) ? null : record;
  } catch {
    // Anybody can edit an annotation. Status, or else the mark in the cloud, restores it.
    return null;
  }
}
