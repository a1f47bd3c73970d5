// What a project may have, and how much of that it has.
import { isRecord } from '../common/json.ts';
import type { Api, Service } from './api.ts';
import type { Amount, QuotaRequests } from './descriptors/descriptor.ts';
import { ALL_SERVICES, SERVICES } from './descriptors/index.ts';

/** Amounts by service, under the service's own names. */
export type Usage = Partial<Record<Service, Record<string, number>>>;

export interface Quota extends Amount {
  service: Service;
}

export const SERVICES_WITH_QUOTAS = ALL_SERVICES.filter((service) => SERVICES[service].quotas);

/** Only those that set a limit. Leaving one out may save a request. */
export async function readQuotas(
  api: Api,
  service: Service,
  project: string,
  { except = '' } = {},
): Promise<Quota[]> {
  const ask: QuotaRequests = {
    except,
    async fields(path, query) {
      const [set] = Object.values(
        await api.request<Record<string, unknown>>({ service, method: 'GET', path, query }),
      );
      return isRecord(set) ? set : {};
    },
    count: async (path, key, options) => (await api.list({ service, path, ...options }, key)).length,
  };
  const all = (await SERVICES[service].quotas?.(ask, project)) ?? [];
  return all
    .filter(({ name, limit }) => limit >= 0 && name !== except)
    .map((amount) => ({ service, ...amount }));
}
