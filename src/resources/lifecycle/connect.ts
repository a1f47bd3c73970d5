import { awaitsObject, invalidSpec } from '../../causes/index.ts';
import { causesOf, Interruption, refuse, waitFor } from '../../engine/outcome.ts';
import { isDeleting, secrets, type Secret } from '../../kube/objects.ts';
import { tenantOf } from '../../openstack/collection.ts';
import { credentialsIn } from '../credentials.ts';
import type { CredentialsRef } from '../envelope.ts';
import { annotationOf } from '../ownership.ts';
import { parseLookup, referencesIn } from '../refs.ts';
import { confirmedManagers, labelFor, standingOf } from './claims.ts';
import { guard } from './resolve.ts';
import type { Run } from './run.ts';
import { Session } from './session.ts';

/** Opens the object's cloud, provided that it is the one in which the record was made. */
export async function connect(run: Run): Promise<Session> {
  const cloud = run.options.clouds.open(await credentialsOf(run), run.ctx.reader);
  const scope = await cloud.api.scope();
  const { collection } = run.kind.definition;
  const tenant = tenantOf(collection, scope);
  const { id, attempt, project = tenant, region = scope.region } = run.record ?? {};
  if ((id ?? attempt) && (project !== tenant || region !== scope.region)) {
    // A 404 here would mean nothing, so nothing is created, failed or forgotten.
    refuse({
      code: collection.isPerUser ? 'OtherUser' : 'OtherProject',
      recorded: project,
      recordedRegion: region,
      current: tenant,
      currentRegion: scope.region,
    });
  }
  const session = new Session(run, cloud, scope);
  if (id !== undefined) await checkClaim(session, id);
  tellOfOverruledRecord(session);
  return session;
}

/** A record that the operator has yet to confirm yields to an object that is known to have the resource. */
async function checkClaim(session: Session, id: string): Promise<void> {
  const { run, collection } = session;
  // Several objects may import one resource, or share a relation.
  if (!run.managed || run.kind.definition.relation || standingOf(run.ctx.self) === 'confirmed') return;
  const [owner] = await confirmedManagers(session, id);
  if (!owner) return;
  const message = `The record named ${collection.noun} ${id}, which is managed by ${labelFor(run, owner)}. It was dropped.`;
  session.event({ type: 'Warning', reason: 'CopiedRecord', message });
  await run.startAfresh();
}

/** Whoever applies a saved manifest over a living object may mean to bring its former resource back. */
function tellOfOverruledRecord(session: Session): void {
  const { run, collection } = session;
  const [claimed, kept] = [annotationOf(run.ctx.self), run.record];
  if (!claimed?.id || !kept?.id || claimed.id === kept.id || claimed.object !== kept.object) return;
  const message =
    `The applied record named ${collection.noun} ${claimed.id}, but the object keeps ${kept.id}. ` +
    'To exchange them, delete the object, and then apply the manifest.';
  session.event({ type: 'Warning', reason: 'OutdatedRecord', message });
}

/** Nothing is made with a Secret that could go at any moment, since nothing could then delete it. */
export async function requireLastingCredentials(run: Run): Promise<void> {
  const name = run.spec.cloudCredentialsRef?.secretName;
  if (name === undefined) return;
  const secret = await run.ctx.secret(name);
  if (secret && (await guard(run, secrets, secret, true))) return;
  if (!secret) waitFor(awaitsObject('Secret', name, 'created'));
  waitFor({ code: 'SecretBeingDeleted', secretName: name });
}

/** Credentials that an object waits for while it is being deleted may never come. */
async function credentialsOf(run: Run) {
  try {
    const ref = run.spec.cloudCredentialsRef ?? (await borrowedCredentials(run));
    return credentialsIn(await secretOf(run, ref), ref);
  } catch (error) {
    if (error instanceof Interruption && error.outcome.state === 'waiting' && isDeleting(run.ctx.self))
      waitFor(...causesOf(error.outcome), { code: 'WayOut', finalizer: run.kind.finalizer });
    throw error;
  }
}

export async function secretOf(
  run: Run,
  { secretName = '', clusterIdentityName }: CredentialsRef,
): Promise<Secret> {
  const { ctx, options } = run;
  if (clusterIdentityName !== undefined) {
    if (!options.composition) refuse(invalidSpec('clusterIdentityName needs the Cluster API controllers'));
    return options.composition.identitySecret(ctx, clusterIdentityName);
  }
  const secret = await ctx.secret(secretName);
  if (!secret) {
    const copy = await options.composition?.copyOfSecret(ctx, secretName);
    return copy ?? waitFor(awaitsObject('Secret', secretName, 'created'));
  }
  if (run.spec.cloudCredentialsRef) await guard(run, secrets, secret, true);
  return secret;
}

async function borrowedCredentials(run: Run): Promise<CredentialsRef> {
  const field = run.kind.definition.flat?.credentialsFrom ?? '';
  const [lender] = referencesIn(run.kind.refs.resource, { [field]: run.spec.resource?.[field] });
  if (!lender || parseLookup(lender.name)) {
    refuse(invalidSpec(`cloudCredentialsRef is required where ${field} does not name an object`));
  }
  const object = await run.ctx.get(run.kindNamed(lender.target), lender.name);
  // Admission sees only an identity that the object itself names.
  if (object?.spec.cloudCredentialsRef?.clusterIdentityName !== undefined) {
    refuse(
      invalidSpec(
        `cloudCredentialsRef is required where ${field} names an object that uses a cluster identity`,
      ),
    );
  }
  return object?.spec.cloudCredentialsRef ?? waitFor(awaitsObject(lender.target, lender.name, 'created'));
}
