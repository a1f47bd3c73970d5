import { expect, test } from 'vitest';
import { StartUp } from '../../../src/engine/start-up.ts';
import { useFakeTime } from '../../support/fake-time.ts';

const { clock, advance } = useFakeTime();

function setUp() {
  const startUp = new StartUp(clock);
  const started = [];
  const run = (turn) => startUp.run(turn, turn, () => new Promise((end) => started.push({ turn, end })));
  const runs = Array.from({ length: 2000 }, () => run('crowd'));
  return { started, run, runs };
}

test('first runs are bounded, and a place goes to whoever has had no turn', async () => {
  const { started, run, runs } = setUp();
  void run('other');
  await advance(100);
  expect(started).toHaveLength(512);
  for (const { end } of started.slice(0, 2)) end();
  await runs[1];
  await advance(100);
  expect(started.slice(512).map(({ turn }) => turn)).toEqual(['crowd', 'other']);
});

test('runs that hang give their places up', async () => {
  const { started } = setUp();
  await advance(2900);
  expect(started).toHaveLength(512);
  await advance(200);
  expect(started).toHaveLength(1024);
});

test('slow runs keep their places while others go on ending', async () => {
  const { started } = setUp();
  for (let ended = 0; ended < 500; ended += 50) {
    await advance(1000);
    expect(started).toHaveLength(512 + ended);
    for (const { end } of started.slice(-50)) end();
  }
});

test('a lane that hangs gives its places up, however well the others do', async () => {
  const startUp = new StartUp(clock);
  const healthy = [];
  for (let n = 0; n < 256; n++) void startUp.run('hung', 'hung', () => new Promise(() => {}));
  for (let n = 0; n < 2000; n++)
    void startUp.run('well', 'well', () => new Promise((end) => healthy.push(end)));
  await advance(2000);
  for (const end of healthy.splice(0, 100)) end();
  await advance(900);
  expect(healthy).toHaveLength(256);
  await advance(200);
  expect(healthy).toHaveLength(512);
});
