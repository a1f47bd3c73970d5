// What must hold for every registered kind, by its schema alone.
import { expect, test } from 'vitest';
import { toCrd } from '../../../src/engine/crd.ts';
import { resourceApis, resourceKinds } from '../../../src/resources/index.ts';
import { rulesOf } from '../../../src/resources/refs.ts';

/** Each way from a node back to itself, as `A -> B -> A`. */
function cyclesIn(edges) {
  const walk = (path) =>
    (edges[path.at(-1)] ?? []).flatMap((next) => {
      if (next === path[0]) return [[...path, next].join(' -> ')];
      return path.includes(next) ? [] : walk([...path, next]);
    });
  return Object.keys(edges).flatMap((start) => walk([start]));
}

/** Every named field below a schema, as `[path, schema]`. */
function fieldsOf(schema, path) {
  const inner = schema.items ?? schema.additionalProperties;
  return [
    ...(inner ? fieldsOf(inner, `${path}[]`) : []),
    ...Object.entries(schema.properties ?? {}).flatMap(([name, field]) => [
      [`${path}.${name}`, field],
      ...fieldsOf(field, `${path}.${name}`),
    ]),
  ];
}

const guards = Object.fromEntries(
  resourceKinds.map(({ kind, refs }) => [
    kind,
    [...new Set(rulesOf(refs.resource).flatMap(({ target, guard }) => (guard ? [target] : [])))],
  ]),
);

test('guards form no cycle, so deleting everything at once always ends', () => {
  expect(cyclesIn(guards)).toEqual([]);
  expect(cyclesIn({ ...guards, Domain: ['Project'] })).toContain('Domain -> Project -> Domain');
});

test('every ref, companion and cascade names a kind', () => {
  const known = ['Secret', ...resourceKinds.map(({ kind }) => kind)];
  const named = resourceKinds.flatMap(({ kind, refs, definition: { creation, deletion } }) =>
    [
      ...rulesOf(refs.resource),
      ...rulesOf(refs.filter),
      ...(creation.companion ? [{ target: creation.companion.kind }] : []),
      ...Object.keys(deletion.goesWith ?? {}).map((target) => ({ target })),
    ].map(({ target }) => ({ kind, target })),
  );
  expect(named).toContainEqual({ kind: 'ApplicationCredential', target: 'Service' });
  expect(named.filter(({ target }) => !known.includes(target))).toEqual([]);
  expect(new Set(known).size).toBe(known.length);
});

test('what goes with another resource shows its ID in status', () => {
  const unknown = resourceKinds.flatMap(({ kind, definition: { deletion, status } }) =>
    Object.values(deletion.goesWith ?? {}).flatMap((field) => (field in status ? [] : `${kind}.${field}`)),
  );
  expect(unknown).toEqual([]);
});

test('every field of every CRD has a description', () => {
  const fields = resourceApis()
    .map(toCrd)
    .flatMap(({ spec }) =>
      spec.versions.flatMap(({ schema }) => fieldsOf(schema.openAPIV3Schema, spec.names.kind)),
    );
  expect(fields.map(([path]) => path)).toContain('ApplicationCredential.spec.resource.accessRules[].path');
  // The API server allows no description on an object's metadata.
  const bare = fields.filter(([path, { description }]) => !description && !/^\w+\.metadata$/.test(path));
  expect(bare.map(([path]) => path)).toEqual([]);
});
