import fc from 'fast-check';
import { describe, expect, test } from 'vitest';
import { convert, convertedKinds, CONVERSION_DATA } from '../../../src/clusterapi/conversion/index.ts';
import { apiVersion, objectsOf, violations } from './generated-objects.ts';

const RUNS = { seed: 20_250_101, numRuns: 200 };

/** The two things that may differ after a round trip, on purpose. */
function canonical(object) {
  const copy = structuredClone(object);
  const { status } = copy;
  if (Array.isArray(status?.failureDomains)) status.failureDomains.sort((a, b) => (a.name < b.name ? -1 : 1));
  if (object.apiVersion.endsWith('v1beta1') && status?.initialization?.provisioned) status.ready = true;
  return copy;
}

describe.each(
  convertedKinds.flatMap(({ kind }) => [
    [kind, 'v1beta1', 'v1beta2'],
    [kind, 'v1beta2', 'v1beta1'],
  ]),
)('%s from %s to %s', (kind, from, to) => {
  const objects = objectsOf(kind, from);
  const there = (object) => convert(object, apiVersion(to));
  const back = (object) => convert(object, apiVersion(from));

  test('is valid there, comes back the same, and changes nothing when written again', () => {
    const property = fc.property(objects, (object) => {
      const untouched = structuredClone(object);
      const converted = there(object);
      expect(violations(converted)).toEqual([]);
      expect(back(converted)).toStrictEqual(canonical(untouched));
      expect(there(back(converted)).spec).toStrictEqual(converted.spec);
      expect(there(back(converted)).metadata).toStrictEqual(converted.metadata);
      expect(object).toStrictEqual(untouched);
    });
    fc.assert(property, RUNS);
  });

  test('an edit made there is never undone by what was kept of the old object', () => {
    const property = fc.property(objects, objectsOf(kind, to), (object, edit) => {
      const { metadata, status } = there(object);
      const deprecated = status?.deprecated &&
        edit.status && { status: { ...edit.status, deprecated: status.deprecated } };
      const read = back({ ...edit, ...deprecated, metadata });
      expect(violations(read)).toEqual([]);
      expect(there(read).spec).toStrictEqual(edit.spec);
      expect(there(read).status?.conditions).toStrictEqual(edit.status?.conditions);
    });
    fc.assert(property, { ...RUNS, numRuns: 60 });
  });

  test('the stash does not depend on the status', () => {
    const property = fc.property(objects, (object) => {
      const { status: _, ...bare } = object;
      expect(there(object).metadata.annotations?.[CONVERSION_DATA]).toBe(
        there(bare).metadata.annotations?.[CONVERSION_DATA],
      );
    });
    fc.assert(property, { ...RUNS, numRuns: 40 });
  });
});
