// How much is run. `npm test` takes a sample, `npm run test:faults` (or FAULTS=all) the whole,
// and FAULTS_ONLY the titles that it matches. FAULTS_SEED chooses another sample.
import { expect, TestRunner } from 'vitest';
import { digest } from '../../src/common/json.ts';
import { failuresOf } from './rig/explorer.ts';

const { FAULTS, FAULTS_ONLY, FAULTS_SEED = '' } = process.env;

export const WHOLE = FAULTS === 'all' || FAULTS_ONLY !== undefined;

/** This many, one from each equal stretch of the list. Which one differs from list to list, and with the seed. */
export function spread(items, size) {
  if (items.length <= size) return items;
  const offset = parseInt(digest([FAULTS_SEED, items[0].title ?? items.length], 6), 16);
  const start = (n) => Math.floor((n * items.length) / size);
  return Array.from({ length: size }, (_, n) => items[start(n) + ((offset + n) % (start(n + 1) - start(n)))]);
}

export const sample = (items, size) => (WHOLE ? items : spread(items, size));

/** Runs a sample of the cases, and fails with the first trace and the titles of the other failures. */
export async function expectAllPass(cases, size) {
  const chosen = sample(cases, size).filter(({ title }) => title.includes(FAULTS_ONLY ?? ''));
  const [first, ...others] = await failuresOf(chosen);
  // For the totals of whole.ts.
  const { meta } = TestRunner.getCurrentTest();
  meta.runs = (meta.runs ?? 0) + chosen.length;
  if (first) expect.fail([first, ...others.map((message) => message.split('\n')[0])].join('\n\n'));
}
