import {
  fail,
  Fault,
  router,
  serviceTypes,
  type Caller,
  type CloudRequest,
  type Reply,
  type ServiceType,
} from './core/http.ts';
import { Invalid } from './core/input.ts';
import type { Inventory, Service, World } from './core/service.ts';
import { newHexId, newId } from './core/table.ts';
import { Timeline, type Pace } from './core/timeline.ts';
import { negotiate } from './core/wsgi.ts';
import { keystone, keystoneError } from './keystone/index.ts';
import { cloudsYaml, homeRegion, register, seedIdentities } from './keystone/seed.ts';
import { createStore } from './keystone/store.ts';
import { authenticate } from './keystone/tokens.ts';
import { combine, type ProfileChoice } from './profiles.ts';
import { createRegion } from './region.ts';

export interface CloudOptions {
  /** Where the cloud is served, for its catalog and links. */
  url: string;
  pace?: Pace;
  profile?: ProfileChoice;
  /** The clock, in milliseconds since 1970. */
  now?: () => number;
}

export interface Cloud {
  cloudsYaml: string;
  /** Says which service a path and query are meant for, if any. */
  locate(target: string): Pick<CloudRequest, 'service' | 'region' | 'path' | 'query'> | undefined;
  handle(request: CloudRequest): Promise<Reply>;
  /** Makes every token issued so far a 401. */
  expireTokens: () => void;
  /** A copy of all that exists beyond the seed. Empty collections are left out, so an empty cloud gives `{}`. */
  inventory: () => Inventory;
}

const nobody: Caller = { userId: '', projectId: '', roles: [], admin: false };

/** An OpenStack with no socket and no timers. */
export function createCloud({ url, pace = 'instant', profile, now = Date.now }: CloudOptions): Cloud {
  const world: World = {
    time: new Timeline(now, pace),
    profile: combine(profile),
    adminProjectId: newHexId(),
  };
  const identities = createStore(world);
  seedIdentities(identities);
  const identity = keystone(identities);

  const mounts = [...(world.profile.otherRegions ?? []), homeRegion].flatMap((region) => {
    const services: Partial<Record<ServiceType, Service>> = { identity, ...createRegion(world) };
    return serviceTypes.flatMap((type) => {
      const service = services[type];
      if (!service) return [];
      const prefix = region === homeRegion ? `/${type}` : `/${encodeURIComponent(region)}/${type}`;
      register(identities, region, type, url + prefix);
      return { region, type, prefix, service, open: router(service.open), guarded: router(service.routes) };
    });
  });

  const everything = () =>
    [...new Set(mounts.map(({ service }) => service))].flatMap((service) =>
      Object.entries(service.inventory()),
    );
  const seed = new Set(
    everything().flatMap(([collection, rows]) => rows.map(({ id }) => `${collection}/${id}`)),
  );

  async function dispatch(
    mount: (typeof mounts)[number],
    request: CloudRequest,
    headers: Record<string, string>,
  ) {
    const { service } = mount;
    const base = url + mount.prefix;
    const method = request.method === 'HEAD' ? 'GET' : request.method;
    const open = mount.open(method, request.path);
    if (open) return open({ ...request, base, caller: nobody, version: 0 });

    const caller = authenticate(identities, request);
    const { version = 0, headers: chosen } = service.microversions
      ? negotiate(request, service.microversions)
      : {};
    Object.assign(headers, chosen);
    const handler =
      mount.guarded(method, service.canonical?.(request.path, caller.projectId) ?? request.path) ??
      fail(404, 'The resource could not be found.');
    if (service !== identity && !caller.roles.includes(method === 'GET' ? 'reader' : 'member')) {
      fail(403, 'Policy does not allow this request to be performed.');
    }
    return handler({ ...request, base, caller, version });
  }

  function refusal(service: Service, request: CloudRequest, error: unknown): Reply {
    const fault = error instanceof Invalid ? new Fault(400, service.explain(error)) : error;
    if (!(fault instanceof Fault)) throw error;
    if (fault.status === 401) {
      return {
        status: 401,
        headers: { 'www-authenticate': `Keystone uri="${url}/identity/v3"` },
        body: keystoneError(fault),
      };
    }
    return { status: fault.status, body: service.errorBody(fault, request) };
  }

  return {
    cloudsYaml: cloudsYaml(`${url}/identity/v3`),

    locate(target) {
      const [, path = '', query] = /^([^?]*)\??(.*)$/s.exec(target) ?? [];
      const mount = mounts.find(({ prefix }) => path === prefix || path.startsWith(`${prefix}/`));
      return (
        mount && {
          service: mount.type,
          region: mount.region,
          path: path.slice(mount.prefix.length) || '/',
          query: new URLSearchParams(query),
        }
      );
    },

    async handle(request) {
      const mount = mounts.find(({ region, type }) => region === request.region && type === request.service);
      if (!mount) return { status: 404 };
      world.time.catchUp();
      const requestId = `req-${newId()}`;
      const isOldNova = mount.type === 'compute' && (mount.service.microversions?.max ?? 0) < 46;
      const headers = {
        ...(!isOldNova && { 'x-openstack-request-id': requestId }),
        ...(/compute|volume|share/.test(mount.type) && { 'x-compute-request-id': requestId }),
      };
      const reply = await dispatch(mount, request, headers).catch((error: unknown) =>
        refusal(mount.service, request, error),
      );
      // A copy, so that a reply that is held back still shows the moment at which it was made.
      return { ...reply, headers: { ...headers, ...reply.headers }, body: structuredClone(reply.body) };
    },

    expireTokens: () => identities.tokens.clear(),

    inventory() {
      world.time.catchUp();
      const inventory: Inventory = {};
      for (const [collection, rows] of everything()) {
        const added = rows.filter(({ id }) => !seed.has(`${collection}/${id}`));
        if (added.length > 0) inventory[collection] = [...(inventory[collection] ?? []), ...added];
      }
      return structuredClone(inventory);
    },
  };
}
