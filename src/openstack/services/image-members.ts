// Sharing an image has two sides: the owner's offer, and the other project's answer. Glance keeps both in one record.
// Here each has a key of its own, so that an object for the answer never keeps the offer from being withdrawn.
import type { Api, Request } from '../api.ts';
import type { Attributes, RelationCollection, Resource } from '../collection.ts';
import { unlessMissing } from '../errors.ts';

export interface ImageMember extends Resource {
  side: 'offer' | 'answer';
  image_id: string;
  member_id: string;
  /** pending, accepted or rejected. */
  status: string;
}

type Ends = Pick<ImageMember, 'side' | 'image_id' | 'member_id'>;

export const memberKey = ({ side, image_id, member_id }: Attributes) => [side, image_id, member_id].join('/');

function endsOf(key: string): Ends {
  const [side, image_id = '', ...member] = key.split('/');
  return { side: side === 'offer' ? side : 'answer', image_id, member_id: member.join('/') };
}

const withStatus = (ends: Ends, status: string): ImageMember => ({ ...ends, id: memberKey(ends), status });

async function call(api: Api, method: Request['method'], key: string, body?: Attributes) {
  const ends = endsOf(key);
  const path = ['images', ends.image_id, 'members', ...(method === 'POST' ? [] : [ends.member_id])];
  const reply = await api.request<{ status: string } | undefined>({ service: 'image', method, path, body });
  return withStatus(ends, reply?.status ?? '');
}

export const imageMembers: RelationCollection<ImageMember> = {
  noun: 'image member',
  idFromEnds: memberKey,

  async get(api, key) {
    const found = await unlessMissing(call(api, 'GET', key));
    return found?.side === 'answer' && found.status === 'pending' ? undefined : found;
  },

  async find(api, { image_id }) {
    if (typeof image_id !== 'string') return [];
    const listed = await api.list<ImageMember>(
      { service: 'image', path: ['images', image_id, 'members'] },
      'members',
    );
    return listed.map(({ member_id, status }) => withStatus({ side: 'offer', image_id, member_id }, status));
  },

  create: (api, asked) =>
    asked.side === 'offer'
      ? call(api, 'POST', memberKey(asked), { member: asked.member_id })
      : call(api, 'PUT', memberKey(asked), { status: asked.status }),

  update: (api, { id }, { status }) => call(api, 'PUT', id, { status }),

  async remove(api, { id, side }) {
    await (side === 'offer' ? call(api, 'DELETE', id) : call(api, 'PUT', id, { status: 'pending' }));
    return 'gone';
  },
};
