import { unique } from '../../common/collections.ts';
import { isList, isRecord } from '../../common/json.ts';
import { without } from '../api/paths.ts';

/** Fields whose zero means the same as leaving them out. */
const ZERO_IS_UNSET =
  /(^spec|\.spec)\.(trunk|configDrive)$|\.ipVersion$|\.monitor\.\w+$|\.controlPlaneEndpoint\.port$/;

/**
 * The paths of the fields that differ between two specs, leaving out the mutable ones. Clients written in Go drop
 * what is empty when they write an object back, and so did CAPO when it stored one, so empty and absent count as the same.
 */
export function changedFields(before: unknown, after: unknown, mutable: readonly string[]): string[] {
  return differences(without(before, mutable), without(after, mutable), 'spec');
}

function differences(before: unknown, after: unknown, at: string): string[] {
  if (isList(before) || isList(after)) {
    const [old = [], now = []] = [before, after].map((list) => (isList(list) ? list : []));
    if (old.length !== now.length) return [at];
    return old.flatMap((item, index) => differences(item, now[index], `${at}[${index}]`));
  }
  if (isRecord(before) || isRecord(after)) {
    const [old = {}, now = {}] = [before, after].map((fields) => (isRecord(fields) ? fields : {}));
    const keys = unique([...Object.keys(old), ...Object.keys(now)]);
    return keys.flatMap((key) => differences(old[key], now[key], `${at}.${key}`));
  }
  const isUnset = (value: unknown) => value == null || value === '' || (!value && ZERO_IS_UNSET.test(at));
  return before === after || (isUnset(before) && isUnset(after)) ? [] : [at];
}
