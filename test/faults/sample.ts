// How much is run. `npm test` takes a sample, `npm run test:faults` the whole, and FAULTS_ONLY the titles that it matches.
import { expect } from 'vitest';
import { digest } from '../../src/common/json.ts';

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

/** Runs the cases in turn, and returns the failures' messages. */
export async function failuresOf(cases) {
  const failures = [];
  for (const { run } of cases) await run().catch((error) => failures.push(error.message));
  return failures;
}

/** Runs a sample of the cases, and fails with the first trace and the titles of the other failures. */
export async function expectAllPass(cases, size) {
  const chosen = sample(cases, size).filter(({ title }) => title.includes(FAULTS_ONLY ?? ''));
  const [first, ...others] = await failuresOf(chosen);
  if (WHOLE && chosen.length > 0) console.log(`${chosen.length} runs of "${chosen[0].title.split(':')[0]}"`);
  if (first) expect.fail([first, ...others.map((message) => message.split('\n')[0])].join('\n\n'));
}
