// A cloud, an API server and the real controllers, on virtual time.
import { Readable } from 'node:stream';
import { setTimeout as sleep } from 'node:timers/promises';
import { clusters, ipAddressClaims, ipAddresses, machines } from '../../../src/clusterapi/api/core.ts';
import { pause } from '../../../src/common/clock.ts';
import { ensure } from '../../../src/common/collections.ts';
import { mergePatch } from '../../../src/common/json.ts';
import { silentLog } from '../../../src/common/log.ts';
import { apiVersionOf, keyOf, namespaces, secrets } from '../../../src/kube/objects.ts';
import { createObject, deleteObject, getObject, listObjects, pathOf } from '../../../src/kube/verbs.ts';
import { parseCredentials } from '../../../src/openstack/connection/credentials.ts';
import { createConnector } from '../../../src/openstack/connection/index.ts';
import { startControllers } from '../../../src/operator/controllers.ts';
import { servedKinds } from '../../../src/operator/kinds.ts';
import { createCloud } from '../../../src/simulator/index.ts';
import { dialStandIn } from '../../support/workload-api.ts';
import { createApiServer } from './api-server.ts';
import { VirtualTime } from './time.ts';
import { cloudCarrier, DISK, kubeClient } from './wires.ts';

/** Every password and all user data begin so, and every token of the simulator's with `gAAAAA`. */
export const HUSH = 'hush!!';
const SECRETS = new RegExp(`${HUSH}|${Buffer.from(HUSH).toString('base64')}|gAAAAA`);

export const MINUTE = 60_000;
/** Longer than anything that the simulator does in the background, but for emptying its recycle bin. */
const CLOUD_WORK_MS = 30_000;
const RESTART_MS = 2000;
const KINDS = [...servedKinds, clusters, machines, ipAddressClaims, ipAddresses, secrets].filter(
  ({ namespaced }) => namespaced,
);
const kindOf = (kind) => (typeof kind === 'string' ? KINDS.find((each) => each.kind === kind) : kind);

function cloudsYamlOf(url, password) {
  const domains = { user_domain_id: 'default', project_domain_id: 'default' };
  const entry = (username) => ({
    region_name: 'RegionOne',
    auth: { auth_url: `${url}/identity/v3`, username, password, project_name: 'demo', ...domains },
  });
  return JSON.stringify({ clouds: { demo: entry('demo'), admin: entry('admin') } });
}

const parsed = new Map();
const credentialsOf = (cloudsYaml, cloudName) =>
  ensure(parsed, cloudName + cloudsYaml, () => parseCredentials({ cloudsYaml, cloudName }));

export class World {
  time = new VirtualTime();
  /** By origin. */
  clouds = new Map();
  /** What has happened, as `[milliseconds, text]`. */
  trace = [];
  /** `call` may return a fault for a request. See `kubeClient` for `watch`. */
  weather = { call: () => undefined, watch: () => 1 + Math.random() * 5 };
  /** What the test has applied, by kind and name. */
  applied = new Map();
  /** All that the operator has logged or written to Kubernetes. */
  #said = [];
  /** Who waits for the next request of each label. */
  #retries = new Map();
  #process;

  /** `apiServer` is the client of a real one. `operator` has options for the controllers. */
  static async create({ profile, apiServer, namespace = 'faults', operator } = {}) {
    const world = Object.assign(new World(), { namespace, apiServer, operator });
    const { time } = world;
    world.client = apiServer
      ? { ...apiServer, request: (request) => time.hold(apiServer.request(request)) }
      : createApiServer(time);
    await createObject(world.client, namespaces, {
      apiVersion: 'v1',
      kind: 'Namespace',
      metadata: { name: namespace },
    });
    Object.assign(world, await world.addCloud('cloud', profile));
    world.start();
    return world;
  }

