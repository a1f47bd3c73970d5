import { groupBy } from '../../../common/collections.ts';
import { SERVICES } from '../../../openstack/descriptors/index.ts';
import { readQuotas, SERVICES_WITH_QUOTAS, type Quota } from '../../../openstack/quotas.ts';
import type { Forecast } from '../../../resources/lifecycle/foresee.ts';
import { orElse } from '../access.ts';

export interface Demand extends Quota {
  project: string;
  needed: number;
  fits: boolean;
}

/** Each limit that the plan would draw on. What it frees is not counted, since that may come too late. */
export async function demandsOf(
  forecasts: readonly Forecast[],
  warn: (problem: string) => void,
): Promise<Demand[]> {
  const takers = forecasts.flatMap(({ takes }) => takes);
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
        const needed = amounts.reduce((sum, [name, n]) => sum + (name === quota.name ? n : 0), 0);
        return needed > 0 ? [{ ...quota, project, needed, fits: quota.used + needed <= quota.limit }] : [];
      });
    }),
  );
  return (await Promise.all(readings)).flat();
}
