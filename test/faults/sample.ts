// How much is run. `npm test` takes a sample, `npm run test:faults` (or FAULTS=all) the whole,
// and FAULTS_ONLY the titles that it matches.
import { expect, TestRunner } from 'vitest';
import { digest } from '../../src/common/json.ts';
import { failuresOf } from './rig/explorer.ts';

const { FAULTS, FAULTS_ONLY } = process.env;

export const WHOLE = FAULTS === 'all' || FAULTS_ONLY !== undefined;

/** This many, spread evenly from an offset that differs from one list to the next. */
export function spread(items, size) {
  if (items.length <= size) return items;
  const stride = Math.floor(items.length / size);
  const offset = parseInt(digest(items[0].title ?? items.length, 6), 16);
  return Array.from({ length: size }, (_, n) => items[n * stride + ((offset + n) % stride)]);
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
