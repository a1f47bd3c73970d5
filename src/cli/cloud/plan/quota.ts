import { groupBy } from '../../../common/collections.ts';
import type { Api, Scope } from '../../../openstack/api.ts';
import { SERVICES } from '../../../openstack/descriptors/index.ts';
import { readQuotas, SERVICES_WITH_QUOTAS, type Quota, type Usage } from '../../../openstack/quotas.ts';
import { orElse } from '../access.ts';

export interface Demand extends Quota {
  project: string;
  needed: number;
  fits: boolean;
}

export interface Taker {
  project: string;
  session: { api: Api; scope: Scope };
  usage: Usage;
}

/** Nova applies this limit to each server group, and not to their sum. */
const PER_GROUP = 'server_group_members';

/** Each limit that the plan would draw on. What it frees is not counted, since that may come too late. */
export async function demandsOf(
  takers: readonly Taker[],
  warn: (problem: string) => void,
): Promise<Demand[]> {
  const byProject = groupBy(takers, ({ project, session }) => `${session.scope.region} ${project}`);
  const readings = [...byProject.values()].flatMap((all) =>
    SERVICES_WITH_QUOTAS.map(async (service) => {
      const amounts = all
        .flatMap(({ usage }) => Object.entries(usage[service] ?? {}))
        .filter(([, n]) => n > 0);
      const [first] = all;
      if (!first || amounts.length === 0) return [];
      const { project, session } = first;
      const quotas = await orElse(readQuotas(session.api, service, project), (why) =>
        warn(`${SERVICES[service].name}'s quota was not checked: ${why}`),
      );
      return (quotas ?? []).flatMap((quota) => {
        const each = amounts.flatMap(([name, n]) => (name === quota.name ? n : []));
        const needed = each.reduce((sum, n) => (quota.name === PER_GROUP ? Math.max(sum, n) : sum + n), 0);
        return needed > 0 ? [{ ...quota, project, needed, fits: quota.used + needed <= quota.limit }] : [];
      });
    }),
  );
  return (await Promise.all(readings)).flat();
}
