import { awaitsObject, awaitsPart, invalidSpec } from '../../causes/index.ts';
import type { Context } from '../../engine/controller.ts';
import { refuse, waitFor } from '../../engine/outcome.ts';
import { isDeleting, namespaces, secrets, type Kind, type Secret } from '../../kube/objects.ts';
import type { Cloud, Clouds } from '../../openstack/clouds.ts';
import { credentialsIn } from '../../resources/credentials.ts';
import type { CredentialsRef, ManagedOptions } from '../../resources/envelope.ts';
import { cloudOutcomeOf } from '../../resources/failures.ts';
import { openStackClusterIdentities, type IdentityRef, type LabelSelector } from '../api/kinds.ts';
import { copyOfSecret } from './secret-copies.ts';
import { notYet, READY, type Verdict } from './verdicts.ts';

/** What a controller must declare that it reads, to use an `identityRef`. */
export const identityKinds: readonly Kind[] = [secrets, openStackClusterIdentities, namespaces];

/** An `identityRef` as a child spells it. */
export function credentialsRefOf({ type, name, cloudName, region }: IdentityRef): CredentialsRef {
  const source = type === 'ClusterIdentity' ? { clusterIdentityName: name } : { secretName: name };
  return { ...source, cloudName, region: region || undefined };
}

/** What surrounds every child's own fields. */
export function envelope(identity: IdentityRef, resyncPeriod?: string, managedOptions?: ManagedOptions) {
  return { cloudCredentialsRef: credentialsRefOf(identity), resyncPeriod, managedOptions };
}

/** Opens the cloud for a parent's own reads. `note` hears whether it could sign in, as CAPO's condition has it. */
export async function authenticate(
  ctx: Context,
  clouds: Clouds,
  identity: IdentityRef,
  note: (verdict: Verdict) => void,
): Promise<Cloud> {
  try {
    const secret = await (identity.type === 'ClusterIdentity' ? identitySecret : ownSecret)(
      ctx,
      identity.name,
    );
    const cloud = clouds.open(credentialsIn(secret, credentialsRefOf(identity)), ctx.reader);
    await cloud.api.scope();
    note(READY);
    return cloud;
  } catch (error) {
    note(notYet('OpenStackAuthenticationFailed', cloudOutcomeOf(error)));
    throw error;
  }
}

/** A parent that lives on says that its Secret has gone. One that is being deleted makes do with the copy. */
async function ownSecret(ctx: Context, name: string): Promise<Secret> {
  const secret =
    (await ctx.secret(name)) ?? (isDeleting(ctx.self) ? await copyOfSecret(ctx, name) : undefined);
  return secret ?? waitFor(awaitsObject('Secret', name, 'created'));
}

/** The identity's Secret, if the object's namespace may use it. The Secret is never copied. */
export async function identitySecret(ctx: Context, name: string): Promise<Secret> {
  const { kind } = openStackClusterIdentities;
  const { spec } =
    (await ctx.get(openStackClusterIdentities, name)) ?? waitFor(awaitsObject(kind, name, 'created'));
  if (!spec) refuse(invalidSpec(`${kind}/${name} has no spec`));
  const { namespace = '' } = ctx.self.metadata;
  if (spec.namespaceSelector) {
    const labels = (await ctx.get(namespaces, namespace))?.metadata.labels;
    if (!labels || !selects(spec.namespaceSelector, labels)) {
      refuse({ code: 'IdentityForbidden', identity: name, namespace });
    }
  }
  const secret = await ctx.secret(spec.secretRef.name, spec.secretRef.namespace);
  return secret ?? waitFor(awaitsPart(`the Secret of ${kind}/${name} to be created`));
}

/** An operator that Kubernetes does not know selects nothing. */
export function selects(
  { matchLabels = {}, matchExpressions = [] }: LabelSelector,
  labels: Record<string, string>,
) {
  const valueOf = (key: string) => (Object.hasOwn(labels, key) ? labels[key] : undefined);
  return (
    Object.entries(matchLabels).every(([key, value]) => valueOf(key) === value) &&
    matchExpressions.every(({ key, operator, values = [] }) => {
      const value = valueOf(key);
      const among = value !== undefined && values.includes(value);
      const results = {
        In: among,
        NotIn: !among,
        Exists: value !== undefined,
        DoesNotExist: value === undefined,
      };
      return Object.entries(results).some(([known, holds]) => known === operator && holds);
    })
  );
}
