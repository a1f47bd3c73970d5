// What an end-to-end test gets: a namespace, a cloud, an operator, and short ways to use them.
import { randomBytes } from 'node:crypto';
import { test as base, expect, inject } from 'vitest';
import { conditionOf } from '../../src/engine/conditions.ts';
import { createKubeClient, unlessGone } from '../../src/kube/client.ts';
import { loadKubeConfig } from '../../src/kube/config.ts';
import { events } from '../../src/kube/events.ts';
import { apiVersionOf, namespaces, secrets } from '../../src/kube/objects.ts';
import {
  applyObject,
  createObject,
  deleteObject,
  getObject,
  listObjects,
  pathOf,
} from '../../src/kube/verbs.ts';
import { parseCredentials } from '../../src/openstack/connection/credentials.ts';
import { resourceKinds } from '../../src/resources/index.ts';
import { loopbackConnector, startCloud } from './cloud.ts';
import { complaints } from './complaints.ts';
import { eventually } from './eventually.ts';
import { TestOperator } from './operator.ts';

/** A kind may be given by name if it is a resource kind. */
const kindOf = (kind) => (typeof kind === 'string' ? resourceKinds.find((each) => each.kind === kind) : kind);

export class World {
  /** Also the owner ID, and a word that no other test's resources have in their names. */
  namespace = `t${randomBytes(5).toString('hex')}`;
  /** The kinds that this test has written, which are cleared away in this order before the resource kinds. */
  #written = new Set();

  /** With `simulator` options it runs on a simulator, whatever OS_CLOUD says. */
  static async create(options) {
    const { simulator, operator, kubeconfig = inject('kubeconfig') } = options ?? {};
    const world = new World();
    const { namespace } = world;
    world.kubeconfig = kubeconfig;
    world.client = createKubeClient(await loadKubeConfig({ KUBECONFIG: kubeconfig }));
    world.cloud = await startCloud(simulator);
    world.simulator = world.cloud.simulator;
    const connect = loopbackConnector('moorage-test');
    /** For acting behind the operator's back. */
    world.api = connect(parseCredentials(world.cloud.member));
    world.adminApi = connect(parseCredentials(world.cloud.admin));
    world.member = { secretName: 'member', cloudName: world.cloud.member.cloudName };
    world.admin = { secretName: 'admin', cloudName: world.cloud.admin.cloudName };

    await createObject(world.client, namespaces, {
      apiVersion: 'v1',
      kind: 'Namespace',
      metadata: { name: namespace },
    });
    for (const who of ['member', 'admin']) {
      const { cloudsYaml, cacert } = world.cloud[who];
      await world.secret(who, { 'clouds.yaml': cloudsYaml, cacert });
    }
    world.operator = new TestOperator(kubeconfig, {
      ownerId: namespace,
      namespaces: [namespace],
      ...operator,
    });
    await world.operator.start();
    return world;
  }

  /** Server-side apply: a field that a later call leaves out is removed. */
  apply(kind, name, fields, metadata = {}) {
    const known = kindOf(kind);
    if (known !== secrets && known.namespaced && !resourceKinds.includes(known)) this.#written.add(known);
    return applyObject(this.client, known, {
      apiVersion: apiVersionOf(known),
      kind: known.kind,
      metadata: { name, namespace: known.namespaced ? this.namespace : undefined, ...metadata },
      ...fields,
    });
  }

  secret(name, stringData) {
    return this.apply(secrets, name, { stringData });
  }

  /** A managed object. `more` is the rest of its spec, and its `metadata`. */
  manage(kind, name, resource = {}, { metadata = {}, ...more } = {}) {
    return this.apply(
      kind,
      name,
      { spec: { cloudCredentialsRef: this.member, resource, ...more } },
      metadata,
    );
  }

  import(kind, name, how, more = {}) {
    const spec = { cloudCredentialsRef: this.member, managementPolicy: 'unmanaged', import: how, ...more };
    return this.apply(kind, name, { spec });
  }

  /** A JSON merge patch, of the object or of its `status` subresource. */
  patch(kind, name, body, subresource = '') {
    const path =
      pathOf(kindOf(kind), { namespace: this.namespace, name }) + (subresource && `/${subresource}`);
    return this.client.request({ method: 'PATCH', path, contentType: 'application/merge-patch+json', body });
  }

  get(kind, name) {
    return getObject(this.client, kindOf(kind), { namespace: this.namespace, name });
  }

