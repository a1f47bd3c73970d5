import fc from 'fast-check';
import { expect, test } from 'vitest';
import {
  afterDescription,
  firstWithRoom,
  inMetadata,
  inTags,
  markFor,
  markOf,
  withoutMark,
} from '../../../src/openstack/marks.ts';
import { matches } from '../../../src/openstack/searches.ts';

const mark = markFor('owner', 'Network/default/web');

test('the spelling of a mark never changes, because clouds hold it', () => {
  expect(mark).toMatchInlineSnapshot(`"moorage-622f06cbcd2e-acd06309091b1bdee71e"`);
});

test("every carrier gives the mark back, and hiding it gives back the user's fields", () => {
  const fields = fc.record({
    description: fc.string({ unit: 'grapheme' }),
    tags: fc.array(fc.string()),
    metadata: fc.dictionary(fc.string(), fc.string(), { noNullPrototype: true }),
  });
  const slot = fc.constantFrom(inTags(), inMetadata(), afterDescription());
  fc.assert(
    fc.property(fields, slot, (theirs, put) => {
      const marked = { ...theirs, ...put(theirs, mark) };
      expect(markOf(theirs)).toBeUndefined();
      expect(markOf(marked)).toBe(mark);
      expect(withoutMark(marked)).toEqual(theirs);
    }),
    { seed: 1 },
  );
});

test('a full carrier passes the mark to the next, or leaves it out', () => {
  const slots = [inTags(1), afterDescription(50)];
  expect(firstWithRoom(slots, { tags: ['a'], description: 'short' }, mark)).toEqual({
    description: `short ${mark}`,
  });
  expect(firstWithRoom(slots, { tags: ['a'], description: 'far too long' }, mark)).toBeUndefined();
});

test.each([
  [{ name: 'web', description: 'text' }, true],
  [{ name: 'we' }, false],
  [{ name: 'WEB' }, false],
  [{ tags: ['a', 'b'] }, true],
  [{ tags: ['a', 'c'] }, false],
  [{ 'tags-any': ['a', 'c'] }, true],
  [{ 'not-tags': ['a', 'c'] }, true],
  [{ 'not-tags': ['a', 'b'] }, false],
  [{ 'not-tags-any': ['a', 'c'] }, false],
  [{ 'tags-any': [mark] }, false],
])('the filter %j matches: %s', (wanted, expected) => {
  const resource = { id: '1', name: 'web', description: `text ${mark}`, tags: ['a', 'b', mark] };
  expect(matches(resource, wanted)).toBe(expected);
});
