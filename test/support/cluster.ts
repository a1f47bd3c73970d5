// A real control plane with Moorage's APIs. Vitest's global setup makes one for all end-to-end tests to share.
import { mkdtemp, rm } from 'node:fs/promises';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { systemClock } from '../../src/common/clock.ts';
import { silentLog } from '../../src/common/log.ts';
import { createKubeClient } from '../../src/kube/client.ts';
import { loadKubeConfig } from '../../src/kube/config.ts';
import { findBinaries } from '../../src/local/binaries.ts';
import { startControlPlane } from '../../src/local/control-plane.ts';
import { installApis, untilWebhooksAnswer } from '../../src/operator/apis.ts';
import { followCrds } from '../../src/operator/crds.ts';
import { serveWebhooks } from '../../src/operator/webhooks/index.ts';
import { installClusterApi } from './capi-crds.ts';

/** A control plane with nothing installed, for a test that must have one to itself. */
export async function startBareCluster(env?) {
  const directory = await mkdtemp(join(tmpdir(), 'moorage-test-'));
  const binaries = await findBinaries({ env: process.env, onProgress: console.log });
  const plane = await startControlPlane({
    binaries,
    directory,
    controllerManager: false,
    durable: false,
    env,
  });
  const client = createKubeClient(await loadKubeConfig({ KUBECONFIG: plane.kubeconfig }));
  const lifetime = new AbortController();
  async function stop() {
    lifetime.abort();
    await client.close();
    await plane.stop();
    await rm(directory, { recursive: true });
  }
  return { plane, kubeconfig: plane.kubeconfig, directory, client, signal: lifetime.signal, stop };
}

/** With the CRDs, the webhooks and the garbage collector. */
export async function startCluster() {
  const cluster = await startBareCluster();
  const { client, signal, plane } = cluster;
  try {
    await installApis(client);
    const around = { client, signal, clock: systemClock, log: silentLog };
    await serveWebhooks(around, { url: 'https://127.0.0.1:0' }, await followCrds(around));
    await Promise.all([untilWebhooksAnswer(client), plane.startControllerManager()]);
    return cluster;
  } catch (error) {
    await cluster.stop();
    throw error;
  }
}

export default async function setup(project) {
  const { kubeconfig, client, stop } = await startCluster();
  await installClusterApi(client);
  project.provide('kubeconfig', kubeconfig);
  return stop;
}
