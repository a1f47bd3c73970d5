import { z } from 'zod';
import { accepted, created, fail, noContent, ok, owns, type Call, type Routes } from '../core/http.ts';
import { flag, omit, pick, text, unwrap, uuid, type Invalid } from '../core/input.ts';
import type { Service } from '../core/service.ts';
import { newId, type Table } from '../core/table.ts';
import { findOwn, kindRoutes, listReply, provision, requireMutable, type Kind } from './kind.ts';
import { policies, rules } from './l7.ts';
import { listeners } from './listeners.ts';
import { loadBalancers, providersOf } from './load-balancers.ts';
import { members, membersOf, replaceMembers } from './members.ts';
import { monitorOf, monitors } from './monitors.ts';
import { pools } from './pools.ts';
import { notAllowed, type Offering, type Part, type Pool, type Store } from './store.ts';

const requireAdmin = ({ caller }: Call) => caller.admin || notAllowed();

/** What an administrator offers. A zone is known by its name, and the rest by ID. */
function offeringRoutes(store: Store, singular: string, table: Table<Offering>, schema: z.ZodObject): Routes {
  const path = `/v2/lbaas/${singular.replaceAll('_', '')}s`;
  const byName = table === store.zones;
  const view = (row: Offering) => omit(row, byName ? ['id'] : []);
  return {
    [`GET ${path}`]: (call) =>
      listReply(store, call, `${singular}s`, table.all(), view, ['id', 'name', ...Object.keys(schema.shape)]),
    [`GET ${path}/*`]: (_, id) => ok({ [singular]: view(table.get(id)) }),
    [`POST ${path}`]: (call) => {
      requireAdmin(call);
      const { name } = unwrap(call.body, singular, z.object({ name: text }));
      const input = unwrap(call.body, singular, schema.extend({ name: text }));
      if (store.provider === 'ovn' && 'provider_name' in input) {
        const what = table === store.flavorProfiles ? 'flavors' : 'availability zones';
        fail(
          501,
          `Provider 'ovn' does not support a requested action: This provider does not support validating ${what}.`,
        );
      }
      return created({ [singular]: view(table.save({ ...input, name, id: byName ? name : newId() })) });
    },
    [`DELETE ${path}/*`]: (call, id) => {
      requireAdmin(call);
      table.delete(table.get(id));
      return noContent;
    },
  };
}

function offerings(store: Store): Routes {
  const offered = { description: text.default(''), enabled: flag.default(true) };
  return {
    ...offeringRoutes(
      store,
      'flavor',
      store.flavors,
      z.strictObject({ ...offered, flavor_profile_id: uuid }),
    ),
    ...offeringRoutes(
      store,
      'flavorprofile',
      store.flavorProfiles,
      z.strictObject({ provider_name: text, flavor_data: z.string() }),
    ),
    ...offeringRoutes(
      store,
      'availability_zone',
      store.zones,
      z.strictObject({ ...offered, availability_zone_profile_id: uuid }),
    ),
    ...offeringRoutes(
      store,
      'availability_zone_profile',
      store.zoneProfiles,
      z.strictObject({ provider_name: text, availability_zone_data: z.string() }),
    ),
    'GET /v2/lbaas/providers': () =>
      ok({ providers: providersOf(store).map((name) => ({ name, description: `The ${name} provider` })) }),
  };
}

function quotaRoutes({ quotas }: Store): Routes {
  return {
    'GET /v2/lbaas/quotas/*': ({ caller }, id) =>
      owns(caller, id) ? ok({ quota: quotas.of(id) }) : notAllowed(),
    'GET /v2/lbaas/quotas/*/default': () => ok({ quota: quotas.of('') }),
    'PUT /v2/lbaas/quotas/*': (call, id) => {
      requireAdmin(call);
      quotas.set(id, unwrap(call.body, 'quota', quotas.schema));
      return accepted({ quota: quotas.of(id) });
    },
    'DELETE /v2/lbaas/quotas/*': (call, id) => {
      requireAdmin(call);
      quotas.reset(id);
      return accepted();
    },
  };
}

