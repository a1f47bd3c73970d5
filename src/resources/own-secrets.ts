// The Secrets that an object writes. One that its owner does not control is somebody else's, and is left alone.
import { awaitsObject } from '../causes/index.ts';
import { sameJson } from '../common/json.ts';
import type { Context } from '../engine/controller.ts';
import { refuse, waitFor } from '../engine/outcome.ts';
import { hasStatus } from '../kube/client.ts';
import {
  controlledBy,
  controllerOf,
  secrets,
  secretText,
  type KubeObject,
  type Secret,
} from '../kube/objects.ts';
import { CLUSTER_NAME, WATCH_FILTER } from './labels.ts';

/** By kind and name, because a restored backup keeps those and not the UID. */
function isControlledBy(owner: KubeObject, secret: Secret | undefined): secret is Secret {
  const controller = secret && controllerOf(secret);
  return controller?.kind === owner.kind && controller.name === owner.metadata.name;
}

export async function isTaken(ctx: Context, name: string): Promise<boolean> {
  return (await ctx.get(secrets, name)) !== undefined;
}

export async function ownSecret(ctx: Context, owner: KubeObject, name: string): Promise<Secret | undefined> {
  return isControlledBy(owner, await ctx.get(secrets, name)) ? ctx.secret(name) : undefined;
}

export async function refuseForeignSecret(ctx: Context, owner: KubeObject, name: string): Promise<void> {
  const existing = await ctx.get(secrets, name);
  if (existing && !isControlledBy(owner, existing)) refuse({ code: 'SecretInTheWay', secretName: name });
}

export const textIn = (secret: Secret | undefined, key: string) => secret && secretText(secret, key);

export function encoded(files: Record<string, string>): Record<string, string> {
  return Object.fromEntries(
    Object.entries(files).map(([key, text]) => [key, Buffer.from(text).toString('base64')]),
  );
}

/** Creates the Secret, or brings its data up to date. */
export async function writeSecret(
  ctx: Context,
  owner: KubeObject,
  name: string,
  files: Record<string, string>,
  type = 'Opaque',
): Promise<void> {
  await refuseForeignSecret(ctx, owner, name);
  const data = encoded(files);
  const existing = await ctx.secret(name);
  if (existing) {
    if (sameJson(existing.data, data)) return;
    if (await ctx.edit(secrets, existing, (current) => ({ ...current, data }))) return;
    waitFor(awaitsObject(secrets.kind, name, 'created'));
  }
  const { namespace, labels = {} } = owner.metadata;
  const metadata = {
    name,
    namespace,
    labels: Object.fromEntries(
      Object.entries(labels).filter(([key]) => [CLUSTER_NAME, WATCH_FILTER].includes(key)),
    ),
    ownerReferences: [{ ...controlledBy(owner), blockOwnerDeletion: undefined }],
  };
  await ctx
    .create(secrets, { apiVersion: 'v1', kind: secrets.kind, metadata, type, data })
    .catch((error: unknown) => {
      // It has been made, and the watch has yet to bring it.
      if (hasStatus(error, 409)) waitFor(awaitsObject(secrets.kind, name, 'created'));
      throw error;
    });
}

export async function deleteSecret(ctx: Context, owner: KubeObject, name: string): Promise<void> {
  const existing = await ctx.get(secrets, name);
  if (isControlledBy(owner, existing)) await ctx.delete(secrets, existing);
}
