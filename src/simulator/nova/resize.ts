/** Resizing a server on its own host, and the log in which a resize that failed shows. */
import { z } from 'zod';
import { fail, ok, type Call, type Routes } from '../core/http.ts';
import { omit, unwrap } from '../core/input.ts';
import { newId } from '../core/table.ts';
import { checkQuota } from './boot.ts';
import { mayUse } from './flavors.ts';
import { hasRoom } from './lifecycle.ts';
import {
  change,
  findServer,
  readyServer,
  type Action,
  type Flavor,
  type Server,
  type Store,
} from './store.ts';

export function resize(store: Store, call: Call, id: string) {
  const { flavorRef } = unwrap(call.body, 'resize', z.strictObject({ flavorRef: z.coerce.string().min(1) }));
  const server = readyServer(store, call, id, 'resize');
  const flavor = store.flavors.find(flavorRef);
  if (!flavor || !mayUse(call.caller, flavor)) fail(400, `Flavor ${flavorRef} could not be found.`);
  if (flavor.disk === 0 && server.flavor.disk !== 0 && server.imageId)
    fail(400, 'Server disk was unable to be resized because: Resize to zero disk flavor is not allowed.');
  if (flavor.id === server.flavor.id) fail(400, 'When resizing, instances must change flavor!');
  const growth = (key: 'vcpus' | 'ram') => Math.max(flavor[key] - server.flavor[key], 0);
  checkQuota(store, server.owner.projectId, { instances: 0, cores: growth('vcpus'), ram: growth('ram') });

  const action: Action = {
    action: 'resize',
    request_id: `req-${newId()}`,
    start_time: store.time.micros(),
    message: null,
    events: [],
  };
  server.actions.unshift(action);
  change(store, server, { task: 'resize_prep' });
  store.time.after('schedule', () => server.task === 'resize_prep' && migrate(store, server, flavor, action));
}

function migrate(store: Store, server: Server, flavor: Flavor, action: Action) {
  // The host holds both sizes until the resize is confirmed.
  if (!hasRoom(store, server.zone ?? '', flavor.vcpus)) {
    const details = 'No valid host was found. ';
    action.message = 'Error';
    action.events = ['cold_migrate', 'conductor_migrate_server'].map((event) => ({
      event,
      result: 'Error',
      details,
    }));
    return void change(store, server, { task: null });
  }
  change(store, server, { task: 'resize_migrating' });
  store.time.after('spawn', () => {
    if (server.task !== 'resize_migrating') return;
    change(store, server, {
      former: { flavor: server.flavor, state: server.state },
      flavor,
      state: 'resized',
      task: null,
    });
    if (store.profile.confirmsResizes) confirmResize(store, server);
  });
}

function ending(server: Server) {
  const { former } = server;
  if (!former || former.isEnding) return fail(400, 'Instance has not been resized.');
  former.isEnding = true;
  return former;
}

/** No task shows that a confirmation is under way. */
export function confirmResize(store: Store, server: Server) {
  const { state } = ending(server);
  store.time.after(
    'power',
    () => server.state === 'resized' && change(store, server, { state, former: undefined }),
  );
}

export function revertResize(store: Store, server: Server) {
  const { state, flavor } = ending(server);
  change(store, server, { task: 'resize_reverting' });
  store.time.after('spawn', () => {
    if (server.task === 'resize_reverting')
      change(store, server, { state, flavor, task: null, former: undefined });
  });
}

export function actionLogRoutes(store: Store): Routes {
  const path = '/v2.1/servers/*/os-instance-actions';
  return {
    [`GET ${path}`]: (call, id) =>
      ok({ instanceActions: findServer(store, call, id).actions.map((action) => omit(action, ['events'])) }),
    [`GET ${path}/*`]: (call, id, requestId) => {
      const { events, ...action } =
        findServer(store, call, id).actions.find(({ request_id }) => request_id === requestId) ??
        fail(404, `Action ${requestId} not found`);
      const { admin } = call.caller;
      const shown = events.map((event) => omit(event, admin && call.version >= 84 ? [] : ['details']));
      return ok({ instanceAction: { ...action, ...((admin || call.version >= 51) && { events: shown }) } });
    },
  };
}