function statusTree(store: Store, { caller }: Call, id: string) {
  const brief = (part: Part, ...more: string[]) =>
    pick(part, ['id', 'name', 'provisioning_status', 'operating_status', ...more]);
  const poolTree = (pool: Pool) => ({
    ...brief(pool),
    health_monitor: monitorOf(store, pool).map((monitor) => brief(monitor, 'type'))[0],
    members: membersOf(store, pool).map((member) => brief(member, 'address', 'protocol_port')),
  });
  const loadbalancer = {
    ...brief(findOwn(store.loadBalancers, caller, id)),
    listeners: store.listeners.by('root', id).map((listener) => ({
      ...brief(listener),
      pools: store.pools
        .by('root', id)
        .filter((pool) => pool.id === listener.default_pool_id)
        .map(poolTree),
    })),
  };
  return ok({ statuses: { loadbalancer } });
}

function failOver(store: Store, call: Call, id: string) {
  const balancer = store.loadBalancers.get(id);
  requireAdmin(call);
  requireMutable(store, id, true);
  if (store.provider === 'ovn')
    fail(
      501,
      "Provider 'ovn' does not support a requested action: OVN provider does not support loadbalancer failover",
    );
  balancer.provisioning_status = 'PENDING_UPDATE';
  provision(store, id, { isFailover: true });
  return accepted();
}

const explain = ({ kind, attribute, parents, shown, message }: Invalid) =>
  ({
    unknown: `Unknown attribute for argument ${parents.join('.')}: ${attribute}`,
    missing: `Invalid input for field/attribute ${attribute}. Value: 'None'. Mandatory field missing.`,
    value: `Invalid input for field/attribute ${attribute}. Value: '${shown}'. ${message}`,
  })[kind];

const newestVersion = 28;

export function octavia(store: Store): Service {
  const serve = <Row extends Part, Creation, Changes>(kind: Kind<Row, Creation, Changes>) => ({
    routes: kindRoutes(store, kind),
    entry: () =>
      [
        kind.plural ?? `${kind.singular}s`,
        kind.table.all().map((row) => ({ id: row.id, ...kind.view(row) })),
      ] as const,
  });
  const served = [
    serve(loadBalancers(store)),
    serve(listeners(store)),
    serve(pools(store)),
    serve(members(store)),
    serve(monitors(store)),
    serve(policies(store)),
    serve(rules(store)),
  ];
  const version = (base: string, minor: number) => ({
    id: `v2.${minor}`,
    status: minor === newestVersion ? 'CURRENT' : 'SUPPORTED',
    links: [{ rel: 'self', href: `${base}/v2` }],
  });
  return {
    open: {
      'GET ': ({ base }) =>
        ok({ versions: Array.from({ length: newestVersion + 1 }, (_, minor) => version(base, minor)) }),
    },
    routes: {
      ...served.reduce<Routes>((all, { routes }) => ({ ...all, ...routes }), {}),
      'PUT /v2/lbaas/pools/*/members': (call, poolId) => replaceMembers(store, call, poolId),
      'GET /v2/lbaas/loadbalancers/*/status': (call, id) => statusTree(store, call, id),
      'PUT /v2/lbaas/loadbalancers/*/failover': (call, id) => failOver(store, call, id),
      ...offerings(store),
      ...quotaRoutes(store),
    },
    canonical: (path) => path.replace(/^\/v2\.0\//, '/v2/'),
    explain,
    errorBody: ({ status, message }) => ({
      faultcode: status < 500 ? 'Client' : 'Server',
      faultstring: message,
      debuginfo: null,
    }),
    inventory: () => Object.fromEntries(served.map(({ entry }) => entry())),
  };
}
