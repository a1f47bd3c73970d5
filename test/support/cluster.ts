// Vitest's global setup: one real control plane for all end-to-end tests, each of which takes a namespace.
import { mkdtemp, rm } from 'node:fs/promises';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { customResourceDefinitions, toCrd } from '../../src/engine/crd.ts';
import { createKubeClient } from '../../src/kube/client.ts';
import { loadKubeConfig } from '../../src/kube/config.ts';
import { applyObject, listObjects } from '../../src/kube/verbs.ts';
import { findBinaries } from '../../src/local/binaries.ts';
import { startControlPlane } from '../../src/local/control-plane.ts';
import { allApis } from '../../src/operator/apis.ts';
import { eventually } from './eventually.ts';

export default async function setup(project) {
  const directory = await mkdtemp(join(tmpdir(), 'moorage-test-'));
  const binaries = await findBinaries({ env: process.env, onProgress: console.log });
  const plane = await startControlPlane({ binaries, directory, controllerManager: false, durable: false });
  const client = createKubeClient(await loadKubeConfig({ KUBECONFIG: plane.kubeconfig }));
  const apis = allApis();
  await Promise.all(apis.map((api) => applyObject(client, customResourceDefinitions, toCrd(api))));
  await eventually(() => Promise.all(apis.map(({ kind }) => listObjects(client, kind))));
  await plane.startControllerManager();
  project.provide('kubeconfig', plane.kubeconfig);

  return async () => {
    await client.close();
    await plane.stop();
    await rm(directory, { recursive: true });
  };
}
