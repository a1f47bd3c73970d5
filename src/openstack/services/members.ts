import { groupBy } from '../../common/collections.ts';
import type { Api, Query, Request } from '../api.ts';
import { byId, toQuery, type Attributes, type Collection } from '../collection.ts';
import { unlessMissing } from '../errors.ts';
import { pools } from './load-balancers.ts';
import { isDeleting, slots, withAdminState, type OctaviaResource } from './octavia.ts';

/** A member is reached through its pool, so its `id` here is `<pool>/<member>`. */
export interface Member extends OctaviaResource {
  member_id: string;
  pool_id: string;
  address: string;
  protocol_port: number;
  subnet_id: string | null;
  weight: number;
  backup?: boolean;
  monitor_address?: string | null;
  monitor_port?: number | null;
}

function keyed(pool: string, member: Member): Member {
  return { ...member, id: `${pool}/${member.id}`, member_id: member.id, pool_id: pool };
}

function call<Reply>(
  api: Api,
  method: Request['method'],
  pool: string,
  below: string[],
  member?: Attributes,
) {
  const path = ['pools', pool, 'members', ...below];
  return api.request<Reply>({ service: 'loadbalancer', method, path, body: member && { member } });
}

async function callForOne(...asked: Parameters<typeof call>): Promise<Member> {
  const [, , pool] = asked;
  return keyed(pool, (await call<{ member: Member }>(...asked)).member);
}

async function list(api: Api, pool: string, query?: Query): Promise<Member[]> {
  const path = ['pools', pool, 'members'];
  const found = await unlessMissing(api.list<Member>({ service: 'loadbalancer', path, query }, 'members'));
  return found?.map((member) => keyed(pool, member)) ?? [];
}

/** A plain ID, which is what users know, is looked for in every pool. */
async function locate(api: Api, key: string): Promise<(string | undefined)[]> {
  if (key.includes('/')) return key.split('/');
  return [(await pools.list(api)).find((pool) => pool.members.some(({ id }) => id === key))?.id, key];
}

export const members: Collection<Member> = {
  noun: 'member',
  isDeleting,
  homeOf: (attributes) => String(attributes.pool_id),
  projectOf: (member) => member.pool_id,

  async get(api, key) {
    const [pool, id] = await locate(api, key);
    return pool && id ? unlessMissing(callForOne(api, 'GET', pool, [id])) : undefined;
  },

  async gather(api, keys) {
    const crowded = [...groupBy(keys, (key) => key.split('/')[0] ?? '')].filter(
      ([, some]) => some.length > 1,
    );
    return byId((await Promise.all(crowded.map(([pool]) => list(api, pool)))).flat());
  },

  async find(api, wanted) {
    const { pool_id: pool } = wanted;
    const ids = typeof pool === 'string' ? [pool] : (await pools.list(api)).map(({ id }) => id);
    return (await Promise.all(ids.map((id) => list(api, id, toQuery(wanted, ['name']))))).flat();
  },

  create: (api, { pool_id, ...member }) => callForOne(api, 'POST', String(pool_id), [], member),
  update: (api, member, changes) =>
    callForOne(api, 'PUT', member.pool_id, [member.member_id], withAdminState(member, changes)),

  async remove(api, { pool_id, member_id }) {
    await call(api, 'DELETE', pool_id, [member_id]);
    return 'going';
  },

  marking: { atCreation: slots, afterwards: () => slots, search: (api, _, pool) => list(api, pool) },
};
