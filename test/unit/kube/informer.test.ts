import { PassThrough } from 'node:stream';
import { expect, onTestFinished, test } from 'vitest';
import { silentLog } from '../../../src/common/log.ts';
import { KubeError } from '../../../src/kube/client.ts';
import { Informer } from '../../../src/kube/informer.ts';
import { useFakeTime } from '../../support/fake-time.ts';

const { clock, advance } = useFakeTime();
const kind = { group: 'example.com', version: 'v1', kind: 'Thing', plural: 'things', namespaced: true };
const thing = (name, version, more = {}) => ({
  metadata: { namespace: 'ns', name, resourceVersion: `${version}`, ...more },
});
const page = (version, items, next) => ({
  items,
  metadata: { resourceVersion: `${version}`, continue: next },
});
const NOT_FOUND = new KubeError(404, 'Kubernetes answered 404');
const GROUPS = { groups: [{ versions: [{ groupVersion: 'example.com/v1' }] }] };

/** An informer over a scripted API server. `lists` are its answers in turn. */
async function setUp(...lists) {
  const watches = [];
  const client = {
    async request() {
      const answer = lists.length > 1 ? lists.shift() : lists[0];
      if (answer instanceof Error) throw answer;
      return answer;
    },
    stream({ query }) {
      watches.unshift({ from: query.resourceVersion, events: new PassThrough({ objectMode: true }) });
      return watches[0].events;
    },
  };
  const stop = new AbortController();
  onTestFinished(() => stop.abort());
  const informer = new Informer(kind, { client, clock, namespaces: [], log: silentLog, signal: stop.signal });
  await advance(0);
  const send = async (type, object) => {
    watches[0].events.write({ type, object });
    await new Promise(setImmediate);
  };
  const versions = () =>
    [...informer.all()].map(({ metadata }) => `${metadata.name}@${metadata.resourceVersion}`);
  return { informer, watches, send, versions };
}

test("reads every page, and keeps neither managed fields nor kubectl's copy of the manifest", async () => {
  const annotations = { 'kubectl.kubernetes.io/last-applied-configuration': 'secret', kept: 'yes' };
  const { informer, versions } = await setUp(
    page(5, [thing('a', 1, { managedFields: [{}], annotations })], 'more'),
    page(5, [thing('b', 2)]),
  );
  expect(versions()).toEqual(['a@1', 'b@2']);
  expect(informer.get('ns/a').metadata).toEqual(thing('a', 1, { annotations: { kept: 'yes' } }).metadata);
});

test('resumes from the last bookmark, and lists again when told that it is too old', async () => {
  const { watches, send, versions } = await setUp(
    page(5, [thing('a', 1), thing('b', 2)]),
    page(20, [thing('b', 19)]),
  );
  await send('BOOKMARK', { metadata: { resourceVersion: '9' } });
  watches[0].events.destroy(new Error('reset'));
  await new Promise(setImmediate);
  await advance(1000);
  await send('ERROR', { code: 410, message: 'too old' });
  await advance(1000);
  expect(watches.map(({ from }) => from)).toEqual(['20', '9', '5']);
  expect(versions()).toEqual(['b@19']);
});

test('never goes back from our own write, nor brings back what the watch has deleted', async () => {
  const { informer, send, versions } = await setUp(page(5, [thing('a', 1), thing('b', 2)]));
  informer.absorb(thing('a', 8));
  await send('MODIFIED', thing('a', 7));
  await send('DELETED', thing('b', 10));
  informer.absorb(thing('b', 9));
  expect(versions()).toEqual(['a@8']);
});

test('believes a list whose versions have gone backwards, as after a restore', async () => {
  const { send, versions } = await setUp(page(50, [thing('a', 49)]), page(10, [thing('a', 9)]));
  await send('ERROR', { code: 504, message: 'Too large resource version' });
  await advance(1000);
  expect(versions()).toEqual(['a@9']);
});

test('has nothing while the kind is not installed, and its objects once it is', async () => {
  const { informer, versions } = await setUp(NOT_FOUND, { groups: [] }, NOT_FOUND, page(5, [thing('a', 1)]));
  await informer.synced();
  const heard = [];
  informer.onInstallation(() => heard.push(informer.isInstalled));
  expect([versions(), informer.isInstalled]).toEqual([[], false]);
  await advance(7000);
  expect([versions(), heard]).toEqual([['a@1'], [true]]);
});

test('believes that a kind has been removed from a group that stays', async () => {
  const others = { resources: [{ name: 'others' }] };
  const { informer, send, versions } = await setUp(
    page(5, [thing('a', 1)]),
    NOT_FOUND,
    GROUPS,
    others,
    NOT_FOUND,
  );
  await send('ERROR', { code: 404, message: 'gone' });
  await advance(1000);
  expect([versions(), informer.isInstalled]).toEqual([[], false]);
});

test.each([
  ['everything', [NOT_FOUND]],
  ['the group', [NOT_FOUND, GROUPS, NOT_FOUND]],
  ['one request', [NOT_FOUND, GROUPS, { resources: [{ name: 'things' }] }, NOT_FOUND]],
])("never passes off a proxy's 404 for %s as an empty list", async (_, answers) => {
  const starting = await setUp(...answers);
  await expect(starting.informer.synced()).rejects.toThrow('or a proxy in front of it, answered 404');

  const { informer, send, versions } = await setUp(page(5, [thing('a', 1)]), ...answers);
  await send('ERROR', { code: 404, message: 'Not Found' });
  await advance(10_000);
  expect([versions(), informer.isInstalled]).toEqual([['a@1'], true]);
});

test('never passes off a forbidden list as an empty one', async () => {
  const { informer } = await setUp(new KubeError(403, 'forbidden'), page(5, []));
  await expect(informer.synced()).rejects.toThrow('forbidden');
  await advance(1000);
  await expect(informer.synced()).resolves.toBeUndefined();
});
