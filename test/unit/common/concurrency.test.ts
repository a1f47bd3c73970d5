import { expect, test } from 'vitest';
import { Batcher } from '../../../src/common/batcher.ts';
import { pause } from '../../../src/common/clock.ts';
import { parseDuration } from '../../../src/common/duration.ts';
import { Limiter } from '../../../src/common/limiter.ts';
import { Mutex } from '../../../src/common/mutex.ts';
import { useFakeTime } from '../../support/fake-time.ts';

const { clock, advance } = useFakeTime();

test('a limiter lets waiting lanes take turns', async () => {
  const limiter = new Limiter(1);
  const order = [];
  await Promise.all(
    ['a1', 'a2', 'a3', 'a4', 'b1'].map((job) => limiter.run(job[0], async () => order.push(job))),
  );
  expect(order).toEqual(['a1', 'a2', 'b1', 'a3', 'a4']);
  expect(limiter.idle).toBe(true);
});

test('a mutex serializes work that shares a key, even after a failure', async () => {
  const mutex = new Mutex();
  const ended = [];
  const work = (name, keys, ms) =>
    mutex
      .run(keys, async () => {
        await pause(clock, ms);
        throw new Error(name);
      })
      .catch(({ message }) => ended.push(message));
  const all = Promise.all([work('ab', ['a', 'b'], 100), work('ba', ['b', 'a'], 1), work('c', ['c'], 50)]);
  await advance(200);
  await all;
  expect(ended).toEqual(['c', 'ab', 'ba']);
});

test('a batcher serves what comes during a batch with the next, and fails each request alone', async () => {
  const batches = [];
  const batcher = new Batcher(clock, { quietMs: 10, longestMs: 100 }, (inputs) => {
    batches.push(inputs);
    return (input) =>
      pause(clock, 500).then(() => (input === 2 ? Promise.reject(new Error('two')) : input * 10));
  });
  const answers = [];
  for (const input of [1, 2, 3, 4]) {
    answers.push(batcher.ask(input).catch(({ message }) => message));
    await advance(input === 1 ? 1 : 100);
  }
  await advance(2000);
  expect(batches).toEqual([
    [1, 2],
    [3, 4],
  ]);
  expect(await Promise.all(answers)).toEqual([10, 'two', 30, 40]);
});

test.each([
  ['1h30m', 5_400_000],
  ['1.5s', 1500],
  ['250ms', 250],
  ['0', 0],
  ['10', undefined],
  ['1d', undefined],
  ['-1s', undefined],
])('the duration %s is %s ms', (text, ms) => expect(parseDuration(text)).toBe(ms));
