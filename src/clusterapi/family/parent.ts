// What every parent does alike.
import { withConditions, type Condition, type Statement } from '../../engine/conditions.ts';
import type { Context } from '../../engine/controller.ts';
import type { Kind, KubeObject } from '../../kube/objects.ts';
import { warningsAbout } from '../admission/index.ts';
import { INFRASTRUCTURE_GROUP, openStackServers, type IdentityRef } from '../api/kinds.ts';
import type { ProviderOptions } from '../options.ts';
import { applyChild, childrenOf, type Child, type Family } from './children.ts';
import { credentialsRefOf } from './identity.ts';

export function resyncPeriodOf({ syncPeriodMs }: ProviderOptions): string {
  return `${syncPeriodMs}ms`;
}

/** Tools select a cluster's and a machine's Events by this version. */
export function asV1beta1<T extends KubeObject>(object: T): T {
  return { ...object, apiVersion: `${INFRASTRUCTURE_GROUP}/v1beta1` };
}

/** All at once. One that is refused does not keep the others from being written. */
export async function applyAll(ctx: Context, family: Family, children: readonly Child[]): Promise<void> {
  const writes = children.map((child) => applyChild(ctx, family, child));
  await Promise.allSettled(writes);
  await Promise.all(writes);
}

/** Runs stages in order, and returns the waits of the first that is unfinished. */
export async function inStages(stages: readonly (() => Promise<string[]>)[]): Promise<string[]> {
  for (const stage of stages) {
    const waits = await stage();
    if (waits.length > 0) return waits;
  }
  return [];
}

export function report<Status extends { conditions?: Condition[] }>(
  ctx: Context<KubeObject & { status?: Status }>,
  status: Status,
  statements: readonly Statement[],
): Promise<void> {
  // The conditions of Cluster API's own v1beta1 have no room for a generation.
  const generation = ctx.self.apiVersion.endsWith('/v1beta1') ? undefined : ctx.self.metadata.generation;
  const at = { generation, now: ctx.clock.now() };
  return ctx.writeStatus({ ...status, conditions: withConditions(status.conditions, statements, at) });
}

/** Credentials that have lapsed are the usual reason for a deletion that is stuck, and naming others must end it. */
export async function passOnIdentity(
  ctx: Context,
  kinds: readonly Kind[],
  identityRef: IdentityRef | undefined,
): Promise<void> {
  if (!identityRef) return;
  const each = kinds.map(async (kind: Kind<KubeObject & { spec?: object }>) => {
    const fields =
      kind === openStackServers ? { identityRef } : { cloudCredentialsRef: credentialsRefOf(identityRef) };
    for (const child of await childrenOf(ctx, kind))
      await ctx.edit(kind, child, (now) => ({ ...now, spec: { ...now.spec, ...fields } }));
  });
  await Promise.all(each);
}

/** Admission lets an object keep a fault that it was stored with, so its owner is told in another way. */
export function warnOfFaults(ctx: Context, about: KubeObject = ctx.self): void {
  const message = warningsAbout(ctx.self).join('; ');
  if (message) ctx.event({ type: 'Warning', reason: 'InvalidSpec', message }, about);
}
