import { z } from 'zod';
import { fail } from './http.ts';
import { integer } from './input.ts';

export const unlimited = -1;

/** One service's limits: its defaults, and what an administrator has set for each project. */
export class Quotas {
  readonly #defaults: Record<string, number>;
  readonly #projects = new Map<string, Record<string, number>>();
  /** The body of a request that sets limits. */
  readonly schema;

  constructor(defaults: Record<string, number>) {
    this.#defaults = defaults;
    this.schema = z.partialRecord(
      z.enum([...Object.keys(defaults), 'force']),
      z.union([integer(-1), z.boolean()]),
    );
  }

  of(projectId: string) {
    return { ...this.#defaults, ...this.#projects.get(projectId) };
  }

  limit(projectId: string, resource: string) {
    return this.#projects.get(projectId)?.[resource] ?? this.#defaults[resource] ?? unlimited;
  }

  /** `total` is asked for only if there is a limit, since it may be costly. */
  exceeded(projectId: string, resource: string, total: () => number) {
    const limit = this.limit(projectId, resource);
    return limit !== unlimited && total() > limit;
  }

  /** Refuses a limit below what is `used`, unless it is forced. */
  set(projectId: string, changes: Record<string, unknown>, used: Record<string, number> = {}) {
    const limits = { ...this.#projects.get(projectId) };
    for (const [resource, limit] of Object.entries(changes)) {
      if (typeof limit !== 'number') continue;
      if (!changes.force && limit !== unlimited && limit < (used[resource] ?? 0)) {
        fail(
          400,
          `Quota limit ${limit} for ${resource} must be greater than or equal to already used and reserved ${used[resource]}.`,
        );
      }
      limits[resource] = limit;
    }
    this.#projects.set(projectId, limits);
  }

  reset(projectId: string) {
    this.#projects.delete(projectId);
  }

  /** Each limit beside its usage, which the services file under different names. */
  details(projectId: string, usage: Record<string, number>, usedKey: string) {
    return Object.fromEntries(
      Object.entries(this.of(projectId)).map(([resource, limit]) => [
        resource,
        { limit, [usedKey]: usage[resource] ?? 0, reserved: 0 },
      ]),
    );
  }
}

export const noLimits = (...resources: string[]) =>
  Object.fromEntries(resources.map((name) => [name, unlimited]));
