import { STATUS_CODES } from 'node:http';
import { z } from 'zod';
import { created, fail, noContent, ok, type Call, type Caller } from '../core/http.ts';
import { omit, parse, text, uuid } from '../core/input.ts';
import type { Service, World } from '../core/service.ts';
import { newId, Table } from '../core/table.ts';

const creation = z
  .object({
    name: text.nullable(),
    secret_type: z.enum(['symmetric', 'passphrase', 'private', 'public', 'certificate', 'opaque']),
    payload: z.string().min(1),
    payload_content_type: z.enum(['text/plain', 'application/octet-stream']),
    payload_content_encoding: z.literal('base64'),
  })
  .partial();

interface Secret {
  id: string;
  project_id: string;
  creator_id: string;
  name: string;
  secret_type: string;
  created: string;
  content_types?: { default: string };
  payload?: Buffer;
}

const largestPayload = 20_000;
/** Only so much of a request is read. */
const largestBody = 25_000;

export const createStore = (world: World) => ({
  ...world,
  secrets: new Table<Secret>(() => fail(404, 'Secret not found.')),
});

export type Store = ReturnType<typeof createStore>;

/** What Octavia reads with its caller's token. It goes by the ID, and never asks the host in the URL. */
export function payloadAt({ secrets }: Store, caller: Caller, url: string) {
  const secret = secrets.find(/\/secrets\/([^/]+)$/.exec(url)?.[1]);
  return secret?.project_id === caller.projectId ? secret.payload : undefined;
}

const mismatch = (reason: string, property: string) =>
  `Provided object does not match schema 'Secret': ${reason}. Invalid property: '${property}'`;

/** A filter is a pattern of SQL's. */
function isLike(pattern: string, value: string) {
  const wildcards: Record<string, string> = { '%': '.*', _: '.' };
  const source = pattern.replace(/\W|_/g, (character) => wildcards[character] ?? `\\${character}`);
  return new RegExp(`^${source}$`, 'is').test(value);
}

/** Secrets only, and of those only what is stored in one request. */
export function barbican({ secrets, time, profile }: Store): Service {
  const urlOf = ({ base }: Call, { id }: Secret) => `${base}/v1/secrets/${id}`;
  const stored = (secret: Secret) => ({ ...omit(secret, ['id', 'project_id', 'payload']), status: 'ACTIVE' });
  const view = (call: Call, secret: Secret) => ({
    ...stored(secret),
    secret_ref: urlOf(call, secret),
    updated: secret.created,
    expiration: null,
  });

  function find({ caller }: Call, id: string, action: string) {
    if (!uuid.safeParse(id).success) fail(404, 'Not Found. Provided secret id is invalid.');
    const secret = secrets.get(id);
    return caller.admin || secret.project_id === caller.projectId
      ? secret
      : fail(403, `Secret ${action} attempt not allowed - please review your user/project privileges`);
  }

  function list(call: Call) {
    const { query, caller, base } = call;
    const matching = secrets
      .all()
      .filter(
        ({ project_id, name }) => project_id === caller.projectId && isLike(query.get('name') || '%', name),
      )
      .filter(({ secret_type }) => secret_type === (query.get('secret_type') ?? secret_type));
    const offset = Number(query.get('offset'));
    const limit = Math.min(Number(query.get('limit') ?? 10), profile.pageSize ?? 100);
    const next = `${base}/v1/secrets?limit=${limit}&offset=${offset + limit}`;
    return ok({
      secrets: matching.slice(offset, offset + limit).map((secret) => view(call, secret)),
      total: matching.length,
      ...(offset + limit < matching.length && { next }),
    });
  }

  function create(call: Call) {
    if (JSON.stringify(call.body ?? '').length > largestBody) fail(400, 'Malformed JSON');
    const { name, secret_type = 'opaque', payload, ...form } = parse(creation, call.body);
    const { payload_content_type: type, payload_content_encoding: encoding } = form;
    if (payload && payload.length > largestPayload) fail(413, 'Provided information too large to process');
    if (payload && !type) {
      const reason = "If 'payload' is supplied, 'payload_content_type' must also be supplied.";
      fail(400, mismatch(reason, 'payload_content_type'));
    }
    const id = newId();
    const secret = secrets.save({
      id,
      project_id: call.caller.projectId,
      creator_id: call.caller.userId,
      name: name || id,
      secret_type,
      created: time.seconds().slice(0, -1),
      ...(payload && type && { content_types: { default: type }, payload: Buffer.from(payload, encoding) }),
    });
    return created({ secret_ref: urlOf(call, secret) });
  }

  return {
    open: {
      'GET ': ({ base }) => ({
        status: 300,
        body: {
          versions: {
            values: [{ id: 'v1', status: 'stable', links: [{ rel: 'self', href: `${base}/v1/` }] }],
          },
        },
      }),
    },
    routes: {
      'GET /v1/secrets': list,
      'POST /v1/secrets': create,
      'GET /v1/secrets/*': (call, id) => ok(view(call, find(call, id, 'retrieval'))),
      // Whether a listener serves it is not asked.
      'DELETE /v1/secrets/*': (call, id) => {
        secrets.delete(find(call, id, 'deletion'));
        return noContent;
      },
    },
    explain: ({ message, attribute }) => mismatch(message, attribute),
    errorBody: ({ status, message }) => ({ code: status, title: STATUS_CODES[status], description: message }),
    inventory: () => ({ secrets: secrets.all().map((secret) => ({ id: secret.id, ...stored(secret) })) }),
  };
}
