// Barbican's secrets that can hold a PKCS #12 bundle. A secret never changes, and only its name is sure to be kept
// from a create, so the name carries the fingerprint and the mark too: `web sha256:<fingerprint> <mark>`.
import type { Api, Query } from '../api.ts';
import { rest, type Collection, type Resource } from '../collection.ts';
import { insteadOfDescription, isMark } from '../marks.ts';

export interface Certificate extends Resource {
  /** The URL by which other services know it. */
  secret_ref: string;
  /** Null for one that was made by other means. */
  fingerprint: string | null;
  status: string;
  created_at?: string;
  expiration?: string | null;
}

interface Secret extends Omit<Certificate, 'fingerprint' | 'created_at'> {
  created: string;
  content_types?: { default?: string };
}

const BINARY = 'application/octet-stream';
const OUR_NAME = /^(.*) sha256:([0-9a-f]+) (\S+)$/s;

/** Any other URL, such as a container's, stays as it is. */
export function secretIdIn(url: string): string {
  return /\/secrets\/([^/]+)\/?$/.exec(url)?.[1] ?? url;
}

function certificateOf({ secret_ref, name: whole, status, created, expiration }: Secret): Certificate {
  const [, name, fingerprint = null, mark = ''] = OUR_NAME.exec(whole ?? '') ?? [];
  const named = isMark(mark) ? { name, fingerprint, description: mark } : { name: whole, fingerprint: null };
  return { id: secretIdIn(secret_ref), secret_ref, status, created_at: created, expiration, ...named };
}

const base = rest<Secret>({ noun: 'secret', service: 'keymanager', path: ['secrets'], many: 'secrets' });

async function list(api: Api, query?: Query): Promise<Certificate[]> {
  const secrets = await base.list(api, { ...query, secret_type: 'opaque', limit: 100 });
  return secrets.filter(({ content_types }) => content_types?.default === BINARY).map(certificateOf);
}

export const certificates: Collection<Certificate> = {
  noun: 'certificate',
  holdsData: true,
  find: (api) => list(api),
  update: async (_, current) => current,

  async get(api, id) {
    const secret = await base.get(api, id);
    return secret && certificateOf(secret);
  },

  // It gets no expiration: Barbican hides a secret that has expired, and Octavia could then not change its listener.
  async create(api, { name, fingerprint, description: mark, payload }) {
    const { secret_ref } = await base.call<Pick<Secret, 'secret_ref'>>(api, 'POST', [], {
      name: `${String(name)} sha256:${String(fingerprint)} ${String(mark)}`,
      secret_type: 'opaque',
      payload,
      payload_content_type: BINARY,
      payload_content_encoding: 'base64',
    });
    return secretIdIn(secret_ref);
  },

  async remove(api, { id }) {
    await base.call(api, 'DELETE', [id]);
    return 'gone';
  },

  marking: {
    atCreation: [insteadOfDescription],
    afterwards: () => [],
    // The filter is a pattern of SQL's.
    search: (api) => list(api, { name: '%moorage-%' }),
  },
};