  async list(kind) {
    return (await listObjects(this.client, kindOf(kind), { namespace: this.namespace })).items;
  }

  /** Every resource object in the namespace. The release that an upgrade starts from lacks some kinds. */
  async objects() {
    return (await Promise.all(resourceKinds.map((kind) => unlessGone(this.list(kind))))).flatMap(
      (all) => all ?? [],
    );
  }

  /** Waits until `check`, given the object, stops throwing. Returns the object. */
  async until(kind, name, check, options) {
    let object;
    try {
      return await eventually(async () => {
        object = await this.get(kind, name);
        await check(object);
        return object;
      }, options);
    } catch (error) {
      error.message += `\n${kindOf(kind).kind}/${name} has the status ${JSON.stringify(object?.status)}`;
      // The cause is often another object, which this one waits for.
      error.message += `\nUnsettled: ${JSON.stringify(await complaints(this).catch(String))}`;
      throw error;
    }
  }

  /** Waits until a resource object is available and its current spec is applied. */
  settled(kind, name) {
    return this.until(kind, name, (object) => {
      const { generation: observedGeneration } = object.metadata;
      expect(conditionOf(object, 'Progressing')).toMatchObject({ reason: 'Success', observedGeneration });
    });
  }

  /** Waits until the Progressing message is this text, or matches this pattern. */
  says(kind, name, message) {
    return this.until(kind, name, (object) => {
      const said = conditionOf(object, 'Progressing').message;
      if (typeof message === 'string') expect(said).toBe(message);
      else expect(said).toMatch(message);
    });
  }

  /** Asks for deletion, without waiting. */
  async delete(kind, name) {
    await deleteObject(this.client, kindOf(kind), await this.get(kind, name));
  }

  gone(kind, name) {
    return this.until(kind, name, (object) => expect(object?.metadata).toBeUndefined());
  }

  async remove(kind, name) {
    await this.delete(kind, name);
    await this.gone(kind, name);
  }

  async events(name) {
    return (await this.list(events)).filter(({ involvedObject }) => involvedObject.name === name);
  }

  /** Deletes every object at once, as deleting the namespace would, and waits until all are gone. */
  async clear() {
    const everyKind = [...this.#written, ...resourceKinds];
    const deleteAll = async (kinds) => {
      const lists = kinds.map(async (kind) => (await this.list(kind)).map((object) => ({ kind, object })));
      const left = (await Promise.all(lists)).flat();
      const living = left.filter(({ object }) => !object.metadata.deletionTimestamp);
      await Promise.all(living.map(({ kind, object }) => deleteObject(this.client, kind, object)));
      return left;
    };
    // Listing every kind is costly, so one kind at a time is waited for, and all are listed when it has gone.
    let left = [];
    await eventually(async () => {
      if (left.length === 0 || (await deleteAll([left[0].kind])).length === 0) {
        const kinds = [...new Set(left.map(({ kind }) => kind))];
        left = await deleteAll(kinds);
        if (left.length === 0) left = await deleteAll(everyKind);
      }
      const told = ({ object }) => [
        object.kind,
        object.metadata.name,
        object.status?.conditions?.at(-1)?.message,
      ];
      expect(left.map(told)).toEqual([]);
    });
  }

  /** Runs once the objects are gone, to remove what the test made behind the operator's back. Last first. */
  afterwards(cleanUp) {
    this.#cleanUps.unshift(cleanUp);
  }

  #cleanUps = [];

  /** Every test ends by showing that deletion ends, and on a simulator that it leaks nothing. */
  async close() {
    try {
      this.operator.onCall = this.operator.onKubeCall = undefined;
      if (!this.operator.running) await this.operator.start();
      await this.clear();
      for (const cleanUp of this.#cleanUps) await cleanUp();
      if (this.simulator)
        await eventually(() => expect(Object.values(this.simulator.inventory()).flat()).toEqual([]), {
          timeout: 2000,
        });
    } finally {
      await this.operator.stop();
      this.api.close();
      this.adminApi.close();
      await this.simulator?.close();
      await this.client.close();
    }
  }
}

/** `world` is the usual one. `createWorld(options)` makes one with other options. Both are closed afterwards. */
export const test = base.extend({
  createWorld: async ({ onTestFinished }, use) => {
    await use(async (options) => {
      const world = await World.create(options);
      onTestFinished(() => world.close(), 300_000);
      return world;
    });
  },
  world: async ({ createWorld }, use) => use(await createWorld()),
});
