import { randomBytes } from 'node:crypto';
import { z } from 'zod';
import { accepted, created, fail, noContent, ok, type Call, type Routes } from '../core/http.ts';
import { integer, isRecord, newerThan, omit, refuseUnknown, text, unwrap } from '../core/input.ts';
import { linkedPage } from '../core/listing.ts';
import { metadataRoutes } from '../core/metadata.ts';
import { requireAdmin, requireVersion } from '../core/wsgi.ts';
import { boot, checkMetadata, hostnameSchema, metadataSchema, tagsSchema } from './boot.ts';
import { resourceName } from './flavors.ts';
import { destroy, softDelete, transition } from './lifecycle.ts';
import { rebuild } from './rebuild.ts';
import { actionLogRoutes, confirmResize, resize, revertResize } from './resize.ts';
import { search } from './search.ts';
import {
  change,
  findServer,
  readyServer,
  requireState,
  requireUnlocked,
  type Server,
  type Store,
} from './store.ts';
import { briefView, serverView } from './view.ts';

const changes = z
  .strictObject({ name: resourceName, description: text.nullable(), hostname: hostnameSchema })
  .partial();

/** Nothing boots here, so every server has the log that Nova's fake hypervisor gives. */
const CONSOLE = ['FAKE CONSOLE OUTPUT', 'ANOTHER', 'LAST LINE'];

function consoleOutput(store: Store, call: Call, id: string) {
  const asked = z.strictObject({ length: integer(-1).nullish() });
  const length = unwrap(call.body, 'os-getConsoleOutput', asked).length ?? -1;
  if (!findServer(store, call, id).launched) fail(409, `Instance ${id} is not ready`);
  return ok({ output: CONSOLE.slice(length < 0 ? 0 : Math.max(CONSOLE.length - length, 0)).join('\n') });
}

function act(store: Store, call: Call, id: string) {
  const [action] = Object.keys(isRecord(call.body) ? call.body : {});
  const server = findServer(store, call, id);
  const begin = (name: string, from: Server['state'][], task: string, to: Server['state']) =>
    transition(store, readyServer(store, call, id, name, from), task, to);
  switch (action) {
    case 'os-stop':
      return begin('stop', ['active', 'error'], 'powering-off', 'stopped');
    case 'os-start':
      return begin('start', ['stopped'], 'powering-on', 'active');
    case 'reboot':
      return /hard/i.test(
        unwrap(call.body, action, z.strictObject({ type: z.string().regex(/^(hard|soft)$/i) })).type,
      )
        ? begin('reboot', server.launched ? ['active', 'stopped', 'error'] : [], 'rebooting_hard', 'active')
        : begin('reboot', ['active'], 'rebooting', 'active');
    case 'resize':
      return resize(store, call, id);
    case 'rebuild':
      return rebuild(store, call, id);
    case 'confirmResize':
      return confirmResize(store, readyServer(store, call, id, action, ['resized']));
    case 'revertResize':
      return revertResize(store, readyServer(store, call, id, action, ['resized']));
    case 'restore':
      return begin('restore', ['soft-delete'], 'restoring', 'active');
    case 'forceDelete':
      requireUnlocked(call, server);
      return destroy(store, server);
    case 'lock':
    case 'unlock':
      return change(store, server, { locked: action === 'lock' });
    case 'os-resetState':
      requireAdmin(call, 'os_compute_api:os-admin-actions:reset_state');
      return change(store, server, {
        ...unwrap(call.body, action, z.strictObject({ state: z.enum(['active', 'error']) })),
        task: null,
      });
    default:
      return fail(400, `There is no such action: ${action}`);
  }
}

