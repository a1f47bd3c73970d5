import type { RootCause } from '../graph/causes.ts';
import { labelOf, type Node } from '../graph/graph.ts';

/** How long each kind of cause must last to count. Even a failure is tried again when something it read changes. */
const PATIENCE_MS = { failed: 5000, stuck: 5000, retrying: 60_000, working: Infinity };

/**
 * Returns a judge that, shown the causes time after time, picks out those that more waiting will not end. Past the
 * timeout, that is all of them.
 */
export function hopelessnessJudge(
  timeoutMs: number,
): (causes: readonly RootCause[], now: number) => RootCause[] {
  let deadline: number | undefined;
  let since = new Map<string, number>();
  // The message is left out, since it may differ from one try to the next.
  const keyOf = ({ chain, outlook }: RootCause) => `${chain.at(-1)?.key} ${outlook}`;

  return (causes, now) => {
    if (now >= (deadline ??= now + timeoutMs)) return [...causes];
    // Work that is under way may yet create what is missing, or release what is held.
    const busy = causes.some(({ outlook }) => outlook === 'working' || outlook === 'retrying');
    const suspects = causes.filter(({ outlook }) => outlook !== 'stuck' || !busy);
    since = new Map(suspects.map(keyOf).map((key) => [key, since.get(key) ?? now]));
    const isOld = (cause: RootCause) => now - (since.get(keyOf(cause)) ?? now) >= PATIENCE_MS[cause.outlook];
    return suspects.some(isOld) ? causes.filter((cause) => isOld(cause) || cause.outlook === 'stuck') : [];
  };
}

/** Counts the errors of some objects as work under way. */
export function excusing(causes: readonly RootCause[], isExcused: (node: Node) => boolean): RootCause[] {
  return causes.map((cause) =>
    cause.outlook !== 'stuck' && cause.chain.slice(-1).some(isExcused)
      ? { ...cause, outlook: 'working' }
      : cause,
  );
}

/** The gravest cause in one line, for whoever reads only standard error. */
export function failure([cause]: readonly RootCause[], sequel = ''): never {
  const chain = cause?.chain.map(labelOf).join(' → ');
  const when = cause?.outlook === 'working' ? ' when the --timeout passed' : '';
  throw new Error(`gave up on ${chain}${when}: ${cause?.summary}${sequel}`);
}
