import { createHash, X509Certificate } from 'node:crypto';
import { z } from 'zod';
import { accepted, fail, noContent, ok, type Call, type Routes } from '../core/http.ts';
import { newerThan, omit, refuseUnknown, text, unwrap } from '../core/input.ts';
import { linkedPage } from '../core/listing.ts';
import { requireAdmin } from '../core/wsgi.ts';
import type { KeyPair, Store } from './store.ts';

const creation = z.strictObject({
  name: text.min(1),
  public_key: z.string(),
  type: z.enum(['ssh', 'x509']).optional(),
  user_id: z.string().optional(),
});

const invalid = (reason: string) => fail(400, `Keypair data is invalid: ${reason}`);

/** An SSH key is a series of fields, each after its length. The first repeats the key's type. */
function sshFingerprint(key: string) {
  const [type = '', encoded = ''] = key.trim().split(/\s+/);
  const blob = Buffer.from(encoded, 'base64');
  let end = 0;
  while (end + 4 <= blob.length) end += 4 + blob.readUInt32BE(end);
  const wellFormed =
    end === blob.length && end > 4 + type.length && blob.toString('latin1', 4, 4 + type.length) === type;
  return wellFormed
    ? createHash('md5')
        .update(blob)
        .digest('hex')
        .replaceAll(/(..)(?!$)/g, '$1:')
    : invalid('failed to generate fingerprint');
}

function x509Fingerprint(certificate: string) {
  try {
    return new X509Certificate(certificate).fingerprint.toLowerCase();
  } catch {
    return invalid('failed to generate X509 fingerprint');
  }
}

export function keyPairRoutes({ keyPairs, quotas, time, profile }: Store): Routes {
  function userOf(call: Call, action: string, named = call.query.get('user_id')) {
    if (!named || named === call.caller.userId || call.version < 10) return call.caller.userId;
    requireAdmin(call, `os_compute_api:os-keypairs:${action}`);
    return named;
  }
  const view = ({ version }: Call, pair: KeyPair, ...hidden: string[]) =>
    omit(pair, ['id', ...hidden, ...newerThan(version, { type: 2 })]);

  return {
    'GET /v2.1/os-keypairs': (call) => {
      const rows = keyPairs
        .by('user', userOf(call, 'index'))
        .map((pair) => ({ ...pair, id: pair.name }))
        .sort((a, b) => a.id.localeCompare(b.id));
      const item = (pair: KeyPair) => ({ keypair: view(call, pair, 'user_id', 'created_at') });
      return ok(
        call.version < 35
          ? { keypairs: rows.map(item) }
          : linkedPage(call, 'keypairs', rows, item, profile.pageSize),
      );
    },
    'POST /v2.1/os-keypairs': (call) => {
      const input = unwrap(call.body, 'keypair', creation);
      refuseUnknown(input, newerThan(call.version, { type: 2, user_id: 10 }), 'keypair');
      const { name, public_key, type = 'ssh' } = input;
      if (!(call.version < 92 ? /^[\w -]+$/ : /^[\w @.-]+$/).test(name))
        fail(400, "An invalid 'name' value was provided. The name must be: Only expected characters.");
      const user_id = userOf(call, 'create', input.user_id);
      if (quotas.exceeded(call.caller.projectId, 'key_pairs', () => keyPairs.count('user', user_id) + 1))
        fail(403, 'Quota exceeded, too many key pairs.');
      const fingerprint = type === 'ssh' ? sshFingerprint(public_key) : x509Fingerprint(public_key);
      const id = `${user_id}/${name}`;
      if (keyPairs.find(id)) fail(409, `Key pair '${name}' already exists.`);
      const pair = keyPairs.save({
        id,
        name,
        user_id,
        type,
        public_key,
        fingerprint,
        created_at: time.micros(),
      });
      return { status: call.version < 2 ? 200 : 201, body: { keypair: view(call, pair, 'created_at') } };
    },
    'GET /v2.1/os-keypairs/*': (call, name) => {
      const pair = keyPairs.get(`${userOf(call, 'show')}/${name}`);
      return ok({
        keypair: {
          ...view(call, pair),
          id: keyPairs.all().indexOf(pair) + 1,
          deleted: false,
          deleted_at: null,
          updated_at: null,
        },
      });
    },
    'DELETE /v2.1/os-keypairs/*': (call, name) => {
      keyPairs.delete(keyPairs.get(`${userOf(call, 'delete')}/${name}`));
      return call.version < 2 ? accepted() : noContent;
    },
  };
}
