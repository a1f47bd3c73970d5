// The controllers, in the test's own process, so that a test can see and break each of their calls.
import { pino } from 'pino';
import { systemClock } from '../../src/common/clock.ts';
import { createKubeClient } from '../../src/kube/client.ts';
import { startControllers } from '../../src/operator/controllers.ts';
import { loopbackConnector } from './cloud.ts';
import { operatorConfig } from './service-account.ts';
import { dialStandIn } from './workload-api.ts';

/** The sweep is off unless a test asks for it: everything must converge without. */
const DEFAULTS = {
  observePeriodMs: 0,
  defaultResyncMs: 0,
  lateReplyMs: process.env.OS_CLOUD ? 15_000 : 2000,
  retryMs: { first: 100, longest: 2000 },
  dialWorkload: dialStandIn,
};

export class TestOperator {
  /** Every request to OpenStack, as `{ service, method, path, query, body }`, across restarts. */
  calls = [];
  /** Every request to Kubernetes but the watches. */
  kubeCalls = [];
  /** What it has logged, as JSON lines. */
  logs = [];
  /** Set these to `(request, proceed) => reply` to stand between the operator and a server. */
  onCall;
  onKubeCall;
  #kubeconfig;
  #options;
  #running;

  constructor(kubeconfig, options) {
    this.#kubeconfig = kubeconfig;
    this.#options = { ...DEFAULTS, ...options };
  }

  get running() {
    return this.#running !== undefined;
  }

  get engine() {
    return this.#running.controllers.engine;
  }

  /** The calls that change something in the cloud. */
  get changes() {
    return this.calls.filter(({ method }) => method !== 'GET' && method !== 'HEAD');
  }

  async start(options = {}) {
    Object.assign(this.#options, options);
    const real = createKubeClient(await operatorConfig(this.#kubeconfig));
    const connector = loopbackConnector('moorage', this.#options.denyNetworks, this.#options.onRequest);
    const between = (calls, hook, request, proceed) => {
      calls.push(request);
      return hook ? hook(request, proceed) : proceed();
    };
    const connect = (credentials) => {
      const api = connector(credentials);
      return {
        ...api,
        request: (request) => between(this.calls, this.onCall, request, () => api.request(request)),
        list: (request, key) =>
          between(this.calls, this.onCall, { ...request, method: 'GET' }, () => api.list(request, key)),
        firstPage: (request, key) =>
          between(this.calls, this.onCall, { ...request, method: 'GET' }, () => api.firstPage(request, key)),
      };
    };
    const client = {
      ...real,
      request: (request) => between(this.kubeCalls, this.onKubeCall, request, () => real.request(request)),
    };
    const write = (line) => {
      this.logs.push(line);
      if (process.env.MOORAGE_TEST_LOG) process.stderr.write(line);
    };
    const log = pino({ level: 'debug', base: undefined }, { write });
    const controllers = startControllers({ ...this.#options, client, connect, clock: systemClock, log });
    this.#running = { controllers, client };
  }

  /** As abrupt as a kill: whatever is in flight is cut off, and nothing more is sent. */
  async stop() {
    const running = this.#running;
    this.#running = undefined;
    await Promise.all([running?.controllers.stop(), running?.client.close()]);
  }

  async restart(options) {
    await this.stop();
    await this.start(options);
  }

  /** Kills the operator once the cloud has acted on the first call that matches, before its reply is seen. */
  crashAfter(matches) {
    return new Promise((crashed) => {
      this.onCall = async (request, proceed) => {
        if (!matches(request)) return proceed();
        this.onCall = undefined;
        await proceed();
        crashed(this.stop());
        throw new Error('killed');
      };
    });
  }
}