  /** Gives the cloud, references to its credentials, and APIs for acting behind the operator's back. */
  async addCloud(name, profile) {
    const url = `http://${name}.invalid`;
    const cloud = createCloud({ url, profile, pace: 'realistic', now: this.time.now });
    this.clouds.set(url, cloud);
    const connect = this.#connector(this.time, silentLog, (call) => call.perform());
    const signIn = (cloudName, password) => connect(credentialsOf(cloudsYamlOf(url, password), cloudName));

    // The usual password is too common a word to search for.
    const password = HUSH + name;
    const root = signIn('admin', 'secret');
    const users = await root.list({ service: 'identity', path: ['users'] }, 'users');
    for (const who of ['demo', 'admin']) {
      const path = ['users', users.find((user) => user.name === who).id];
      await root.request({ service: 'identity', method: 'PATCH', path, body: { user: { password } } });
    }
    const cloudsYaml = cloudsYamlOf(url, password);
    await this.secret(name, { 'clouds.yaml': cloudsYaml });
    return {
      cloud,
      cloudsYaml,
      member: { secretName: name, cloudName: 'demo' },
      admin: { secretName: name, cloudName: 'admin' },
      api: signIn('demo', password),
      adminApi: signIn('admin', password),
    };
  }

  #connector(clock, log, relay, qps?) {
    return createConnector({
      clock,
      log,
      qps,
      userAgent: 'moorage',
      carrier: cloudCarrier(this.clouds, relay),
    });
  }

  /** With the timeouts and backoffs of production, and no periodic work: everything must converge without. */
  start() {
    const timers = new Set();
    const life = { alive: true, timers };
    const after = (ms, callback) => {
      if (!life.alive) return () => {};
      const cancel = this.time.after(ms, () => timers.delete(cancel) && callback());
      timers.add(cancel);
      return () => timers.delete(cancel) && cancel();
    };
    const clock = { now: this.time.now, elapsed: this.time.elapsed, after };
    const write = (fields, message) => void this.#said.push(message, JSON.stringify(fields));
    const warn = (fields, message) => {
      write(fields, message);
      if (life.alive) this.note(`  ${message}`);
    };
    const log = { debug: write, info: warn, warn, error: warn, child: (fields) => (write(fields, ''), log) };
    const relay = (call) => this.#relay(life, call);
    const server = {
      ...this.client,
      request: (request) => {
        // A Secret's data is the one place where credentials belong.
        write(/\/secrets(\/|$)/.test(request.path) ? request.body?.metadata : request.body, '');
        return this.client.request(request);
      },
    };
    life.controllers = startControllers({
      clock,
      log,
      ownerId: 'faults',
      namespaces: [this.namespace],
      observePeriodMs: 0,
      defaultResyncMs: 0,
      syncPeriodMs: 0,
      dialWorkload: dialStandIn,
      ...this.operator,
      client: kubeClient(server, relay, clock, this.weather),
      connect: this.#connector(clock, log, relay, this.operator?.qps),
    });
    this.#process = life;
  }

  get controllers() {
    return this.#process.controllers;
  }

  /** As `kill -9` does. What is already on its way still arrives. */
  kill() {
    const life = this.#process;
    life.alive = false;
    for (const cancel of life.timers) cancel();
    void life.controllers.stop();
  }

  crash(restartMs = RESTART_MS) {
    if (!this.#process.alive) return;
    this.kill();
    this.time.after(restartMs, () => this.start());
  }

  async #relay(life, sent) {
    const later = (ms) => pause(this.time, ms);
    if (!life.alive) return new Promise(() => {});
    const label = `${sent.method} ${sent.path.replace(/^\/apis?\/.*\/namespaces\/[^/]+\//, '')}`;
    const { perform: send } = sent;
    const perform = async () => {
      const reply = await send();
      if (sent.changing) this.note(`${label} ${reply.status}`);
      return reply;
    };
    const retried = () =>
      Promise.race([later(sent.deadlineMs), new Promise((resolve) => this.#retries.set(label, resolve))]);
    const call = Object.assign(sent, { label, perform, later, retried, crash: () => this.crash() });
    await later(sent.to === 'kube' ? 1 + Math.random() * 4 : 10 + Math.random() * 90);
    if (this.#retries.has(label)) {
      this.#retries.get(label)();
      this.#retries.delete(label);
      await later(1);
    }
    const reply = await (this.weather.call(call) ?? perform)(call);
    if (sent.changing || sent.to === 'cloud') await later(1 + Math.random() * 4);
    return life.alive ? reply : new Promise(() => {});
  }

  note(text) {
    this.trace.push([this.time.elapsed(), text]);
  }

  /** Runs until nothing more is going to happen. */
  async settle(limitMs = 30 * MINUTE) {
    do {
      if (!(await this.time.run(limitMs))) throw new Error(`still busy after ${limitMs / MINUTE} minutes`);
    } while (this.apiServer && !(await this.#hasCaughtUp()));
    await this.wait(CLOUD_WORK_MS);
  }

  /** A real watch delivers in real time. */
  async #hasCaughtUp() {
    const began = this.time.elapsed();
    const isCached = async (kind) => {
      const { informer } = this.#process.controllers.engine.caches.of(kind);
      const versions = (all) =>
        all
          .map(({ metadata }) => keyOf(metadata) + metadata.resourceVersion)
          .sort()
          .join();
      return versions(await this.list(kind)) === versions([...informer.all()]);
    };
    const cached = (await Promise.all(KINDS.map(isCached))).every(Boolean);
    if (!cached) await sleep(20);
    return cached && (await this.time.run(0)) && this.time.elapsed() === began;
  }

  /** Lets this much time pass, whether or not anything happens in it. */
  async wait(ms) {
    this.time.after(ms, () => {});
    await this.time.run(ms);
  }

  /** Each log line, status or Event that has a password, a token or user data in it. */
  slips() {
    return this.#said.filter((text) => SECRETS.test(text));
  }

  /** As `kubectl apply` does: a field that a later call leaves out is removed. */
  async apply(named, name, fields, metadata = {}) {
    const kind = kindOf(named);
    const key = `${kind.kind}/${name}`;
    const object = { apiVersion: apiVersionOf(kind), kind: kind.kind, ...fields };
    object.metadata = { name, namespace: this.namespace, ...metadata };
    const former = (await this.get(kind, name)) && this.applied.get(key);
    this.applied.set(key, { kind, name, object });
    return former
      ? this.patch(kind, name, mergePatch(former.object, object))
      : createObject(this.client, kind, object);
  }

  secret(name, stringData) {
    return this.apply(secrets, name, { stringData });
  }

  manage(kind, name, resource, more = {}) {
    const fields = kindOf(kind).definition.flat ? resource : { resource };
    return this.apply(kind, name, { spec: { cloudCredentialsRef: this.member, ...fields, ...more } });
  }

  patch(kind, name, body, subresource) {
    const path = pathOf(kindOf(kind), { namespace: this.namespace, name }) + (subresource ? '/status' : '');
    return this.client.request({ method: 'PATCH', path, contentType: 'application/merge-patch+json', body });
  }

  get(kind, name) {
    return getObject(this.client, kindOf(kind), { namespace: this.namespace, name });
  }

  async list(kind) {
    return (await listObjects(this.client, kindOf(kind), { namespace: this.namespace })).items;
  }

  async objects() {
    return (await Promise.all(KINDS.map((kind) => this.list(kind)))).flat();
  }

  /** For test/support/capi.ts. It is called on a world that has settled, so there is nothing to wait for. */
  async until(kind, name, check) {
    const object = await this.get(kind, name);
    check(object);
    return object;
  }

  async delete(kind, name) {
    const object = await this.get(kind, name);
    if (object) await deleteObject(this.client, kindOf(kind), object);
  }
}

/** Runs `work` in a new world. Glance's own downloads are answered in memory too. */
export async function inWorld(options, work) {
  const { fetch } = globalThis;
  globalThis.fetch = async () => ({
    ok: true,
    headers: new Set(['content-length']),
    body: Readable.from([DISK]),
  });
  const world = await World.create(options);
  try {
    return await work(world);
  } finally {
    world.kill();
    globalThis.fetch = fetch;
  }
}
