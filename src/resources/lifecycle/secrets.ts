// What the cloud never shows again, such as a password. Only the version of the Secret that was sent is recorded.
import { sameJson } from '../../common/json.ts';
import { hasAny, type Resource } from '../../openstack/collection.ts';
import { referencesIn } from '../refs.ts';
import type { Resolution } from './resolve.ts';
import type { Session } from './session.ts';

/** What was sent, for as long as the mirror holds the resource. It tells a new label from a new password. */
const sentValues = new WeakMap<Resource, (string | undefined)[]>();

/** The form that the record takes. Undefined for a kind that has nothing write-only. */
export function secretVersions({ run }: Session, { secrets }: Resolution) {
  if (!run.kind.definition.changes.writeOnly) return undefined;
  return Object.fromEntries(secrets.map(({ name, version }) => [name, version]));
}

function valuesOf({ secrets }: Resolution) {
  return secrets.map(({ value }) => value?.toString('base64'));
}

/** A resource that was taken over is assumed to have its secrets, since sending one can sign its users out. */
export async function assumeSecretsSent(session: Session): Promise<void> {
  const { ctx, kind, record, spec } = session.run;
  const { writeOnly } = kind.definition.changes;
  if (!writeOnly || record?.secrets) return;
  const inherited = session.object.status?.resource?.[writeOnly.inheritedFrom];
  const named = referencesIn(kind.refs.resource, spec.resource).filter(({ target }) => target === 'Secret');
  const secrets: Record<string, string> = {};
  for (const name of typeof inherited === 'string' ? [inherited] : named.map((use) => use.name)) {
    secrets[name] = (await ctx.secret(name))?.metadata.resourceVersion ?? '';
  }
  await session.save({ secrets });
}

export function areSent(session: Session, resolution: Resolution): boolean {
  return sameJson(secretVersions(session, resolution), session.run.record?.secrets);
}

export function rememberSecrets(session: Session, resolution: Resolution, resource: Resource): void {
  if (session.run.record?.secrets && areSent(session, resolution))
    sentValues.set(resource, valuesOf(resolution));
}

/** Sends the write-only attributes if a Secret has changed. Returns whether it did. */
export async function sendSecrets(session: Session, resolution: Resolution, resource: Resource) {
  const { api, collection, run } = session;
  if (areSent(session, resolution)) return false;
  const attributes = run.kind.definition.changes.writeOnly?.attributes(resolution.spec) ?? {};
  const due = hasAny(attributes) && !sameJson(sentValues.get(resource), valuesOf(resolution));
  if (due) await collection.update(api, resource, attributes);
  await session.save({ secrets: secretVersions(session, resolution) });
  if (due)
    run.event(
      'Updated',
      `Updated ${Object.keys(attributes).join(', ')} of ${collection.noun} ${resource.id}`,
    );
  return due;
}
