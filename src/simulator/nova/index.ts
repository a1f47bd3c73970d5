import { accepted, ok, owns, type Call, type Routes } from '../core/http.ts';
import { explainAsJsonSchema, unwrap } from '../core/input.ts';
import type { Microversions, Service } from '../core/service.ts';
import { faultBody, forbid, requireAdmin, versionEntry, withoutProjectId, zoneList } from '../core/wsgi.ts';
import { diskRoutes } from './disks.ts';
import { flavorRoutes, flavorView } from './flavors.ts';
import { interfaceRoutes } from './interfaces.ts';
import { keyPairRoutes } from './key-pairs.ts';
import { groupView, serverGroupRoutes } from './server-groups.ts';
import { serverRoutes } from './servers.ts';
import { isLiving, usage, type Store } from './store.ts';
import { serverView } from './view.ts';

function quotaRoutes(store: Store): Routes {
  const { quotas } = store;
  const readable = ({ caller }: Call, id: string) =>
    owns(caller, id) ? id : forbid('os_compute_api:os-quota-sets:show');
  return {
    'GET /v2.1/limits': ({ caller: { projectId } }) => {
      const [limits, used] = [quotas.of(projectId), usage(store, projectId)];
      const absolute = {
        maxTotalInstances: limits.instances,
        maxTotalCores: limits.cores,
        maxTotalRAMSize: limits.ram,
        maxServerMeta: limits.metadata_items,
        maxTotalKeypairs: limits.key_pairs,
        maxServerGroups: limits.server_groups,
        maxServerGroupMembers: limits.server_group_members,
        totalInstancesUsed: used.instances,
        totalCoresUsed: used.cores,
        totalRAMUsed: used.ram,
        totalServerGroupsUsed: used.server_groups,
      };
      return ok({ limits: { rate: [], absolute } });
    },
    'GET /v2.1/os-quota-sets/*': (call, id) => ok({ quota_set: { id, ...quotas.of(readable(call, id)) } }),
    'GET /v2.1/os-quota-sets/*/defaults': (_, id) => ok({ quota_set: { id, ...quotas.of('') } }),
    'GET /v2.1/os-quota-sets/*/detail': (call, id) =>
      ok({ quota_set: { id, ...quotas.details(readable(call, id), usage(store, id), 'in_use') } }),
    'PUT /v2.1/os-quota-sets/*': (call, id) => {
      requireAdmin(call, 'os_compute_api:os-quota-sets:update');
      quotas.set(id, unwrap(call.body, 'quota_set', quotas.schema), usage(store, id));
      return ok({ quota_set: quotas.of(id) });
    },
    'DELETE /v2.1/os-quota-sets/*': (call, id) => {
      requireAdmin(call, 'os_compute_api:os-quota-sets:delete');
      quotas.reset(id);
      return accepted();
    },
  };
}

export function nova(store: Store): Service {
  const max = Number(store.profile.novaMicroversion?.slice(2) ?? 100);
  const microversions: Microversions = {
    name: 'compute',
    header: 'x-openstack-nova-api-version',
    major: 2,
    min: 1,
    max,
  };
  const current = ({ base }: Call) => versionEntry(microversions, `${base}/v2.1/`);
  const legacy = ({ base }: Call) => ({
    id: 'v2.0',
    status: 'SUPPORTED',
    version: '',
    min_version: '',
    links: [{ rel: 'self', href: `${base}/v2/` }],
  });
  const audience = { version: max, base: '', admin: true };
  return {
    microversions,
    open: {
      'GET ': (call) => ok({ versions: [legacy(call), current(call)] }),
      'GET /v2.1': (call) => ok({ version: current(call) }),
    },
    routes: {
      ...serverRoutes(store),
      ...interfaceRoutes(store),
      ...diskRoutes(store),
      ...flavorRoutes(store),
      ...keyPairRoutes(store),
      ...serverGroupRoutes(store),
      ...quotaRoutes(store),
      'GET /v2.1/os-availability-zone': () => ok(zoneList(store.zones, { hosts: null })),
      'GET /v2.1/os-availability-zone/detail': (call) => {
        requireAdmin(call, 'os_compute_api:os-availability-zone:detail');
        return ok(zoneList(store.zones, { hosts: {} }));
      },
    },
    canonical: (path, projectId) =>
      withoutProjectId(
        path,
        projectId,
        (named) =>
          `Malformed request URL: URL's project_id '${named}' doesn't match Context's project_id '${projectId}'`,
      ),
    explain: explainAsJsonSchema,
    errorBody: faultBody,
    inventory: () => ({
      servers: store.servers
        .all()
        .filter(isLiving)
        .map((server) => serverView(store, server, audience)),
      flavors: store.flavors.all().map((flavor) => flavorView(flavor, audience)),
      keypairs: store.keyPairs.all().map((pair) => ({ ...pair })),
      server_groups: store.groups.all().map((group) => groupView(store, group, max)),
    }),
  };
}
