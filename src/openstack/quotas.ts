// What a project may have, and how much of that it has.
import { isRecord } from '../common/json.ts';
import type { Api, Query, Service } from './api.ts';
import { keyPairs } from './services/keypairs.ts';
import { listeners, loadBalancers, pools } from './services/load-balancers.ts';

/** Amounts by service, under the service's own names. */
export type Usage = Partial<Record<Service, Record<string, number>>>;

export interface Quota {
  service: Service;
  name: string;
  used: number;
  limit: number;
}

type Reading = (api: Api, project: string) => Promise<Omit<Quota, 'service'>[]>;

async function fields(api: Api, service: Service, path: string[], query?: Query) {
  const [set] = Object.values(
    await api.request<Record<string, unknown>>({ service, method: 'GET', path, query }),
  );
  return isRecord(set) ? set : {};
}

function detailed(set: Record<string, unknown>) {
  return Object.entries(set).flatMap(([name, entry]) => {
    if (!isRecord(entry)) return [];
    const used = Number(entry.used ?? entry.in_use) + Number(entry.reserved ?? 0);
    return [{ name, used, limit: Number(entry.limit) }];
  });
}

const READINGS: Partial<Record<Service, Reading>> = {
  network: async (api, project) => detailed(await fields(api, 'network', ['quotas', project, 'details'])),
  volume: async (api, project) =>
    detailed(await fields(api, 'volume', ['os-quota-sets', project], { usage: true })),
  async compute(api, project) {
    const quotas = detailed(await fields(api, 'compute', ['os-quota-sets', project, 'detail']));
    // Key pairs are counted for each user, so Nova gives their usage as 0.
    const used = (await keyPairs.find(api, {})).length;
    return quotas.map((quota) => (quota.name === 'key_pairs' ? { ...quota, used } : quota));
  },
  // Octavia tells its limits and not its usage.
  async loadbalancer(api, project_id) {
    const limits = await fields(api, 'loadbalancer', ['quotas', project_id]);
    const counted = Object.entries({ load_balancer: loadBalancers, listener: listeners, pool: pools });
    return Promise.all(
      counted.map(async ([name, collection]) => {
        const limit = Number(limits[name] ?? -1);
        return { name, limit, used: limit < 0 ? 0 : (await collection.list(api, { project_id })).length };
      }),
    );
  },
};

export const SERVICES_WITH_QUOTAS = Object.keys(READINGS) as Service[];

/** Only those that set a limit. */
export async function readQuotas(api: Api, service: Service, project: string): Promise<Quota[]> {
  const all = (await READINGS[service]?.(api, project)) ?? [];
  return all.filter(({ limit }) => limit >= 0).map((quota) => ({ service, ...quota }));
}
