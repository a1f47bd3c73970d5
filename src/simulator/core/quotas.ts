import { z } from 'zod';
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

  set(projectId: string, changes: Record<string, unknown>) {
    const limits = { ...this.#projects.get(projectId) };
    for (const [resource, limit] of Object.entries(changes))
      if (typeof limit === 'number') limits[resource] = limit;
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
