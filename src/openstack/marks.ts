// A mark says which object a resource belongs to. This is how one is spelled, carried and hidden.
import { digest } from '../common/json.ts';

/** The fields of a resource in which a mark can travel. */
export interface Carried {
  description?: string | null;
  tags?: readonly string[];
  metadata?: Record<string, string>;
}

/** Puts a mark in one field, or says with undefined that there is no room. */
export type Slot = (fields: Carried, mark: string) => Carried | undefined;

export const OWNER_KEY = 'moorage:owner';
export const OBJECT_KEY = 'moorage:object';
const MARK = 'moorage-[0-9a-f]{12}-[0-9a-f]{20}';
const WHOLE = new RegExp(`^${MARK}$`);
const WITHIN = new RegExp(` ?(${MARK})`);

export function ownerPart(ownerId: string): string {
  return digest(ownerId, 12);
}

/** `object` is `Kind/namespace/name`. */
export function objectPart(object: string): string {
  return digest(object, 20);
}

export function markFor(ownerId: string, object: string): string {
  return `moorage-${ownerPart(ownerId)}-${objectPart(object)}`;
}

export function partsOf(mark: string): { owner: string; object: string } {
  const [, owner = '', object = ''] = mark.split('-');
  return { owner, object };
}

/** Whether both are marks, and of one installation. */
export function areSiblings(a: string | undefined, b: string | undefined): boolean {
  return a !== undefined && b !== undefined && partsOf(a).owner === partsOf(b).owner;
}

export function isMark(text: string): boolean {
  return WHOLE.test(text);
}

export function markOf({ description, tags, metadata }: Carried): string | undefined {
  const inMetadata = `moorage-${metadata?.[OWNER_KEY]}-${metadata?.[OBJECT_KEY]}`;
  return [...(tags ?? []), inMetadata].find(isMark) ?? WITHIN.exec(description ?? '')?.[1];
}

/** The resource as its user wrote it. Anybody's mark is hidden, because imports see others' resources. */
export function withoutMark<T extends Carried>(resource: T): T {
  const { description, tags, metadata } = resource;
  const { [OWNER_KEY]: _owner, [OBJECT_KEY]: _object, ...theirs } = metadata ?? {};
  return {
    ...resource,
    ...(description && { description: description.replace(WITHIN, '') }),
    ...(tags && { tags: tags.filter((tag) => !isMark(tag)) }),
    ...(metadata && { metadata: theirs }),
  };
}

export function inTags(maxTags = Infinity): Slot {
  return ({ tags = [] }, mark) => (tags.length < maxTags ? { tags: [...tags, mark] } : undefined);
}

export function inMetadata(maxItems = Infinity): Slot {
  return ({ metadata = {} }, mark) => {
    if (Object.keys(metadata).length + 2 > maxItems) return undefined;
    const { owner, object } = partsOf(mark);
    return { metadata: { ...metadata, [OWNER_KEY]: owner, [OBJECT_KEY]: object } };
  };
}

export function afterDescription(maxLength = Infinity): Slot {
  return ({ description }, mark) => {
    const marked = description ? `${description} ${mark}` : mark;
    return marked.length <= maxLength ? { description: marked } : undefined;
  };
}

/** For a service that can search only for a whole description. The user's text follows in an update. */
export const insteadOfDescription: Slot = (_, mark) => ({ description: mark });

export function firstWithRoom(slots: readonly Slot[], fields: Carried, mark: string): Carried | undefined {
  return slots.map((slot) => slot(fields, mark)).find(Boolean);
}
