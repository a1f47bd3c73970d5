// The engine alone, with controllers made for the test, on a real API server.
import { expect } from 'vitest';
import { systemClock } from '../../src/common/clock.ts';
import { silentLog } from '../../src/common/log.ts';
import { customResourceDefinitions } from '../../src/engine/crd.ts';
import { Engine } from '../../src/engine/engine.ts';
import { done } from '../../src/engine/outcome.ts';
import { secrets, withAnnotations } from '../../src/kube/objects.ts';
import { applyObject, deleteObject } from '../../src/kube/verbs.ts';
import { eventually } from '../support/eventually.ts';
import { test } from '../support/world.ts';

const configMaps = { group: '', version: 'v1', kind: 'ConfigMap', plural: 'configmaps', namespaced: true };

/** Runs `reconcile` for the ConfigMap `subject`, and returns what each run gave or threw. */
async function run(world, reads, reconcile) {
  const results = [];
  const controller = {
    name: 'test',
    kind: configMaps,
    reads,
    writes: [],
    writesStatus: false,
    selects: ({ metadata }) => metadata.name === 'subject',
    reconcile: (ctx) =>
      reconcile(ctx).then(
        (result) => (results.push(result), done),
        (error) => (results.push(error.message), Promise.reject(error)),
      ),
  };
  const { client, namespace } = world;
  const options = { client, clock: systemClock, log: silentLog, namespaces: [namespace] };
  const engine = new Engine({
    ...options,
    controllers: [controller],
    retryMs: { first: 600_000, longest: 600_000 },
  });
  world.afterwards(() => engine.stop());
  await world.apply(configMaps, 'subject', {});
  const sees = (...expected) => eventually(() => expect(results).toEqual(expected));
  return { engine, sees };
}

test('a controller runs again when what it read appears, changes or goes, and for nothing else', async ({
  world,
}) => {
  const { sees } = await run(world, [secrets], async (ctx) => (await ctx.secret('read'))?.data.key);
  await sees(undefined);
  await world.secret('unread', { key: 'x' });
  await world.secret('read', { key: 'one' });
  await sees(undefined, btoa('one'));
  await world.secret('read', { key: 'two' });
  await sees(undefined, btoa('one'), btoa('two'));
  await world.remove(secrets, 'read');
  await sees(undefined, btoa('one'), btoa('two'), undefined);
});

test('a change during a run is not missed, and its own write does not run it again', async ({ world }) => {
  let runs = 0;
  const { engine, sees } = await run(world, [], async (ctx) => {
    const seen = ctx.self.metadata.labels?.step;
    if (++runs === 1) await world.apply(configMaps, 'subject', {}, { labels: { step: 'changed' } });
    await ctx.editSelf((object) => withAnnotations(object, { run: `${runs}` }));
    if (runs > 1) throw new Error(`failed after ${seen}`);
    return seen;
  });
  await sees(undefined, 'failed after changed');
  await eventually(() => expect(engine.backlog).toBe(0));
  expect(runs).toBe(2);
});

test('a kind is watched from the moment that its CRD appears', async ({ world }) => {
  const late = {
    group: `${world.namespace}.example.com`,
    version: 'v1',
    kind: 'Late',
    plural: 'lates',
    namespaced: true,
  };
  const { sees } = await run(world, [late], async (ctx) => (await ctx.get(late, 'it'))?.kind);
  await sees(undefined);
  const crd = await applyObject(world.client, customResourceDefinitions, {
    apiVersion: 'apiextensions.k8s.io/v1',
    kind: 'CustomResourceDefinition',
    metadata: { name: `lates.${late.group}` },
    spec: {
      group: late.group,
      scope: 'Namespaced',
      names: { kind: 'Late', plural: 'lates' },
      versions: [
        { name: 'v1', served: true, storage: true, schema: { openAPIV3Schema: { type: 'object' } } },
      ],
    },
  });
  world.afterwards(() => deleteObject(world.client, customResourceDefinitions, crd));
  await eventually(() => world.apply(late, 'it', {}));
  await sees(undefined, 'Late');
});

test('reading a kind that was not declared fails, so that RBAC cannot fall behind', async ({ world }) => {
  const { sees } = await run(world, [], async (ctx) => ctx.secret('any'));
  await sees('the controller test does not declare that it reads secrets.');
});
