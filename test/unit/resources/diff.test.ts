import { expect, test } from 'vitest';
import { diff, itemsOf, show } from '../../../src/resources/diff.ts';

const changes = (...args) => Object.fromEntries(diff(...args).map(({ field, desired }) => [field, desired]));

test('what the spec leaves out is reset, or else left to the cloud', () => {
  const resource = { description: 'old', mtu: 1400, shared: false };
  const kind = { resets: { description: '', shared: false } };
  expect(changes(kind, { description: undefined, mtu: undefined }, resource)).toEqual({ description: '' });
});

test('null, empty text and an empty list are alike', () => {
  expect(changes({ resets: { a: '', b: [], metadata: {} } }, {}, { a: null, b: null, metadata: {} })).toEqual(
    {},
  );
});

test('lists are sets unless ordered, and the cloud may add fields to their items', () => {
  const asked = { pairs: [{ ip: 'b' }, { ip: 'a', mac: undefined }], dns: ['1', '2'] };
  const resource = {
    pairs: [
      { ip: 'a', mac: 'm' },
      { ip: 'b', mac: 'm' },
    ],
    dns: ['2', '1'],
  };
  expect(changes({ ordered: ['dns'] }, asked, resource)).toEqual({ dns: ['1', '2'] });
  expect(changes({}, { pairs: [{ ip: 'a' }] }, resource)).toEqual({ pairs: [{ ip: 'a' }] });
});

test('a key that only the cloud has makes metadata differ', () => {
  expect(changes({}, { metadata: { a: '1' } }, { metadata: { a: '1', b: '2' } })).toEqual({
    metadata: { a: '1' },
  });
});

test('what the cloud does not show is no drift, but is sent when asked for', () => {
  const kind = { resets: { port_security_enabled: true } };
  expect(changes(kind, { trusted: true }, {})).toEqual({});
  expect(changes(kind, { trusted: true }, {}, { unseen: true })).toEqual({ trusted: true });
});

test("where others' items are kept, only what we added is removed", () => {
  const added = itemsOf({ tags: ['old'], metadata: { old: '1' } });
  const resource = { tags: ['old', 'theirs'], metadata: { old: '1', theirs: '2' } };
  expect(changes({}, { tags: ['new'], metadata: { new: '3' } }, resource, { added })).toEqual({
    tags: ['new', 'theirs'],
    metadata: { new: '3', theirs: '2' },
  });
});

test('a long value is cut without breaking a character', () => {
  const shown = show('😀'.repeat(1000));
  expect(shown.length).toBeLessThan(520);
  expect(shown.isWellFormed()).toBe(true);
});
