import { z } from 'zod';
import { fail, noContent, ok, owns, type Call, type Routes } from '../core/http.ts';
import { integer, unwrap } from '../core/input.ts';
import { pageLimit } from '../core/listing.ts';
import { newId } from '../core/table.ts';
import { resourceName } from './flavors.ts';
import type { ServerGroup, Store } from './store.ts';

function parseGroup({ body, version }: Call) {
  const policy = z.enum([
    'affinity',
    'anti-affinity',
    ...(version >= 15 ? ['soft-affinity', 'soft-anti-affinity'] : []),
  ]);
  if (version >= 64) {
    const rules = z.strictObject({ max_server_per_host: integer(1).optional() }).default({});
    return unwrap(body, 'server_group', z.strictObject({ name: resourceName, policy, rules }));
  }
  const { name, policies } = unwrap(
    body,
    'server_group',
    z.strictObject({ name: resourceName, policies: z.tuple([policy]) }),
  );
  return { name, policy: policies[0], rules: {} };
}

export const groupView = (
  { servers }: Store,
  { id, name, policy, rules, project_id, user_id }: ServerGroup,
  version: number,
) => ({
  id,
  name,
  members: servers.by('group', id).map((server) => server.id),
  ...(version >= 64 ? { policy, rules } : { policies: [policy], metadata: {} }),
  ...(version >= 13 && { project_id, user_id }),
});

export function serverGroupRoutes(store: Store): Routes {
  const { groups, quotas } = store;
  const find = ({ caller }: Call, id: string) => groups.get(id, (group) => owns(caller, group.project_id));
  return {
    // This list pages by offset, and gives no sign that there is more.
    'GET /v2.1/os-server-groups': (call) => {
      const rows =
        call.caller.admin && call.query.has('all_projects')
          ? groups.all()
          : groups.by('project', call.caller.projectId);
      const page = rows
        .slice(Number(call.query.get('offset')))
        .slice(0, pageLimit(call, store.profile.pageSize ?? 1000));
      return ok({ server_groups: page.map((group) => groupView(store, group, call.version)) });
    },
    'POST /v2.1/os-server-groups': (call) => {
      const { projectId, userId } = call.caller;
      const input = parseGroup(call);
      if (quotas.exceeded(projectId, 'server_groups', () => groups.count('project', projectId) + 1))
        fail(403, 'Quota exceeded, too many server groups.');
      if ('max_server_per_host' in input.rules && input.policy !== 'anti-affinity')
        fail(400, 'Only anti-affinity policy supports rules.');
      return ok({
        server_group: groupView(
          store,
          groups.save({ id: newId(), project_id: projectId, user_id: userId, ...input }),
          call.version,
        ),
      });
    },
    'GET /v2.1/os-server-groups/*': (call, id) =>
      ok({ server_group: groupView(store, find(call, id), call.version) }),
    'DELETE /v2.1/os-server-groups/*': (call, id) => {
      groups.delete(find(call, id));
      return noContent;
    },
  };
}
