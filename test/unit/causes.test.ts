import { expect, test } from 'vitest';
import { SECTIONS, sentenceOf } from '../../src/causes/index.ts';

const entries = Object.values(SECTIONS).flatMap((section) => Object.entries(section));
const wordsIn = (template = '') => [...template.matchAll(/\{(\w+)\}/g)].map(([, word]) => word);

test('no code is defined twice', () => {
  expect(new Set(entries.map(([code]) => code)).size).toBe(entries.length);
});

test.each(entries)('the remedy for %s names only what is known', (_, { says, also = [], next }) => {
  const known = [...wordsIn(says), ...also, 'it', 'source', 'place', 'secret'];
  expect(wordsIn(next).filter((word) => !known.includes(word))).toEqual([]);
});

test("braces in a user's text stay text", () => {
  expect(sentenceOf({ code: 'AwaitsObject', kind: 'Port', name: 'name:{until}', until: 'ready' })).toBe(
    'Waiting for Port/name:{until} to be ready',
  );
});
