// A run is not woken by what it learns itself. The engine alone sees to it that nothing waits for such news.
import { expect, onTestFinished, test } from 'vitest';
import { NOT_READY } from '../../src/causes/index.ts';
import { silentLog } from '../../src/common/log.ts';
import { Topics } from '../../src/common/topics.ts';
import { Engine } from '../../src/engine/engine.ts';
import { done, waiting } from '../../src/engine/outcome.ts';
import { namespaces } from '../../src/kube/objects.ts';
import { createObject } from '../../src/kube/verbs.ts';
import { createApiServer } from './rig/api-server.ts';
import { VirtualTime } from './rig/time.ts';
import { MINUTE } from './rig/world.ts';

/** How often a controller runs in ten minutes, if each of its first `changes` runs changes what it has read. */
async function runsOf(outcome, changes) {
  const time = new VirtualTime();
  const client = createApiServer(time);
  const topics = new Topics();
  let runs = 0;
  async function reconcile({ reader }) {
    topics.subscribe('answer', reader);
    topics.reserve('answer', reader);
    if (++runs <= changes) topics.publish('answer');
    topics.subscribe('answer', reader);
    return outcome;
  }
  await createObject(client, namespaces, { apiVersion: 'v1', kind: 'Namespace', metadata: { name: 'it' } });
  const controllers = [{ name: 'test', kind: namespaces, reads: [], writes: [], reconcile }];
  const engine = new Engine({ client, clock: time, log: silentLog, namespaces: [], controllers });
  onTestFinished(() => engine.stop());
  await time.run(10 * MINUTE);
  return runs;
}

test('a run that waits is run again if it has outdated its own reading, and only then', async () => {
  expect(await runsOf(waiting([NOT_READY]), 1)).toBe(2);
  expect(await runsOf(waiting([NOT_READY]), 0)).toBe(1);
  expect(await runsOf(done, 1)).toBe(1);
});

test('one that does so every time backs off to about a run a minute', async () => {
  const runs = await runsOf(waiting([NOT_READY]), Infinity);
  expect(runs).toBeGreaterThan(10);
  expect(runs).toBeLessThan(30);
});
