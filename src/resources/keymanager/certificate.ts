import { z } from 'zod';
import { waitFor } from '../../engine/outcome.ts';
import { immutable, text } from '../../engine/schema.ts';
import { isFault } from '../../openstack/errors.ts';
import { certificates, type Certificate } from '../../openstack/services/certificates.ts';
import { listeners, type Listener } from '../../openstack/services/load-balancers.ts';
import type { Env } from '../env.ts';
import { filterName } from '../fields.ts';
import { defineResource } from '../kind.ts';
import { secretRef } from '../refs.ts';
import { bundleOf, CHAIN, fingerprintOf } from './tls-secret.ts';

/** Barbican would delete it all the same, and the load balancer would fail at its next change or failover. */
async function waitForListeners({ id }: Certificate, env: Env): Promise<void> {
  const all = await listeners.list(env.api).catch((error: unknown) => {
    if (isFault(error, 'unsupported')) return [];
    throw error;
  });
  const serves = (each?: Listener) => each?.certificate_id === id || each?.sni_certificate_ids.includes(id);
  // Reading them subscribes to them.
  const again = all.filter(serves).map((each) => env.cloud.refresh(listeners, each.id, env.reader));
  const serving = (await Promise.all(again)).flatMap((each) => (each && serves(each) ? each.id : []));
  if (serving.length > 0)
    waitFor(...serving.map((listenerID) => ({ code: 'ServedByListener', id, listenerID }) as const));
}

export const certificate = defineResource({
  kind: 'Certificate',
  group: 'openstack.moorage.dev',
  description: 'A TLS certificate with its key, kept in Barbican for Listeners to serve.',
  collection: certificates,

  spec: z.object({
    name: immutable(text(1, 180))
      .optional()
      .describe("How its name in Barbican begins. It defaults to the object's. Barbican cannot rename."),
    secretRef: secretRef(CHAIN).describe(
      'A Secret with `tls.crt` and `tls.key`. When its certificate changes, the new one is stored, the Listeners ' +
        'move to it, and then the former is deleted.',
    ),
  }),
  attributes: { name: 'name' },

  importing: {
    filter: z.object({ name: filterName }),
    wanted: (filter) => ({ name: filter.name }),
  },

  status: (seen) => ({
    name: seen.text('name', 'The name, without the fingerprint and the mark that follow it in Barbican.'),
    url: seen.text('secret_ref', 'The URL by which other services know it.'),
    fingerprint: seen.text('fingerprint', "How the SHA-256 of the chain's DER begins, if Moorage stored it."),
    status: seen.text('status', 'ACTIVE, PENDING or ERROR.'),
    createdAt: seen.time('created_at', 'When it was stored.'),
    expiresAt: seen.time('expiration', 'When Barbican stops serving it, if it was stored with such a time.'),
  }),

  state: {
    available: (found) => found.status === 'ACTIVE',
  },
  creation: {
    request: ({ secretRef: secret }) => ({
      fingerprint: fingerprintOf(secret),
      payload: bundleOf(secret).toString('base64'),
    }),
  },
  changes: {
    renewal: {
      from: 'secretRef',
      differences({ secretRef: secret }, { fingerprint: actual }) {
        const desired = fingerprintOf(secret);
        return desired === actual ? [] : [{ field: 'fingerprint', desired, actual }];
      },
      hasMoved: ({ certificateID, sniCertificateIDs, provisioningStatus }, id) =>
        [certificateID, sniCertificateIDs].flat().includes(id) && provisioningStatus === 'ACTIVE',
    },
  },
  deletion: {
    before: waitForListeners,
  },

  commands: {
    existing: { obstacle: () => 'its key would have to be put in a Secret' },
    predict: () => ({ status: 'ACTIVE' }),
    deletion: ({ secret_ref }) => [['secret delete', secret_ref]],
  },
});
