import { z } from 'zod';
import { immutable, text } from '../../engine/schema.ts';
import { keyPairs } from '../../openstack/services/keypairs.ts';
import { filterName, name } from '../fields.ts';
import { defineResource } from '../kind.ts';

export const keyPair = defineResource({
  kind: 'KeyPair',
  description: "A public key that Nova hands to new servers. It belongs to the credentials' user.",
  collection: keyPairs,

  spec: immutable(
    z.object({
      name,
      publicKey: text(1, 16384).describe('The public key.'),
      type: z.enum(['ssh', 'x509']).optional().describe('The kind of key. The default is ssh.'),
    }),
  ),
  attributes: {
    name: 'name',
    public_key: { from: 'publicKey', canonical: (key) => String(key).trim() },
    type: { from: 'type', unset: 'ssh' },
  },

  importing: {
    filter: z.object({ name: filterName }),
    wanted: (filter) => filter,
    id: text(0, 1024),
  },

  status: (seen) => ({
    name: seen.text('name', 'The name, which also serves as its ID.'),
    publicKey: seen.text('public_key', 'The public key.'),
    fingerprint: seen.text('fingerprint', "The key's fingerprint."),
    type: seen.text('type', 'ssh or x509.'),
  }),

  commands: {
    existing: {},
    quota: () => ({ compute: { key_pairs: 1 } }),
  },
});