/** Tags are kept apart from the server's row, so changing them does not move `updated`. */
function tagRoutes(store: Store): Routes {
  const path = '/v2.1/servers/*/tags';
  function read(call: Call, id: string) {
    requireVersion(call, 26);
    return findServer(store, call, id).tags;
  }
  function write(call: Call, id: string, action: string, tags: unknown) {
    requireVersion(call, 26);
    const server = findServer(store, call, id);
    requireState({ ...server, task: null }, action);
    server.tags = unwrap({ tags }, 'tags', tagsSchema);
    return { tags: server.tags };
  }
  const others = (call: Call, id: string, tag: string) =>
    read(call, id).includes(tag)
      ? read(call, id).filter((other) => other !== tag)
      : fail(404, `Instance ${id} has no tag '${tag}'`);
  return {
    [`GET ${path}`]: (call, id) => ok({ tags: read(call, id) }),
    [`PUT ${path}`]: (call, id) => ok(write(call, id, 'update tags', unwrap(call.body, 'tags', z.unknown()))),
    [`DELETE ${path}`]: (call, id) => write(call, id, 'delete tags', []) && noContent,
    [`GET ${path}/*`]: (call, id, tag) => others(call, id, tag) && noContent,
    [`PUT ${path}/*`]: (call, id, tag) =>
      read(call, id).includes(tag)
        ? noContent
        : write(call, id, 'update tag', [...read(call, id), tag]) && created(),
    [`DELETE ${path}/*`]: (call, id, tag) =>
      write(call, id, 'delete tag', others(call, id, tag)) && noContent,
  };
}

export function serverRoutes(store: Store): Routes {
  const audience = (call: Call) => ({ ...call, admin: call.caller.admin });
  const view = (call: Call, server: Server) => serverView(store, server, audience(call));
  const list = (present: (call: Call, server: Server) => object) => (call: Call) =>
    ok(
      linkedPage(
        call,
        'servers',
        search(store, call),
        (server) => present(call, server),
        store.profile.pageSize,
      ),
    );

  return {
    'GET /v2.1/servers': list((call, server) => briefView(server, audience(call))),
    'GET /v2.1/servers/detail': list((call, server) => omit(view(call, server), ['server_groups'])),
    'GET /v2.1/servers/*': (call, id) => ok({ server: view(call, findServer(store, call, id)) }),
    'GET /v2.1/servers/*/ips': (call, id) => ok({ addresses: findServer(store, call, id).addresses }),
    'POST /v2.1/servers': (call) => {
      const { id, links } = briefView(boot(store, call), audience(call));
      const adminPass = randomBytes(9).toString('base64url');
      return accepted({
        server: {
          id,
          links,
          adminPass,
          'OS-DCF:diskConfig': 'MANUAL',
          security_groups: [{ name: 'default' }],
        },
      });
    },
    'PUT /v2.1/servers/*': (call, id) => {
      const input = unwrap(call.body, 'server', changes);
      refuseUnknown(input, newerThan(call.version, { description: 19, hostname: 90 }), 'server');
      const whole = view(call, change(store, findServer(store, call, id), input));
      // Until 2.75 this reply lacks what the old extensions added.
      const extended = Object.keys(whole).filter((key) =>
        /^(OS-EXT|OS-SRV|os-extended|key_name|config_drive|security_groups)/.test(key),
      );
      return ok({ server: omit(whole, call.version < 75 ? extended : []) });
    },
    'DELETE /v2.1/servers/*': (call, id) => {
      const server = findServer(store, call, id);
      requireUnlocked(call, server);
      if (store.profile.softDelete && server.launched) softDelete(store, server);
      else destroy(store, server);
      return noContent;
    },
    'POST /v2.1/servers/*/action': (call, id) => {
      if (isRecord(call.body) && 'os-getConsoleOutput' in call.body) return consoleOutput(store, call, id);
      act(store, call, id);
      return isRecord(call.body) && 'confirmResize' in call.body ? noContent : accepted();
    },
    ...actionLogRoutes(store),
    ...tagRoutes(store),
    ...metadataRoutes({
      path: '/v2.1/servers/*/metadata',
      key: 'metadata',
      itemKey: 'meta',
      schema: metadataSchema,
      read: (call, id) => findServer(store, call, id).metadata,
      write(call, id, metadata) {
        const server = readyServer(store, call, id, 'update metadata');
        checkMetadata(store, server.owner.projectId, metadata);
        change(store, server, { metadata });
      },
      missing: () => 'Metadata item was not found',
      deleted: noContent,
    }),
  };
}
