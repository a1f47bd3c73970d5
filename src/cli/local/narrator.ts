import { labelOf, type Graph } from '../graph/graph.ts';
import type { State } from '../graph/health.ts';

/** An error that passes sooner than this is not worth a line. */
const PASSING_MS = 5000;

/** Returns a narrator that, shown the graph time after time, says what is news. */
export function narrator(goal: 'available' | 'deleted'): (graph: Graph, now: number) => string[] {
  const known = new Map<string, { label: string; state: State; since: number; told?: boolean }>();

  return (graph, now) => {
    const news: string[] = [];
    for (const [key, { label }] of known) {
      if (!graph.get(key)?.object && known.delete(key)) news.push(`${label} is deleted`);
    }
    for (const node of graph.values()) {
      const { key, object, state, message = '' } = node;
      if (!object) continue;
      let entry = known.get(key);
      if (entry?.state !== state) known.set(key, (entry = { label: labelOf(node), state, since: now }));
      const [problem] = message.split('\n');
      const line =
        (state === goal && 'is available') ||
        (state === 'failed' && `has failed: ${problem}`) ||
        (state === 'retrying' && now - entry.since >= PASSING_MS && `is being retried: ${problem}`);
      if (line && !entry.told) news.push(`${entry.label} ${line}`);
      entry.told ||= line !== false;
    }
    return news;
  };
}
