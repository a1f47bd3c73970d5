// The CRDs and the conversion, as a real API server uses them.
import { mkdtempSync, rmSync } from 'node:fs';
import { createServer } from 'node:https';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { json } from 'node:stream/consumers';
import fc from 'fast-check';
import { afterAll, beforeAll, expect, test, vi } from 'vitest';
import { convert, convertedKinds } from '../../../src/clusterapi/conversion/index.ts';
import { selfSignedCertificate } from '../../../src/common/certificates.ts';
import { createKubeClient } from '../../../src/kube/client.ts';
import { loadKubeConfig } from '../../../src/kube/config.ts';
import { findBinaries } from '../../../src/local/binaries.ts';
import { startControlPlane } from '../../../src/local/control-plane.ts';
import { apiVersion, crds, objectsOf } from './generated-objects.ts';

const directory = mkdtempSync(join(tmpdir(), 'moorage-'));
let plane, kube, webhook;

const pathOf = (kind, version, name = '') =>
  `/apis/${apiVersion(version)}/namespaces/default/${kind.toLowerCase()}s/${name}`;
const call = (method, path, body?, query?) =>
  kube.request({ method, path, body, query: { fieldValidation: 'Strict', ...query } });

async function serveConversion() {
  const certificate = await selfSignedCertificate({ names: ['127.0.0.1'], days: 1 });
  webhook = createServer(certificate, (incoming, reply) => {
    void json(incoming).then(({ request, ...review }) => {
      const convertedObjects = request.objects.map((object) => convert(object, request.desiredAPIVersion));
      const response = { uid: request.uid, result: { status: 'Success' }, convertedObjects };
      reply.setHeader('content-type', 'application/json').end(JSON.stringify({ ...review, response }));
    });
  });
  await new Promise((resolve) => webhook.listen(0, '127.0.0.1', resolve));
  const clientConfig = {
    url: `https://127.0.0.1:${webhook.address().port}`,
    caBundle: btoa(certificate.cert),
  };
  return { strategy: 'Webhook', webhook: { conversionReviewVersions: ['v1'], clientConfig } };
}

beforeAll(async () => {
  const binaries = await findBinaries({ env: process.env });
  plane = await startControlPlane({ binaries, directory, durable: false, controllerManager: false });
  kube = createKubeClient(await loadKubeConfig({}, { path: plane.kubeconfig }));
  const conversion = await serveConversion();
  for (const crd of crds) {
    const spec = crd.spec.versions.length > 1 ? { ...crd.spec, conversion } : crd.spec;
    await call('POST', '/apis/apiextensions.k8s.io/v1/customresourcedefinitions', { ...crd, spec });
  }
  for (const { kind } of convertedKinds) await vi.waitFor(() => call('GET', pathOf(kind, 'v1beta1')), 20_000);
}, 120_000);

afterAll(async () => {
  await kube?.close();
  await plane?.stop();
  webhook?.close();
  rmSync(directory, { recursive: true, force: true });
});

test('every field of every CRD is described', () => {
  const undescribed = (schema, at) =>
    Object.entries((schema.items ?? schema.additionalProperties ?? schema).properties ?? {}).flatMap(
      ([name, field]) => [
        ...(field.description ? [] : [`${at}.${name}`]),
        ...undescribed(field, `${at}.${name}`),
      ],
    );
  const all = crds.flatMap(({ spec }) =>
    spec.versions.flatMap(({ schema }) => undescribed(schema.openAPIV3Schema, '')),
  );
  expect(new Set(all)).toEqual(new Set(['.metadata']));
});

test.each(
  convertedKinds.flatMap(({ kind }) => [
    [kind, 'v1beta1', 'v1beta2'],
    [kind, 'v1beta2', 'v1beta1'],
  ]),
)('a %s written in %s is valid in %s, and writing it back there changes no spec', async (kind, from, to) => {
  for (const [index, object] of fc.sample(objectsOf(kind, from), { seed: 11, numRuns: 6 }).entries()) {
    const name = `${from}-${index}`;
    const { metadata } = await call('POST', pathOf(kind, from), { ...object, metadata: { name } });
    if (object.status) await call('PUT', `${pathOf(kind, from, name)}/status`, { ...object, metadata });

    // A copy is checked in full. An update is not checked where it changes nothing.
    const read = await call('GET', pathOf(kind, to, name));
    const copy = await call('POST', pathOf(kind, to), { ...read, metadata: { name: `copy-${name}` } });
    if (read.status)
      await call('PUT', `${pathOf(kind, to, `copy-${name}`)}/status`, { ...read, metadata: copy.metadata });

    await call('PUT', pathOf(kind, to, name), read);
    const again = await call('GET', pathOf(kind, from, name));
    expect(again.spec).toEqual(object.spec);
    expect(again.metadata.generation).toBe(1);
  }
});

test('applying v1beta1 over and over, beside a controller that writes v1beta2, settles', async () => {
  const kind = 'OpenStackMachine';
  const patch = (version, type, body, at = '') =>
    kube.request({
      method: 'PATCH',
      path: pathOf(kind, version, 'applied') + at,
      contentType: `application/${type}`,
      query: { fieldManager: version },
      body,
    });
  const apply = (spec) =>
    patch('v1beta1', 'apply-patch+yaml', {
      apiVersion: apiVersion('v1beta1'),
      kind,
      metadata: { name: 'applied' },
      spec,
    });
  const control = (body, at?) => patch('v1beta2', 'merge-patch+json', body, at);
  const byID = {
    image: { filter: { name: 'ubuntu' } },
    flavorID: '1',
    ports: [{ disablePortSecurity: true }],
  };
  const spec = { ...byID, flavor: 'small' };

  await apply(spec);
  await control({ spec: { providerID: 'openstack:///1' } });
  const { metadata } = await control({ status: { initialization: { provisioned: true } } }, '/status');
  const again = await apply(spec);
  expect(again).toMatchObject({ spec: { ...spec, providerID: 'openstack:///1' }, status: { ready: true } });
  expect(again.metadata.generation).toBe(metadata.generation);
  expect(again.metadata.resourceVersion).toBe(metadata.resourceVersion);

  expect((await apply(byID)).spec).toEqual({ ...byID, providerID: 'openstack:///1' });
});
