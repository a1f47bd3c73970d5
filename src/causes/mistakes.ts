// Causes that come from something the user wrote, told in terms of where they wrote it.
import { isList, isRecord } from '../common/json.ts';
import { factsOf, sentenceOf, type Cause } from './index.ts';

const LOOKUP = /^(id|name):/;

/** The name or the ID that leads nowhere, if that is the trouble. */
export function soughtBy(cause: Cause): string | undefined {
  if (cause.code === 'NoSuchResource') return cause.id;
  if (cause.code === 'NoMatchingResource') return cause.sought;
  const isAbsent = cause.code === 'AwaitsObject' && cause.until === 'created';
  return isAbsent && (cause.nearest || LOOKUP.test(cause.name)) ? cause.name.replace(LOOKUP, '') : undefined;
}

export function hintOf(cause: Cause): string {
  const { nearest } = factsOf(cause);
  return nearest ? `. Did you mean ${nearest}?` : '';
}

/** For an Event. Undefined unless a name or an ID leads nowhere. */
export function mistakeIn(cause: Cause): string | undefined {
  if (soughtBy(cause) === undefined) return undefined;
  return `${cause.field ? `${cause.field}: ` : ''}${sentenceOf(cause)}${hintOf(cause)}`;
}

function textsIn(value: unknown, field: string): { field: string; text: string }[] {
  if (isList(value)) return value.flatMap((item, n) => textsIn(item, `${field}[${n}]`));
  if (isRecord(value))
    return Object.entries(value).flatMap(([key, inner]) => textsIn(inner, `${field}.${key}`));
  return typeof value === 'string' ? [{ field, text: value }] : [];
}

const ADDRESS_OR_ID =
  /\b(\d+(\.\d+){3}|[\da-f]*(:[\da-f]*){2,7})(\/\d+)?|\b[\da-f]{8}(-[\da-f]{4}){3}-[\da-f]{12}/g;

/**
 * The cause as a parent tells it. Its children and its lookups get their values from its spec, so the field is the one
 * that holds the name, the ID or the address that the cause speaks of.
 */
export function inTermsOf(spec: unknown, cause: Cause): Cause {
  if (cause.field && !cause.child) return cause;
  const { noun = '', kind = '', said = '', nearest } = factsOf(cause);
  const sought = soughtBy(cause);
  const values: string[] = sought === undefined ? (said.match(ADDRESS_OR_ID) ?? []) : [sought];
  const holders = textsIn(spec, 'spec').filter(
    ({ field, text }) => values.includes(text) && !field.includes('identityRef'),
  );
  // An image and a key pair may be called alike.
  const word = (noun || kind).toLowerCase().replace(/ |pair/g, '');
  const holder = holders.find(({ field }) => field.toLowerCase().includes(word)) ?? holders[0];
  return holder
    ? { ...cause, field: holder.field, ...(nearest && { nearest: nearest.replace(LOOKUP, '') }) }
    : cause;
}
