import { z } from 'zod';

/** A request body that its schema refuses. Each service explains it in its own words. */
export class Invalid extends Error {
  readonly kind: 'unknown' | 'missing' | 'value';
  /** Where the attribute's parent is. */
  readonly parents: string[];
  readonly attribute: string;
  readonly value: unknown;

  constructor(issue: z.core.$ZodIssue) {
    super(issue.message);
    const path = issue.path.map(String);
    const unknown = issue.code === 'unrecognized_keys';
    this.kind = unknown ? 'unknown' : issue.input === undefined ? 'missing' : 'value';
    this.attribute = unknown ? issue.keys.join(', ') : (path.pop() ?? 'body');
    this.parents = path;
    this.value = issue.input;
  }

  get shown() {
    return typeof this.value === 'string' ? this.value : JSON.stringify(this.value);
  }
}

export function parse<T>(schema: z.ZodType<T>, value: unknown): T {
  const result = schema.safeParse(value, { reportInput: true });
  if (result.success) return result.data;
  const [issue] = result.error.issues;
  throw issue ? new Invalid(issue) : result.error;
}

export const isRecord = (value: unknown): value is Record<string, unknown> =>
  typeof value === 'object' && value !== null && !Array.isArray(value);

/** Parses what a body holds under its one key, as in `{"port": {…}}`. */
export function unwrap<T>(body: unknown, key: string, schema: z.ZodType<T>): T {
  const result = schema.safeParse(isRecord(body) ? body[key] : undefined, { reportInput: true });
  if (result.success) return result.data;
  const [issue] = result.error.issues;
  throw issue ? new Invalid({ ...issue, path: [key, ...issue.path] }) : result.error;
}

/** How the services that validate with JSON Schema word a refusal. */
export function explainAsJsonSchema(invalid: Invalid) {
  const { kind, attribute, parents, shown } = invalid;
  const field = kind === 'value' ? attribute : (parents.at(-1) ?? 'body');
  const reason = {
    unknown: `Additional properties are not allowed ('${attribute}' was unexpected)`,
    missing: `'${attribute}' is a required property`,
    value: invalid.message,
  }[kind];
  return `Invalid input for field/attribute ${field}. ${kind === 'missing' ? '' : `Value: ${shown}. `}${reason}`;
}

/** Python counts characters, where JavaScript counts UTF-16 units. */
export const textUpTo = (max: number) =>
  z.string().refine((value) => value.length <= max || Array.from(value).length <= max, {
    error: (issue) => `'${String(issue.input)}' exceeds maximum length of ${max}`,
  });

export const text = textUpTo(255);

/** Python's services take numbers and booleans as strings too. */
export const integer = (min: number, max = 2 ** 31 - 1) =>
  z.preprocess(
    (value) => (typeof value === 'string' && /^-?\d+$/.test(value) ? Number(value) : value),
    z.int().min(min).max(max),
  );
export const flag = z.union([z.boolean(), z.stringbool()]);

export const uuid = z.guid();

export function omit<T extends object>(row: T, keys: Iterable<string>): Record<string, unknown> {
  const dropped = new Set(keys);
  return Object.fromEntries(Object.entries(row).filter(([key]) => !dropped.has(key)));
}

export function pick<T extends object>(row: T, keys: readonly string[]): Record<string, unknown> {
  return Object.fromEntries(Object.entries(row).filter(([key]) => keys.includes(key)));
}

/** The attributes of `since` that a microversion is too old to have. */
export const newerThan = (version: number, since: Record<string, number>) =>
  Object.entries(since).flatMap(([key, first]) => (version < first ? [key] : []));

/** Refuses attributes that the schema knows but this cloud, or this microversion, does not. */
export function refuseUnknown(input: object, unknown: readonly string[], parent: string) {
  const keys = unknown.filter((key) => key in input);
  if (keys.length > 0)
    throw new Invalid({ code: 'unrecognized_keys', keys, path: [parent], message: '', input: { ...input } });
}
