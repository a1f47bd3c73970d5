import { STATUS_CODES } from 'node:http';
import { fail, noContent, ok, owns, type Call, type Routes } from '../core/http.ts';
import { omit, unwrap, type Invalid } from '../core/input.ts';
import type { Service } from '../core/service.ts';
import { collectionRoutes, viewOf, type Collection } from './collection.ts';
import { absentAttributes, loadedExtensions } from './extensions.ts';
import { floatingIps } from './floating-ips.ts';
import { addressScopes, networks } from './networks.ts';
import { forwardingRoutes } from './port-forwardings.ts';
import { ports } from './ports.ts';
import { qosPolicies, qosRuleRoutes } from './qos.ts';
import { rbacPolicies } from './rbac.ts';
import { routerActions, routers } from './routers.ts';
import { rules, securityGroups } from './security-groups.ts';
import { disallowed, elevated, standard, type Standard, type Store } from './store.ts';
import { subnetPools } from './subnet-pools.ts';
import { subnets } from './subnets.ts';
import { trunkActions, trunks } from './trunks.ts';

/** External networks lie in 127.0.0.0/8, so that whatever dials a floating IP stays on this machine. */
function seed(store: Store) {
  const base = () => standard(store, store.adminProjectId);
  for (const [name, prefix] of Object.entries(store.profile.subnetPools ?? {}))
    subnetPools(store).create({ name, prefixes: [prefix], shared: true }, base(), elevated);
  for (const [index, name] of (store.profile.externalNetworks ?? ['public']).entries()) {
    const { id } = networks(store).create(
      {
        name,
        'router:external': true,
        is_default: index === 0,
        'provider:network_type': 'flat',
        'provider:physical_network': name,
      },
      base(),
      elevated,
    );
    const cidr = `127.${77 + index}.0.0/16`;
    subnets(store).create(
      { name: `${name}-subnet`, network_id: id, ip_version: 4, cidr, enable_dhcp: false },
      base(),
      elevated,
    );
  }
}

function quotaRoutes({ quotas }: Store, usage: (projectId: string) => Record<string, number>): Routes {
  const readable = ({ caller }: Call, projectId: string) =>
    owns(caller, projectId)
      ? projectId
      : fail(
          403,
          'User does not have admin privileges: Only admin is authorized to access quotas for another tenant.',
          'AdminRequired',
        );
  const details = (call: Call, id: string) =>
    ok({ quota: quotas.details(readable(call, id), usage(id), 'used') });
  return {
    'GET /v2.0/quotas/*': (call, id) => ok({ quota: quotas.of(readable(call, id)) }),
    'GET /v2.0/quotas/*/default': () => ok({ quota: quotas.of('') }),
    'GET /v2.0/quotas/*/details': details,
    'PUT /v2.0/quotas/*': (call, id) => {
      if (!call.caller.admin) disallowed('update_quota');
      quotas.set(id, unwrap(call.body, 'quota', quotas.schema), usage(id));
      return ok({ quota: quotas.of(id) });
    },
    'DELETE /v2.0/quotas/*': (call, id) => {
      if (!call.caller.admin) disallowed('delete_quota');
      quotas.reset(id);
      return noContent;
    },
  };
}

function explain({ kind, attribute, parents, message }: Invalid) {
  if (kind === 'missing' && parents.length === 0)
    return `Failed to parse request. Required attribute '${attribute}' not specified`;
  return `Invalid input for ${parents[0] ?? attribute}. Reason: ${message}.`;
}

export function neutron(store: Store): Service {
  seed(store);
  const aliases = loadedExtensions(store.profile);
  const extension = (alias: string) => ({
    alias,
    name: alias,
    description: '',
    updated: '2025-01-01T00:00:00-00:00',
    links: [],
  });

  const serve = <Row extends Standard, Creation, Changes>(
    kind: Collection<Row, Creation, Changes>,
    isImplicit?: (row: Row) => boolean,
  ) => ({
    name: kind.singular,
    plural: kind.plural ?? `${kind.singular}s`,
    routes: collectionRoutes(store, kind),
    used: (projectId: string) => kind.table.count('project_id', projectId),
    rows: () =>
      kind.table
        .all()
        .filter((row) => !isImplicit?.(row))
        .map((row) => ({ id: row.id, ...omit(viewOf(kind, row), absentAttributes(store.profile)) })),
  });
  const served = [
    serve(networks(store)),
    serve(subnets(store)),
    serve(subnetPools(store)),
    serve(ports(store)),
    serve(routers(store)),
    serve(floatingIps(store)),
    serve(securityGroups(store), (group) => group.name === 'default'),
    serve(
      rules(store),
      (rule) =>
        rule.description === null && store.securityGroups.get(rule.security_group_id).name === 'default',
    ),
    ...(aliases.includes('address-scope') ? [serve(addressScopes(store))] : []),
    ...(aliases.includes('qos') ? [serve(qosPolicies(store))] : []),
    ...(aliases.includes('rbac-policies') ? [serve(rbacPolicies(store))] : []),
    ...(aliases.includes('trunk') ? [serve(trunks(store))] : []),
  ];

  return {
    open: {
      'GET ': ({ base }) =>
        ok({
          versions: [{ id: 'v2.0', status: 'CURRENT', links: [{ rel: 'self', href: `${base}/v2.0/` }] }],
        }),
    },
    routes: {
      ...served.reduce<Routes>((all, { routes }) => ({ ...all, ...routes }), {}),
      ...routerActions(store),
      ...(aliases.includes('trunk') && trunkActions(store)),
      ...(aliases.includes('qos') && qosRuleRoutes(store)),
      ...(aliases.includes('floating-ip-port-forwarding') && forwardingRoutes(store)),
      ...quotaRoutes(store, (projectId) =>
        Object.fromEntries(served.map(({ name, used }) => [name, used(projectId)])),
      ),
      'GET /v2.0/extensions': () => ok({ extensions: aliases.map(extension) }),
      'GET /v2.0/extensions/*': (_, alias) =>
        aliases.includes(alias)
          ? ok({ extension: extension(alias) })
          : fail(404, `Extension with alias ${alias} does not exist`),
      'GET /v2.0/availability_zones': () =>
        ok({
          availability_zones: ['network', 'router'].map((resource) => ({
            state: 'available',
            name: 'nova',
            resource,
          })),
        }),
    },
    canonical: (path) => (path.includes('/tags/') ? path : path.replace(/\.json$/, '')),
    explain,
    errorBody: ({ status, type, message }) => ({
      NeutronError: { type: type ?? `HTTP${STATUS_CODES[status]?.replaceAll(' ', '')}`, message, detail: '' },
    }),
    inventory: () => ({
      ...Object.fromEntries(served.map(({ plural, rows }) => [plural, rows()])),
      port_forwardings: store.portForwardings.all().map((row) => ({ ...row })),
    }),
  };
}
