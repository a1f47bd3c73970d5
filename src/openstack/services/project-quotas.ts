// A project's limits, service by service. They exist for as long as the project does, and carry no mark.
import type { Api, Request } from '../api.ts';
import type { Attributes, RelationCollection, Resource } from '../collection.ts';
import { amountsIn } from '../descriptors/amounts.ts';
import type { Amount } from '../descriptors/descriptor.ts';
import { CloudError, unlessMissing } from '../errors.ts';
import type { Source } from '../source.ts';
import { projects } from './keystone.ts';
import { l7Policies } from './l7-policies.ts';
import { listeners, loadBalancers, pools } from './load-balancers.ts';

export interface ProjectQuotas extends Resource {
  project_id: string;
  /** Set in a plan, for a project that is yet to be made. */
  isForeseen?: boolean;
}

async function ofProject(api: Api, project_id: string): Promise<ProjectQuotas | undefined> {
  return (await projects.get(api, project_id)) && { id: `${project_id}/quotas`, project_id };
}

const unchangeable = () => Promise.reject(new CloudError('conflict', 'Keystone has no such project'));

export const projectQuotas: RelationCollection<ProjectQuotas> = {
  noun: 'quota',
  idFromEnds: ({ project_id }) => `${String(project_id)}/quotas`,
  get: (api, key) => ofProject(api, key.replace(/\/quotas$/, '')),
  find: async (api, { project_id: id }) =>
    [(typeof id === 'string' && (await ofProject(api, id))) || []].flat(),
  create: unchangeable,
  update: unchangeable,
  remove: async () => 'gone',
};

/** One service's limits, mirrored by project. */
export interface Limits extends Source<Amount[]> {
  defaults(api: Api, project: string): Promise<Attributes>;
  set(api: Api, project: string, limits: Attributes): Promise<unknown>;
  reset(api: Api, project: string): Promise<unknown>;
}

type Read = (below?: string[], query?: Request['query']) => Promise<Attributes>;

function limitsOf(
  names: { service: Request['service']; path: string; key: string; defaults: string },
  amounts: (read: Read, api: Api, project: string) => Promise<Amount[]>,
): Limits {
  const { service, path, key } = names;
  const reader =
    (api: Api, project: string): Read =>
    async (below = [], query) =>
      (
        await api.request<Record<string, Attributes>>({
          service,
          method: 'GET',
          path: [path, project, ...below],
          query,
        })
      )[key] ?? {};
  return {
    get: (api, project) => amounts(reader(api, project), api, project),
    defaults: (api, project) => reader(api, project)([names.defaults]),
    set: (api, project, limits) =>
      api.request({ service, method: 'PUT', path: [path, project], body: { [key]: limits } }),
    // Neutron and Octavia answer 404 for a project that has only the defaults.
    reset: (api, project) => unlessMissing(api.request({ service, method: 'DELETE', path: [path, project] })),
  };
}

const quotaSets = { path: 'os-quota-sets', key: 'quota_set', defaults: 'defaults' };
const quotas = { path: 'quotas', key: 'quota', defaults: 'default' };

export const computeLimits = limitsOf({ service: 'compute', ...quotaSets }, async (read) =>
  amountsIn(await read(['detail'])),
);
export const networkLimits = limitsOf({ service: 'network', ...quotas }, async (read) =>
  amountsIn(await read(['details'])),
);
export const volumeLimits = limitsOf({ service: 'volume', ...quotaSets }, async (read) =>
  amountsIn(await read([], { usage: 'true' })),
);

// Octavia tells its limits and not their usage.
export const loadBalancerLimits = limitsOf(
  { service: 'loadbalancer', ...quotas },
  async (read, api, project_id) => {
    const [limits, balancers, allListeners, allPools, policies] = await Promise.all([
      read(),
      loadBalancers.list(api, { project_id }),
      listeners.list(api, { project_id }),
      pools.list(api, { project_id }),
      l7Policies.list(api, { project_id }),
    ]);
    const usage = {
      load_balancer: balancers,
      listener: allListeners,
      pool: allPools,
      member: allPools.flatMap(({ members }) => members),
      health_monitor: allPools.filter(({ healthmonitor_id }) => healthmonitor_id),
      l7policy: policies,
      l7rule: policies.flatMap(({ rules }) => rules),
    };
    return Object.entries(usage).map(([name, all]) => ({
      name,
      used: all.length,
      limit: Number(limits[name] ?? -1),
    }));
  },
);
