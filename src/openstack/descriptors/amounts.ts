import { isRecord } from '../../common/json.ts';
import type { Amount } from './descriptor.ts';

/** From the usual form of a quota set, in which each name has its limit and its use. */
export function amountsIn(set: Record<string, unknown>): Amount[] {
  return Object.entries(set).flatMap(([name, entry]) => {
    if (!isRecord(entry)) return [];
    const used = Number(entry.used ?? entry.in_use) + Number(entry.reserved ?? 0);
    return [{ name, used, limit: Number(entry.limit) }];
  });
}
