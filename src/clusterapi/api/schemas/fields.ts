// Shorthand for the fields that recur. Where v1beta1 and v1beta2 could bound a value differently, both take the
// looser bound, so that whatever one version accepts is valid in the other. Admission refuses what cannot work.
import { z } from 'zod';
import { conditionList } from '../../../engine/conditions.ts';
import { setOf, text } from '../../../engine/schema.ts';

export function optional<S extends z.ZodType>(schema: S, description: string): z.ZodOptional<S> {
  return schema.optional().describe(description);
}

const anyString = z.string();
const anyBoolean = z.boolean();

export const stringList = z.array(anyString);
export const stringSet = setOf(anyString);
export const stringMap = z.record(anyString, anyString);

export const required = (description: string) => anyString.describe(description);
export const string = (description: string) => optional(anyString, description);
export const flag = (description: string) => optional(anyBoolean, description);
export const integer = (description: string) => optional(z.int(), description);

export function notEmpty<S extends z.ZodObject>(schema: S): S {
  return schema.meta({ minProperties: 1 });
}

export function exactlyOne<S extends z.ZodObject>(schema: S): S {
  return schema.meta({ minProperties: 1, maxProperties: 1 });
}

/** Server-side apply replaces the object whole. */
export function atomic<S extends z.ZodObject>(schema: S): S {
  return schema.meta({ 'x-kubernetes-map-type': 'atomic' });
}

const CONDITIONS = 'How far each part has come, and what holds it up.';

export const conditions = optional(conditionList, CONDITIONS);

/** v1alpha1 and v1beta1 do not key their conditions by type, and need no reason or message. */
export const olderConditions = optional(
  z.array(
    conditionList.element.partial({ reason: true, message: true }).extend({
      status: required('Whether it holds: True, False or Unknown.'),
      severity: optional(text(0, 32), 'How much a False matters: Error, Warning or Info.'),
    }),
  ),
  CONDITIONS,
);

export const initialization = optional(
  z.object({ provisioned: flag('Whether it has been ready at least once. Never goes back to false.') }),
  'What Cluster API waits for before it goes on.',
);

export const correctableFields = optional(
  stringList,
  'The frozen fields of the spec that can be changed for now, because nothing has been made from them. They have their v1beta2 names.',
);

/** Written and read by conversion alone, and so left out of the status types. */
export const deprecated = optional(
  z.object({
    v1beta1: optional(
      z.object({}).meta({ 'x-kubernetes-preserve-unknown-fields': true }),
      'The status as it was written in v1beta1. Ignored once the status around it has changed.',
    ),
  }),
  'Present only when a status written in an older version said something that this version cannot.',
);
