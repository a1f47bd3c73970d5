// CAPO puts no finalizer on a credentials Secret, so its users rotate one by deleting and creating it. But a deleted
// Secret may as well be the first of a whole manifest to go, and the children then need it to delete their resources.
// So a Secret that only children use is let go at once, and a copy stands in until it is back or they have gone.
import { awaitsPart, invalidSpec, type Cause } from '../../causes/index.ts';
import { digest } from '../../common/json.ts';
import { defineController, type Context, type Controller, type Reads } from '../../engine/controller.ts';
import { done, refuse } from '../../engine/outcome.ts';
import { hasStatus } from '../../kube/client.ts';
import {
  hasFinalizer,
  isDeleting,
  secrets,
  withoutFinalizers,
  type KubeObject,
  type Secret,
} from '../../kube/objects.ts';
import { pemData, pemFilesIn } from '../../resources/credentials.ts';
import { guardsOf, usersOf } from '../../resources/guards.ts';
import { resourceKinds } from '../../resources/index.ts';
import { isBeingMoved } from '../../resources/labels.ts';
import type { IdentityRef } from '../api/kinds.ts';
import { isChild } from './labels.ts';

/** On a copy: the name of the Secret that it stands in for. */
const COPY_OF = 'moorage.dev/copy-of';
const COPY_FINALIZER = 'moorage.dev/credentials';

const copyName = (name: string) => `${name.slice(0, 200).replace(/\W+$/, '')}-deleted-${digest(name, 5)}`;
const originalOf = ({ metadata }: KubeObject) => metadata.annotations?.[COPY_OF];

export const isSecretCopy = (secret: KubeObject): boolean => originalOf(secret) !== undefined;

/** What a deleted Secret held, while children still name it. */
export async function copyOfSecret(ctx: Reads, name: string): Promise<Secret | undefined> {
  const copy = await ctx.secret(copyName(name));
  return copy && originalOf(copy) === name ? copy : undefined;
}

function guardsOn({ metadata }: KubeObject) {
  return [...guardsOf(resourceKinds)].filter(([finalizer]) => metadata.finalizers?.includes(finalizer));
}

export function secretCopyController(): Controller {
  return defineController({
    name: 'secret-copies',
    kind: secrets,
    reads: resourceKinds,
    writes: [{ kind: secrets, verbs: ['create', 'patch', 'delete'] }],
    writesStatus: false,
    selects: (secret) =>
      hasFinalizer(secret, COPY_FINALIZER) ||
      (isDeleting(secret) && !isBeingMoved(secret) && guardsOn(secret).length > 0),

    async reconcile(ctx) {
      if (!hasFinalizer(ctx.self, COPY_FINALIZER)) await replaceWithCopy(ctx);
      else if (!(await isNeeded(ctx, ctx.self))) {
        await ctx.delete(secrets, ctx.self);
        await ctx.edit(secrets, ctx.self, (copy) => withoutFinalizers(copy, COPY_FINALIZER));
      }
      return done;
    },
  });
}

async function replaceWithCopy(ctx: Context<Secret>): Promise<void> {
  const guards = guardsOn(ctx.self);
  const users = await Promise.all(guards.map(([finalizer, kind]) => usersOf(ctx, ctx.self, finalizer, kind)));
  if (users.flat().length === 0 || !users.flat().every(isChild)) return;
  const original = await ctx.secret(ctx.self.metadata.name);
  if (!original || !(await saveCopy(ctx, original))) return;
  await ctx.editSelf((secret) => withoutFinalizers(secret, ...guards.map(([finalizer]) => finalizer)));
}

/** False in a namespace that is being deleted, where the Secret itself must stay to the end. */
async function saveCopy(ctx: Context<Secret>, original: Secret): Promise<boolean> {
  const { name, namespace } = original.metadata;
  const data = {
    'clouds.yaml': original.data?.['clouds.yaml'] ?? '',
    cacert: '',
    ...pemData(pemFilesIn(original)),
  };
  const earlier = await ctx.get(secrets, copyName(name));
  if (earlier) {
    if (originalOf(earlier) !== name)
      refuse(invalidSpec(`Secret/${copyName(name)} is in the way: rename it`));
    const updated = await ctx.edit(secrets, earlier, (copy) => ({ ...copy, data }));
    return updated !== undefined && hasFinalizer(updated, COPY_FINALIZER);
  }
  const annotations = { [COPY_OF]: name };
  const metadata = { name: copyName(name), namespace, annotations, finalizers: [COPY_FINALIZER] };
  try {
    const copy = await ctx.create(secrets, { apiVersion: 'v1', kind: secrets.kind, metadata, data });
    const message = `Stands in for Secret/${name} until that is created again, or nothing needs it`;
    ctx.event({ type: 'Normal', reason: 'CredentialsKept', message }, copy);
    return true;
  } catch (error) {
    if (hasStatus(error, 403) && error.message.includes('being terminated')) return false;
    throw error;
  }
}

/** Whether some child names the original, and has no guard on a living Secret of that name. */
async function isNeeded(ctx: Reads, copy: KubeObject): Promise<boolean> {
  const name = originalOf(copy) ?? '';
  const original = await ctx.get(secrets, name);
  const named = { ...copy, metadata: { name, namespace: copy.metadata.namespace } };
  for (const kind of resourceKinds) {
    if (original && !isDeleting(original) && hasFinalizer(original, kind.finalizer)) continue;
    if ((await usersOf(ctx, named, kind.finalizer, kind)).some(isChild)) return true;
  }
  return false;
}

/**
 * The waits for what departed children left of a Secret: their guards, or its copy. Tools delete the Secret right
 * after its cluster, and may stop the operator next. The controller must declare that it reads every resource kind.
 */
export async function secretReleaseWaits(ctx: Reads, identity: IdentityRef | undefined): Promise<Cause[]> {
  if (identity?.type !== 'Secret') return [];
  const { name } = identity;
  const [secret, copy] = [await ctx.get(secrets, name), await ctx.get(secrets, copyName(name))];
  let isLeft = copy !== undefined && hasFinalizer(copy, COPY_FINALIZER) && !(await isNeeded(ctx, copy));
  for (const [finalizer, kind] of secret ? guardsOn(secret) : []) {
    if (secret && (await usersOf(ctx, secret, finalizer, kind)).length === 0) isLeft = true;
  }
  return isLeft ? [awaitsPart(`Secret/${name} to be released`)] : [];
}
