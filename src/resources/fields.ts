// Fields that many kinds share.
import { sortBy } from '../common/collections.ts';
import { setOf, text } from '../engine/schema.ts';
import type { Attributes } from '../openstack/collection.ts';

export const resourceName = text(1, 255).regex(/^[^,]+$/);
export const name = resourceName.optional().describe("The name in OpenStack. It defaults to the object's.");
export const description = text(1, 255).optional().describe('A description, for people.');
export const ipAddress = text(1, 45);
export const cidr = text(1, 49).meta({ format: 'cidr' });

export function tagList(maxItems = 64, maxLength = 255) {
  return setOf(text(1, maxLength)).max(maxItems).optional();
}

export const tags = tagList().describe('Tags to put on the resource.');

export const filterName = resourceName.optional().describe('Matches this name exactly.');
export const filterDescription = text(1, 255).optional().describe('Matches this description exactly.');

export function tagFilters(list = tagList()) {
  return {
    tags: list.describe('Matches a resource that has all of these tags.'),
    tagsAny: list.describe('Matches a resource that has at least one of these tags.'),
    notTags: list.describe('Leaves out a resource that has all of these tags.'),
    notTagsAny: list.describe('Leaves out a resource that has any of these tags.'),
  };
}

/** The tag filters under the names that `Collection.find` takes. */
export function wantedTags(
  filter: Partial<Record<keyof ReturnType<typeof tagFilters>, string[]>>,
): Attributes {
  const { tags: all, tagsAny, notTags, notTagsAny } = filter;
  return { tags: all, 'tags-any': tagsAny, 'not-tags': notTags, 'not-tags-any': notTagsAny };
}

/** OpenStack's times are UTC, though some services do not say so. */
export function timeOf(cloudTime: string | null | undefined): string | undefined {
  return cloudTime ? `${cloudTime.slice(0, 19)}Z` : undefined;
}

export function sorted(texts: readonly string[] | null | undefined): string[] {
  return [...(texts ?? [])].sort();
}

/** A map as status lists it. */
export function entriesOf(map: Record<string, string> = {}): { key: string; value: string }[] {
  return sortBy(Object.entries(map), ([key]) => key).map(([key, value]) => ({ key, value }));
}
