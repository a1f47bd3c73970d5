import { setImmediate } from 'node:timers/promises';
import { expect, test } from 'vitest';
import { times } from '../../../bench/workloads.ts';
import { Backpressure } from '../../../src/engine/backpressure.ts';

function setUp() {
  const replies = [];
  const gate = new Backpressure({ request: () => new Promise((reply) => replies.push(reply)) });
  const write = (namespace, lane) =>
    void gate.client.request({ path: `/api/v1/namespaces/${namespace}/secrets`, lane });
  const begun = [];
  async function run(namespace, lane) {
    await gate.untilRoom(namespace, lane);
    begun.push(`${namespace} ${lane}`);
    write(namespace, lane);
  }
  const answer = (count) => replies.splice(0, count).forEach((reply) => reply());
  async function expectBegun(count) {
    // Only turns of the event loop are awaited, and a run needs two.
    for (let turn = 0; turn < 100; turn++) await setImmediate();
    expect(begun).toHaveLength(count);
  }
  return { write, run, begun, answer, expectBegun };
}

test('while a namespace is behind, each reply lets one of its runs begin, and its lanes take turns', async () => {
  const { write, run, begun, answer, expectBegun } = setUp();
  times(256, (n) => write('a', `lane ${n}`));
  times(100, () => run('a', 'crowd'));
  void run('a', 'other');
  await expectBegun(0);
  answer(3);
  await expectBegun(3);
  expect(begun).toEqual(['a crowd', 'a crowd', 'a other']);
});

test('a namespace whose writes hang holds up no other', async () => {
  const { write, run, begun, expectBegun } = setUp();
  times(5000, () => write('stuck', ''));
  void run('stuck', '');
  times(10, () => run('healthy', ''));
  await expectBegun(10);
  expect(begun).not.toContain('stuck ');
});

test('many namespaces are bounded together', async () => {
  const { write, run, answer, expectBegun } = setUp();
  times(1024, (n) => write(`n${n}`));
  times(50, (n) => run(`n${n}`, ''));
  await expectBegun(0);
  answer(5);
  await expectBegun(5);
});

test('a calm lane passes the few that are far behind, and they still wait', async () => {
  const { write, run, begun, expectBegun } = setUp();
  times(800, () => write('a', 'crowd'));
  void run('a', 'crowd');
  void run('a', 'calm');
  await expectBegun(1);
  expect(begun).toEqual(['a calm']);
});

test('a calm namespace passes the few that fill the whole bound', async () => {
  const { write, run, begun, expectBegun } = setUp();
  for (const namespace of 'abcd') times(800, () => write(namespace, 'crowd'));
  void run('a', 'other');
  void run('z', '');
  await expectBegun(1);
  expect(begun).toEqual(['z ']);
});
