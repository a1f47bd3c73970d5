import { groupBy, sortBy } from '../../common/collections.ts';
import type { Finding } from '../cloud/doctor/finding.ts';
import { firstFew } from '../graph/looks.ts';
import type { Progress } from './progress.ts';
import { labelOf, type Tally } from './standing.ts';

/** Such as `2 Network, 1 Port`. */
export function countsOf(objects: readonly { kind: string }[]): string {
  const byKind = sortBy(
    groupBy(objects, ({ kind }) => kind),
    ([kind]) => kind,
  );
  return byKind.map(([kind, some]) => `${some.length} ${kind}`).join(', ');
}

export const isInTheWay = ({ state }: Finding): boolean => state === 'error';

export function refuseUnlessForced(findings: readonly Finding[], force: boolean | undefined): void {
  if (force || !findings.some(isInTheWay)) return;
  throw new Error('Nothing was changed. Put right what is marked ✗, or accept it with --force.');
}

/** Returns the exit code. */
export function conclude({ kept, changed, deleted }: Tally, progress: Progress): number {
  if (deleted.length > 0) progress.say(`Deleted meanwhile: ${firstFew(deleted.map(labelOf), 10)}.`);
  for (const { object, lost } of changed)
    progress.say(`${labelOf(object)} no longer has ${lost.join(', ')}.`);
  const who = changed.length > 0 ? 'The other objects kept their IDs' : 'Every object kept its ID';
  progress.done(`${who}: ${countsOf(kept) || 'none had one'}.`);
  return changed.length > 0 ? 1 : 0;
}
