// Rebuilding a server. Nova writes the image over its root disk, and keeps its ID, ports, volumes and power state.
import { cloudAtWork } from '../../causes/index.ts';
import { act, failureOf, lastAction } from '../../openstack/services/server-actions.ts';
import { isBusy, type Server } from '../../openstack/services/servers.ts';
import type { Operation } from '../operation.ts';
import type { ServerSpec } from './server-spec.ts';

export const rebuild: Operation<ServerSpec, Server> = {
  name: 'Rebuild',
  field: 'imageRef',

  async goal({ imageRef }, server, env) {
    const after = (await lastAction(env.api, server, 'rebuild'))?.request_id ?? '';
    return { imageID: imageRef?.id ?? '', after };
  },

  async next({ imageID, after }, server, env) {
    if (isBusy(server) || server.status.endsWith('RESIZE'))
      return { is: 'waiting', cause: cloudAtWork('Waiting for Nova to rebuild the server') };
    // Nova shows the new image from the moment that it accepts the call, so the disk is never wiped twice.
    const hasImage = !imageID || (server.image && server.image.id) === imageID;
    if (hasImage && server.status !== 'ERROR') return { is: 'done' };
    if (hasImage) return { is: 'failed', said: server.fault?.message ?? 'the server is in ERROR' };
    const logged = await lastAction(env.api, server, 'rebuild');
    if (logged && logged.request_id !== after)
      return { is: 'failed', said: await failureOf(env.api, server, logged) };
    return { is: 'first', call: () => act(env.api, server, { rebuild: { imageRef: imageID } }) };
  },
};
