import type { Api } from '../api.ts';
import { byId, hasAny, rest, type Collection, type Resource } from '../collection.ts';
import { isRecord } from '../../common/json.ts';
import { broadList } from './listing.ts';
import { NOVA, novaWith } from './nova.ts';

export interface ServerGroup extends Resource {
  name: string;
  policy?: string;
  /** What there was before 2.64. Its one item is copied to `policy`. */
  policies?: string[];
  rules?: { max_server_per_host?: number };
  members: string[];
  project_id?: string;
  user_id?: string;
}

const ONE_POLICY = '2.64';

const endpoint = { service: 'compute', path: ['os-server-groups'], microversion: NOVA } as const;
const base = rest<ServerGroup>({
  ...endpoint,
  noun: 'server group',
  one: 'server_group',
  many: 'server_groups',
});

const modern = (group: ServerGroup): ServerGroup => ({ policy: group.policies?.[0], ...group });
const listAll = async (api: Api) => (await base.list(api)).map(modern);

const listIfCheaper = broadList<ServerGroup>();

export const serverGroups: Collection<ServerGroup> = {
  ...base,
  find: listAll,
  gather: async (api, ids) => byId((await listIfCheaper(api, ids.length, () => listAll(api))) ?? []),
  projectOf: (group) => group.project_id,
  isUsed: (group) => group.members.length > 0,

  async get(api, id) {
    const found = await base.get(api, id);
    return found && modern(found);
  },

  async create(api, { name, policy, rules }) {
    const hasRules = isRecord(rules) && hasAny(rules);
    const group = (await api.hasMicroversion('compute', ONE_POLICY))
      ? { name, policy, ...(hasRules && { rules }) }
      : { name, policies: [policy] };
    const reply = await api.request<{ server_group: ServerGroup }>({
      ...endpoint,
      method: 'POST',
      microversion: hasRules ? novaWith(ONE_POLICY, 'maxServerPerHost') : NOVA,
      body: { server_group: group },
    });
    return modern(reply.server_group);
  },
};
