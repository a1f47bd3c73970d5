// The credentials that a cluster has had made. Each is a child, and a Secret of the same name that holds its secret.
// All that is known of one is in its spec and annotations, so a move loses nothing.
import { randomBytes } from 'node:crypto';
import { timestamp } from '../../common/clock.ts';
import { unlessEmpty } from '../../common/collections.ts';
import { digest } from '../../common/json.ts';
import type { Kind, ObjectOf } from '../../kube/objects.ts';
import { applicationCredential } from '../../resources/identity/application-credential.ts';
import type { IdentityRef } from '../api/kinds.ts';
import type { ClusterRun, ClusterState } from '../cluster/state.ts';
import {
  byId,
  childName,
  envelope,
  idOf,
  isLost,
  isReleased,
  mayExist,
  ofKind,
  type Child,
} from '../family/index.ts';
import { isTaken, ownSecret, textIn, writeSecret } from '../../resources/own-secrets.ts';

/** Counts a cluster's credentials from 1. */
const SERIAL = 'moorage.dev/serial';
const ISSUED_AT = 'moorage.dev/issued-at';
/** Users set this to `true`, to have a credential revoked whoever still uses it. */
const REVOKE = 'moorage.dev/revoke';

type CredentialObject = ObjectOf<typeof applicationCredential>;

export interface Issued {
  child: CredentialObject;
  serial: number;
  issuedAt: number;
  /** Keystone's, once it has been made. */
  id?: string;
  secret?: string;
  /** Whether it has gone, or is to go at once. */
  isVoid: boolean;
}

/** The newest first. One that has yet to be made gets its secret here. */
export async function issuedTo(run: ClusterRun): Promise<Issued[]> {
  const all = ofKind(run.children, applicationCredential).map(async (child) => {
    const { annotations = {}, creationTimestamp = '' } = child.metadata;
    return {
      child,
      serial: Number(/^\d{1,9}$/.exec(annotations[SERIAL] ?? '')?.[0] ?? 0),
      issuedAt: Date.parse(annotations[ISSUED_AT] ?? '') || Date.parse(creationTimestamp),
      // The record's key is the user's ID and then the credential's.
      id: idOf(child)?.split('/').at(-1),
      secret: await secretOf(run, child),
      isVoid: isLost(child) || isReleased(child) || annotations[REVOKE] === 'true',
    };
  });
  return (await Promise.all(all)).sort((a, b) => b.serial - a.serial);
}

/** Keystone is told a secret once, so one that is lost after that is never made again. */
async function secretOf({ ctx }: ClusterRun, child: CredentialObject): Promise<string | undefined> {
  const { name } = child.metadata;
  if (!mayExist(child) && !isReleased(child) && !(await isTaken(ctx, name)))
    await writeSecret(ctx, child, name, { value: randomBytes(48).toString('base64url') });
  return textIn(await ownSecret(ctx, child, name), 'value');
}

/**
 * The credentials that a cluster passes on to its children of one kind. Anybody in the namespace can write an object
 * that looks like a child, so an ApplicationCredential gets a shared identity only when the cluster itself creates it.
 */
export function identityFor({ spec: { identityRef } }: ClusterState, kind: Kind): IdentityRef | undefined {
  return kind === applicationCredential && identityRef.type === 'ClusterIdentity' ? undefined : identityRef;
}

export function asItIs(state: ClusterState, { child }: Issued): Child {
  const identity = identityFor(state, applicationCredential);
  const spec = { ...child.spec, ...(identity && envelope(identity, state.resyncPeriod)) };
  return { kind: applicationCredential, name: child.metadata.name, spec };
}

export async function successorOf(run: ClusterRun, last: Issued | undefined, userId: string): Promise<Child> {
  const { ctx, self, spec, clusterName, names } = run;
  const nameOf = (serial: number) => childName(self, `credential-${serial}`);
  // The child would take its secret from any Secret that has its name.
  const isFree = async (name: string) =>
    !(await isTaken(ctx, name)) && !run.children.some(({ metadata }) => metadata.name === name);
  let serial = (last?.serial ?? 0) + 1;
  while (!(await isFree(nameOf(serial)))) serial++;
  const name = nameOf(serial);
  const resource = {
    // A user's credentials need distinct names, and another management cluster may have a cluster of this one.
    name: `k8s-cluster-${self.metadata.namespace}-${clusterName}-${serial}-${digest(self.metadata.uid ?? '', 5)}`,
    description: names.description,
    userRef: byId(userId),
    roleNames: unlessEmpty(spec.workloadCredential?.roles),
    secretRef: name,
  };
  const annotations = { [SERIAL]: String(serial), [ISSUED_AT]: timestamp(ctx.clock.now()) };
  const around = envelope(spec.identityRef, run.resyncPeriod);
  return { kind: applicationCredential, name, spec: { ...around, resource }, annotations };
}
