// What an object knows of its resource. It is kept in an annotation and in status, and each restores the other.
import { z } from 'zod';
import { int32 } from '../engine/schema.ts';
import { hasFinalizer, isDeleting, type KubeObject } from '../kube/objects.ts';

export const OWNERSHIP = 'moorage.dev/ownership';
export const ADOPT = 'moorage.dev/adopt';

const texts = z.array(z.string());

export const ownership = z.object({
  format: int32().min(1).max(1).describe('The version of this record.'),
  object: z.string().describe('The object that it belongs to, as Kind/namespace/name.'),
  revision: int32().describe('Counts changes, so that the newer of the two copies is known.'),
  mark: z.string().describe('The mark that the resource carries, if it has room for one.'),
  id: z.string().optional().describe('The ID of the resource.'),
  project: z
    .string()
    .optional()
    .describe('The project of the credentials under which the ID means something.'),
  region: z.string().optional().describe('The region of those credentials.'),
  adopted: z.string().optional().describe('The value of the adopt annotation that has been acted on.'),
  attempt: z
    .object({
      at: z.string().describe('When the last create was sent.'),
      unanswered: int32().describe('How many creates may yet bear fruit.'),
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
  return [annotated(object), object.status?.ownership]
    .filter((record) => record?.object === identityOf(object) && (record.mark === NO_MARK) === imports)
    .reduce(
      (newer, record) => ((record?.revision ?? 0) > (newer?.revision ?? 0) ? record : newer),
      undefined,
    );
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

function annotated(object: KubeObject): Ownership | undefined {
  const json = object.metadata.annotations?.[OWNERSHIP];
  if (json === undefined) return undefined;
  try {
    return ownership.parse(JSON.parse(json));
  } catch {
    // Anybody can edit an annotation. Status, or else the mark in the cloud, restores it.
    return undefined;
  }
}
