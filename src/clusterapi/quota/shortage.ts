// Whether a project's quota holds what is about to be built. It only warns: the cloud has the last word.
import type { Cause } from '../../causes/index.ts';
import { conditionOf } from '../../engine/conditions.ts';
import type { Context } from '../../engine/controller.ts';
import { waiting } from '../../engine/outcome.ts';
import type { Cloud } from '../../openstack/clouds.ts';
import { SERVICES } from '../../openstack/descriptors/index.ts';
import { SERVICES_WITH_QUOTAS, type Quota, type Usage } from '../../openstack/quotas.ts';
import { notYet, type ParentObject, type Verdict } from '../family/index.ts';
import { quotasOf } from './readings.ts';

export const QUOTA_SUFFICIENT = 'QuotaSufficient';

/** How old a reading may be for a first look, and for one at a warning that stands. */
const SHARED_MS = 5000;
const REPEATED_MS = 60_000;

export interface Check {
  /** Whether something that takes quota is about to be asked for. */
  isStarting: boolean;
  /** Whether the cloud has refused a part for lack of quota. */
  isRefused: boolean;
  openCloud(): Promise<Cloud>;
  /** What remains to be made. `isShort` says that a create whose result is open should count as not made. */
  needs(cloud: Cloud, isShort: boolean): Promise<Usage>;
}

/** The condition, if quota will not suffice. While a build goes well, nothing is read. */
export async function quotaVerdict(ctx: Context<ParentObject, never, never>, check: Check) {
  const before = conditionOf(ctx.self, QUOTA_SUFFICIENT);
  const wasShort = before !== undefined;
  if (!check.isStarting && !check.isRefused && !wasShort) return undefined;
  const cloud = await check.openCloud();

  async function shortages(maxAgeMs: number): Promise<Verdict | undefined> {
    const wanted = await check.needs(cloud, wasShort);
    const readings = SERVICES_WITH_QUOTAS.filter((service) => wanted[service]).map((service) =>
      quotasOf(cloud, service, ctx.reader, maxAgeMs),
    );
    const quotas = (await Promise.all(readings)).flat();
    // Counted again, so that what was made during the reading is not both used and needed.
    const needed = await check.needs(cloud, wasShort);
    const causes = quotas.flatMap((quota) => shortageOf(quota, needed[quota.service]?.[quota.name] ?? 0));
    return causes.length > 0 ? notYet('InsufficientQuota', waiting(causes)) : undefined;
  }

  if (!before) return shortages(check.isRefused ? 0 : SHARED_MS);
  // An older reading lacks what has been made since. It can repeat a warning, but not change or end one.
  const again = await shortages(REPEATED_MS);
  return again?.message === before.message ? again : shortages(0);
}

function shortageOf({ service, name, used, limit }: Quota, needed: number): Cause[] {
  const free = Math.max(limit - used, 0);
  const numbers = { needed: String(needed), free: String(free), limit: String(limit) };
  return needed > free
    ? [{ code: 'InsufficientQuota', service: SERVICES[service].name, resource: name, ...numbers }]
    : [];
}
