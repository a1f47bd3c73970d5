// EC2 credentials, through Keystone's general API for credentials. Unlike the one for EC2 alone, it takes the whole
// blob from the caller, so a mark can travel in it. The key is `<user ID>/<its own ID>`.
import { randomBytes } from 'node:crypto';
import { z } from 'zod';
import { digest } from '../../common/json.ts';
import type { Api } from '../api.ts';
import { rest, type Collection, type Resource } from '../collection.ts';
import { isFault } from '../errors.ts';
import { markedPerUser } from './user-credentials.ts';

interface Reply extends Resource {
  type: string;
  user_id: string;
  project_id: string | null;
  blob: string;
}

/** It holds no secret, since mirrors keep it and commands print it. */
export interface Ec2Credential extends Resource {
  /** The ID as Keystone knows it. */
  own_id: string;
  user_id: string;
  project_id: string | null;
  access: string;
  /** Tells whether a copy of the keys is right. */
  fingerprint: string;
}

export interface Ec2Keys {
  access: string;
  secret: string;
}

const noun = 'ec2 credential';
const base = rest<Reply>({
  noun,
  service: 'identity',
  path: ['credentials'],
  one: 'credential',
  many: 'credentials',
});

const blobSchema = z.object({ access: z.string(), secret: z.string(), description: z.string().optional() });

/** Anybody may have written it, and a parser's complaint would quote it. */
function blobOf(reply: Reply | undefined) {
  try {
    return reply?.type === 'ec2' ? blobSchema.parse(JSON.parse(reply.blob)) : undefined;
  } catch {
    return undefined;
  }
}

export function fingerprintOf({ access, secret }: Partial<Ec2Keys>): string {
  return digest([access, secret], 16);
}

function shown(reply: Reply | undefined): Ec2Credential | undefined {
  const blob = blobOf(reply);
  if (!reply || !blob) return undefined;
  const { id, user_id, project_id } = reply;
  const { access, description } = blob;
  return {
    id: `${user_id}/${id}`,
    own_id: id,
    user_id,
    project_id,
    access,
    description,
    fingerprint: fingerprintOf(blob),
  };
}

async function list(api: Api, user_id: string | undefined): Promise<Ec2Credential[]> {
  return (await base.list(api, { type: 'ec2', user_id })).flatMap((reply) => shown(reply) ?? []);
}

/** To a user who is no admin, Keystone answers 403 for one that is gone. Only the list of one's own can tell. */
async function unlessGone<T>(api: Api, key: string, request: Promise<T>): Promise<T | undefined> {
  try {
    return await request;
  } catch (error) {
    const { userId } = await api.scope();
    if (!isFault(error, 'forbidden') || !key.startsWith(`${userId}/`)) throw error;
    if ((await list(api, userId)).some(({ id }) => id === key)) throw error;
    return undefined;
  }
}

const read = (api: Api, key: string) => unlessGone(api, key, base.get(api, key.slice(key.indexOf('/') + 1)));

export async function keysOf(api: Api, id: string): Promise<Ec2Keys | undefined> {
  return blobOf(await read(api, id));
}

const newKey = () => randomBytes(16).toString('hex');

export const ec2Credentials: Collection<Ec2Credential> = {
  noun,
  get: async (api, id) => shown(await read(api, id)),
  find: (api, { user_id }) => list(api, typeof user_id === 'string' ? user_id : undefined),
  async create(api, { user_id, project_id, description }) {
    const blob = JSON.stringify({ access: newKey(), secret: newKey(), description });
    const reply = (await base.create(api, { type: 'ec2', user_id, project_id, blob })) as Reply;
    return shown(reply) ?? `${reply.user_id}/${reply.id}`;
  },
  update: (_, current) => Promise.resolve(current),
  async remove(api, { id, own_id }) {
    await unlessGone(api, id, base.call(api, 'DELETE', [own_id]));
    return 'gone';
  },
  ...markedPerUser(list),
};
