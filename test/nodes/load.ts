// Requests that go on while something is replaced. None is tried twice.
import { setTimeout } from 'node:timers/promises';
import { expect } from 'vitest';
import { createKubeClient } from '../../src/kube/client.ts';
import { loadKubeConfig } from '../../src/kube/config.ts';
import { note } from './programs.ts';

/** Each of `callers` repeats `request` until `action` has ended. All must succeed. */
async function expectNoFailure(what, { request, callers, pauseMs }, action) {
  await request();
  const failures = [];
  let [count, slowest, ended] = [0, 0, false];
  async function call() {
    for (; !ended; count++, await setTimeout(pauseMs)) {
      const began = Date.now();
      await request().catch((error) => failures.push(`${new Date(began).toISOString()} ${error.message}`));
      slowest = Math.max(slowest, Date.now() - began);
    }
  }
  await Promise.all([action().finally(() => (ended = true)), ...Array.from({ length: callers }, call)]);
  note(`${what}: ${failures.length} of ${count} requests failed, and the slowest took ${slowest} ms`);
  expect(failures).toEqual([]);
  expect(count).toBeGreaterThan(10 * callers);
}

/** A request that the API server cannot serve without Moorage's conversion and admission webhooks. */
export const WEBHOOK_REQUEST = {
  method: 'POST',
  path: '/apis/infrastructure.cluster.x-k8s.io/v1beta1/namespaces/default/openstackmachinetemplates',
  query: { dryRun: 'All' },
  body: {
    apiVersion: 'infrastructure.cluster.x-k8s.io/v1beta1',
    kind: 'OpenStackMachineTemplate',
    metadata: { name: 'load' },
    spec: { template: { spec: { flavor: 'm1.tiny', image: { filter: { name: 'cirros' } } } } },
  },
};

export async function expectWebhooksThroughout(cluster, what, action) {
  const client = createKubeClient(await loadKubeConfig({ KUBECONFIG: cluster.kubeconfig }));
  const request = () => client.request(WEBHOOK_REQUEST);
  await expectNoFailure(what, { request, callers: 4, pauseMs: 50 }, action).finally(() => client.close());
}

/** Each request reads from etcd, over a new connection that the load balancer must place. */
export async function expectApiThroughout(cluster, what, action) {
  const config = await loadKubeConfig({ KUBECONFIG: cluster.kubeconfig });
  function request() {
    const client = createKubeClient(config);
    return client
      .request({ method: 'GET', path: '/api/v1/namespaces/default' })
      .finally(() => client.close());
  }
  await expectNoFailure(what, { request, callers: 2, pauseMs: 500 }, action);
}
