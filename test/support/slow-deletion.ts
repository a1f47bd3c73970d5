// Stops a real API server between its decision to delete an object and the deletion, by keeping its admission waiting.
import { once } from 'node:events';
import { createServer } from 'node:https';
import { json } from 'node:stream/consumers';
import { expect } from 'vitest';
import { selfSignedCertificate } from '../../src/common/certificates.ts';
import { apiVersionOf } from '../../src/kube/objects.ts';
import { createObject, deleteObject, pathOf } from '../../src/kube/verbs.ts';
import { webhookConfigurations } from '../../src/operator/webhooks/registration.ts';
import { eventually } from './eventually.ts';

/** Returns once the server has decided. The function that it returns lets the deletion go on, and waits for it. */
export async function beginDeletion(client, kind, address) {
  const { cert, key } = await selfSignedCertificate({ names: ['127.0.0.1'], days: 1 });
  const reviews = [];
  let release;
  const released = new Promise((resolve) => (release = resolve));
  const server = createServer({ cert, key }, (incoming, response) => {
    void json(incoming).then(async ({ request, ...review }) => {
      reviews.push(request);
      if (!request.dryRun) await released;
      response.setHeader('content-type', 'application/json');
      response.end(JSON.stringify({ ...review, response: { uid: request.uid, allowed: true } }));
    });
  });
  await once(server.listen(0, '127.0.0.1'), 'listening');
  const configuration = await createObject(client, webhookConfigurations, {
    apiVersion: apiVersionOf(webhookConfigurations),
    kind: webhookConfigurations.kind,
    metadata: { name: address.namespace },
    webhooks: [
      {
        name: 'slow.test.moorage.dev',
        admissionReviewVersions: ['v1'],
        sideEffects: 'None',
        timeoutSeconds: 30,
        clientConfig: { url: `https://127.0.0.1:${server.address().port}`, caBundle: btoa(cert) },
        namespaceSelector: { matchLabels: { 'kubernetes.io/metadata.name': address.namespace } },
        objectSelector: {},
        rules: [
          { apiGroups: [kind.group], apiVersions: ['*'], resources: [kind.plural], operations: ['DELETE'] },
        ],
        matchConditions: [{ name: 'it', expression: `request.name == '${address.name}'` }],
      },
    ],
  });
  const remove = (query) => client.request({ method: 'DELETE', path: pathOf(kind, address), query });
  await eventually(async () => {
    await remove({ dryRun: 'All' });
    expect(reviews).not.toEqual([]);
  });
  const deletion = remove({});
  await eventually(() => expect(reviews.at(-1).dryRun).toBe(false));
  return async () => {
    release();
    await deletion;
    await deleteObject(client, webhookConfigurations, configuration);
    server.closeAllConnections();
    server.close();
  };
}
