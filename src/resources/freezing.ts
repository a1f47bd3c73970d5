// When a field may no longer change. A kind's schema says `immutable`, and this turns that into what admission checks.
//
// A rule on the field itself would be wrong twice. It does not run when the field is added or removed, and it cannot see
// status, so it would refuse to correct a mistake from which nothing was made. So each moves to the object's root.
import { z } from 'zod';
import { sameJson } from '../common/json.ts';
import {
  isImmutable,
  mapChildren,
  toJsonSchema,
  type JsonSchema,
  type Validation,
} from '../engine/schema.ts';
import type { Envelope, ResourceObject } from './envelope.ts';
import { envelopeOf, specPathOf, type ResourceKind } from './kind.ts';
import { ownershipOf } from './ownership.ts';

/** Whether a status shows a resource, or a create that may have made one. */
function mayExist({ definition }: ResourceKind): string {
  const signs = [
    'has(oldSelf.status.id)',
    ...(definition.flat ? [] : ['has(oldSelf.status.resource)']),
    'has(oldSelf.status.ownership) && (has(oldSelf.status.ownership.id) || has(oldSelf.status.ownership.attempt))',
  ];
  return `has(oldSelf.status) && (${signs.join(' || ')})`;
}

export function frozenFieldsOf({ immutableFields, editOnlyFields }: ResourceKind): string[] {
  return immutableFields.filter((field) => !editOnlyFields.includes(field));
}

function consentFor(kind: ResourceKind, field: string): string | undefined {
  return kind.definition.changes.operations?.find((operation) => operation.field === field)?.name;
}

function refusalOf(kind: ResourceKind, field: string): string {
  const consent = consentFor(kind, field);
  const unless = consent ? `, unless spec.managedOptions.allowDisruption lists ${consent}` : '';
  return `${field} is immutable${unless}`;
}

/** Whether status shows the field as text under the same name, as it does the address that a floating IP was given. */
function isShownAsText({ definition }: ResourceKind, field: string): boolean {
  const schemas: unknown[] = [definition.status[field], definition.spec.shape[field]];
  return schemas.every((schema) => schema instanceof z.ZodType && toJsonSchema(schema).type === 'string');
}

/** The spec can always be put right: a field is free while it disagrees with the resource, and may come to say what that has. */
function freezing(kind: ResourceKind, field: string): Validation {
  const path = `${specPathOf(kind)}.${field}`;
  const consent = consentFor(kind, field);
  const allowed = 'self.spec.managedOptions.allowDisruption';
  const shown = `oldSelf.status.resource.${field}`;
  const ways = [
    `(has(self.${path}) ? has(oldSelf.${path}) && self.${path} == oldSelf.${path} : !has(oldSelf.${path}))`,
    `has(oldSelf.status.drift) && oldSelf.status.drift.exists(d, has(d.paths) && '${path}' in d.paths)`,
    ...(isShownAsText(kind, field)
      ? [`has(self.${path}) && has(oldSelf.status.resource) && has(${shown}) && self.${path} == ${shown}`]
      : []),
    ...(consent ? [`has(self.spec.managedOptions) && has(${allowed}) && '${consent}' in ${allowed}`] : []),
  ];
  return { rule: ways.join(' || '), message: refusalOf(kind, field), fieldPath: `.${path}` };
}

const isTransition = ({ rule }: Validation) => rule.includes('oldSelf');

/** The kind's other rules about change, such as that a shared address scope cannot be unshared. */
function transitionsIn(schema: JsonSchema, path: string): Validation[] {
  const own = (schema['x-kubernetes-validations'] ?? []).filter(
    (validation) => isTransition(validation) && !isImmutable({ 'x-kubernetes-validations': [validation] }),
  );
  return own.map(({ rule, message }) => ({
    rule: `!has(self.${path}) || !has(oldSelf.${path}) || (${rule.replace(/\b(self|oldSelf)\b/g, `$1.${path}`)})`,
    message,
    fieldPath: `.${path}`,
  }));
}

function withoutTransitions(schema: JsonSchema): JsonSchema {
  const kept = schema['x-kubernetes-validations']?.filter((validation) => !isTransition(validation));
  return mapChildren(
    { ...schema, 'x-kubernetes-validations': kept?.length ? kept : undefined },
    withoutTransitions,
  );
}

export function frozenOnceMade(kind: ResourceKind, root: JsonSchema): JsonSchema {
  const path = specPathOf(kind);
  const spec = root.properties?.spec ?? {};
  const own = (kind.definition.flat ? spec : spec.properties?.resource) ?? {};
  const rules = [
    ...frozenFieldsOf(kind).map((field) => freezing(kind, field)),
    ...(kind.definition.changes.operations ?? []).flatMap(({ field, limit }) =>
      limit ? [{ rule: limit[0], message: limit[1], fieldPath: `.${path}.${field}` }] : [],
    ),
    ...transitionsIn(own, path),
    ...Object.entries(own.properties ?? {}).flatMap(([field, schema]) =>
      transitionsIn(schema, `${path}.${field}`),
    ),
  ];
  const applies = `has(self.${path}) && has(oldSelf.${path}) && ${mayExist(kind)}`;
  const freed = withoutTransitions(own);
  const newSpec = kind.definition.flat
    ? freed
    : { ...spec, properties: { ...spec.properties, resource: freed } };
  return {
    ...root,
    properties: { ...root.properties, spec: newSpec },
    'x-kubernetes-validations':
      rules.length > 0
        ? rules.map((each) => ({ ...each, rule: `!(${applies}) || ${each.rule}` }))
        : undefined,
  };
}

/**
 * The same for an object whose annotation knows of a resource sooner than its status does: while a create is on its
 * way, and after a move or a restore. A CRD's rules cannot see annotations, so the webhook asks this.
 */
export function frozenEdits(kind: ResourceKind, before: ResourceObject, after: ResourceObject): string[] {
  const record = ownershipOf(before);
  if (!(record?.id ?? record?.attempt) || (before.status?.id ?? before.status?.resource)) return [];
  const [was, is] = [envelopeOf(kind, before), envelopeOf(kind, after)];
  const allowed: readonly (string | undefined)[] = is.managedOptions?.allowDisruption ?? [];
  return frozenFieldsOf(kind)
    .filter((field) => !sameJson(was.resource?.[field], is.resource?.[field]))
    .filter((field) => !allowed.includes(consentFor(kind, field)))
    .map((field) => `${specPathOf(kind)}.${field}: ${refusalOf(kind, field)}`);
}

/**
 * For a parent: its child's new spec, without the additions and removals of immutable fields that admission would refuse.
 * They would change nothing in the cloud, and a later release may describe the same child with other fields.
 */
export function admissibleSpec(kind: ResourceKind, child: ResourceObject, spec: Envelope): Envelope {
  const [was, is] = [child.spec.resource, spec.resource];
  const record = ownershipOf(child);
  if (!was || !is || !(child.status?.id ?? record?.id ?? record?.attempt)) return spec;
  const isShown = (field: string) =>
    typeof is[field] === 'string' && is[field] === child.status?.resource?.[field];
  const kept = kind.immutableFields
    .filter((field) => (was[field] === undefined) !== (is[field] === undefined) && !isShown(field))
    .map((field) => [field, was[field]] as const);
  return { ...spec, resource: { ...is, ...Object.fromEntries(kept) } };
}
