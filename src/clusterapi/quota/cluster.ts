// The quota of a cluster's own parts, its bastion among them.
import { isList } from '../../common/json.ts';
import type { Usage } from '../../openstack/quotas.ts';
import { openStackServers, type OpenStackCluster } from '../api/kinds.ts';
import { valueAt } from '../api/paths.ts';
import * as kinds from '../child-kinds.ts';
import { hasCause, isObjectOf, isResource, type Child, type Run, type Verdict } from '../family/index.ts';
import { quotaVerdict } from './shortage.ts';
import { isCounted, remainingUsage, sumOf, type serverParts } from './usage.ts';

const TAKES: Record<string, Usage> = {
  [kinds.network.kind]: { network: { network: 1 } },
  [kinds.subnet.kind]: { network: { subnet: 1 } },
  [kinds.router.kind]: { network: { router: 1 } },
  [kinds.routerInterface.kind]: { network: { port: 1 } },
  [kinds.securityGroup.kind]: { network: { security_group: 1 } },
  [kinds.floatingIp.kind]: { network: { floatingip: 1 } },
  [kinds.loadBalancer.kind]: { loadbalancer: { load_balancer: 1 }, network: { port: 1 } },
  [kinds.listener.kind]: { loadbalancer: { listener: 1 } },
  [kinds.pool.kind]: { loadbalancer: { pool: 1 } },
};

const lengthAt = (value: unknown, path: string) => [valueAt(value, path)].find(isList)?.length ?? 0;

/** `planned` has those children too that must wait for others. What is adopted is used already. */
export function clusterQuota(
  run: Run<OpenStackCluster, (typeof serverParts)[number]>,
  planned: readonly Child[],
): Promise<Verdict | undefined> {
  const { ctx, spec, children, inherited } = run;
  const takers = planned.filter(
    ({ kind, name, adopt }) =>
      (kind.kind in TAKES || kind === openStackServers) &&
      !adopt &&
      !inherited.some((child) => child.kind === kind && child.name === name && child.adopt),
  );
  return quotaVerdict(ctx, {
    isStarting: takers.some((child) => !child.problem && !children.some((each) => isObjectOf(child, each))),
    isRefused: children.some((child) => hasCause(child, 'QuotaExceeded')),
    openCloud: () => run.openCloud(),
    async needs(cloud, isShort) {
      const each = takers.map(async (child): Promise<Usage[]> => {
        if (child.kind === openStackServers)
          return spec.bastion?.spec
            ? [await remainingUsage(ctx, cloud, child.name, spec.bastion.spec, isShort)]
            : [];
        const object = children.find((one) => isObjectOf(child, one));
        const own = TAKES[child.kind.kind] ?? {};
        const rules = lengthAt(child.spec, 'resource.rules');
        if (!object || !isResource(object) || !isCounted(object, isShort))
          return [own, { network: { security_group_rule: rules } }];
        // A group gets its rules after it has been made.
        const lacks = hasCause(object, 'QuotaExceeded')
          ? rules - lengthAt(object.status, 'resource.rules')
          : 0;
        return [{ network: { security_group_rule: lacks } }];
      });
      return sumOf((await Promise.all(each)).flat());
    },
  });
}
