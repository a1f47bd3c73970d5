import { z } from 'zod';
import { text } from '../../engine/schema.ts';
import { keyPairs } from '../../openstack/services/keypairs.ts';
import { diff } from '../diff.ts';
import { filterName, name, seen } from '../fields.ts';
import { defineResource } from '../kind.ts';

export const keyPair = defineResource({
  kind: 'KeyPair',
  description: "A public key that Nova hands to new servers. It belongs to the credentials' user.",
  collection: keyPairs,
  importId: text(0, 1024),

  spec: z.object({
    name,
    publicKey: text(1, 16384).describe('The public key. Nova cannot change it afterwards.'),
    type: z.enum(['ssh', 'x509']).optional().describe('The kind of key. The default is ssh.'),
  }),
  create: (spec) => ({ name: spec.name, public_key: spec.publicKey, type: spec.type }),
  // The schema lets these change, and Nova does not. The object says so, rather than pretend.
  parts: [
    (spec, found, { api }) => {
      const differences = diff(
        {},
        { name: spec.name, public_key: spec.publicKey.trim(), type: spec.type },
        { ...found, public_key: found.public_key.trim() },
      ).map((difference) => ({ ...difference, isFinal: true }));
      const apply = async () => {
        await keyPairs.update(api, found, {});
      };
      return differences.length > 0 ? [{ differences, apply }] : [];
    },
  ],

  filter: z.object({ name: filterName }),
  wanted: (filter) => filter,

  status: z.object({
    name: seen.text('The name, which also serves as its ID.'),
    publicKey: seen.text('The public key.'),
    fingerprint: seen.text("The key's fingerprint."),
    type: seen.text('ssh or x509.'),
  }),
  observed: (found) => ({
    name: found.name,
    publicKey: found.public_key,
    fingerprint: found.fingerprint,
    type: found.type,
  }),

  existing: {},
  quota: () => ({ compute: { key_pairs: 1 } }),
});
