import { createHash } from 'node:crypto';
import { STATUS_CODES } from 'node:http';
import { z } from 'zod';
import {
  fail,
  noContent,
  ok,
  owns,
  type Call,
  type CloudRequest,
  type Fault,
  type Routes,
} from '../core/http.ts';
import { parse } from '../core/input.ts';
import type { Service } from '../core/service.ts';
import { dataRoutes } from './data.ts';
import { imageRoutes, imageView } from './images.ts';
import { blankImage, notAuthorized, ownImage, visibleImage, type Store } from './store.ts';

function seed(store: Store) {
  const hash = (algorithm: string) => createHash(algorithm).update('cirros').digest('hex');
  store.images.save({
    ...blankImage(store, store.adminProjectId),
    name: 'cirros',
    status: 'active',
    visibility: 'public',
    disk_format: 'qcow2',
    container_format: 'bare',
    size: 196_616,
    virtual_size: 64 << 20,
    checksum: hash('md5'),
    os_hash_algo: 'sha512',
    os_hash_value: hash('sha512'),
    stores: 'file',
  });
}

function memberRoutes(store: Store): Routes {
  const { members } = store;
  return {
    'GET /v2/images/*/members': ({ caller }, id) => {
      const { owner } = visibleImage(store, caller, id);
      return ok({
        members: members
          .by('image', id)
          .filter(({ member_id }) => owns(caller, owner) || owns(caller, member_id)),
      });
    },
    'GET /v2/images/*/members/*': ({ caller }, id, memberId) => {
      const { owner, visibility } = visibleImage(store, caller, id);
      if (visibility !== 'shared') fail(404, 'Only shared images have members.');
      return ok(members.get(`${id}/${memberId}`, () => owns(caller, owner) || owns(caller, memberId)));
    },
    'POST /v2/images/*/members': ({ caller, body }, image_id) => {
      const { member: member_id } = parse(z.object({ member: z.string() }), body);
      if (ownImage(store, caller, image_id, 'add_member').visibility !== 'shared')
        fail(403, 'Only shared images have members.');
      const id = `${image_id}/${member_id}`;
      if (members.find(id)) fail(409, `Member ${member_id} is duplicated for image ${image_id}`);
      return ok(members.save({ id, image_id, member_id, status: 'pending' }));
    },
    'PUT /v2/images/*/members/*': ({ caller, body }, id, memberId) => {
      const member = members.get(`${visibleImage(store, caller, id).id}/${memberId}`);
      if (!owns(caller, memberId)) notAuthorized('modify_member');
      return ok(
        Object.assign(member, parse(z.object({ status: z.enum(['pending', 'accepted', 'rejected']) }), body)),
      );
    },
    'DELETE /v2/images/*/members/*': ({ caller }, id, memberId) => {
      members.delete(members.get(`${ownImage(store, caller, id, 'delete_member').id}/${memberId}`));
      return noContent;
    },
  };
}

const versions = ({ base }: Call) => ({
  versions: [17, 15, 9, 7, 6, 5, 0].map((minor, index) => ({
    id: `v2.${minor}`,
    status: index === 0 ? 'CURRENT' : 'SUPPORTED',
    links: [{ rel: 'self', href: `${base}/v2/` }],
  })),
});

/** Glance's errors are pages for a browser, which it puts into JSON only when that is asked for. */
function errorBody({ status, message }: Fault, { headers }: CloudRequest) {
  const title = STATUS_CODES[status];
  const code = `${status} ${title}`;
  if (headers.accept?.includes('application/json'))
    return { message: `${message}<br /><br />\n\n\n`, code, title };
  const escaped = message.replaceAll('&', '&amp;').replaceAll('<', '&lt;').replaceAll('>', '&gt;');
  return `<html>\n <head>\n  <title>${code}</title>\n </head>\n <body>\n  <h1>${code}</h1>\n  ${escaped}<br /><br />\n\n\n\n </body>\n</html>`;
}

export function glance(store: Store): Service {
  seed(store);
  return {
    open: {
      'GET ': (call) => ({ status: 300, body: versions(call) }),
      'GET /versions': (call) => ok(versions(call)),
    },
    routes: { ...imageRoutes(store), ...dataRoutes(store), ...memberRoutes(store) },
    explain: ({ attribute, message }) =>
      `Provided object does not match schema 'image': ${attribute}: ${message}`,
    errorBody,
    inventory: () => ({
      images: store.images.all().map(imageView),
      image_members: store.members.all().map((member) => ({ ...member })),
    }),
  };
}
