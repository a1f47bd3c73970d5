// The answers to the API server's reviews.
import { admit, warningsAbout } from '../../clusterapi/admission/index.ts';
import { openStackClusterIdentities as identities } from '../../clusterapi/api/kinds.ts';
import { inVersionOf } from '../../clusterapi/conversion/field-paths.ts';
import { convert } from '../../clusterapi/conversion/index.ts';
import { unique } from '../../common/collections.ts';
import { sameJson } from '../../common/json.ts';
import { messageOf } from '../../common/log.ts';
import type { KubeClient } from '../../kube/client.ts';
import type { KubeObject } from '../../kube/objects.ts';
import type { ResourceObject } from '../../resources/envelope.ts';
import { frozenEdits } from '../../resources/freezing.ts';
import { resourceKinds } from '../../resources/index.ts';
import { isAllowed, type User } from '../access.ts';
import { OUR_ANNOTATIONS } from './registration.ts';

export interface Conversion {
  desiredAPIVersion: string;
  objects: KubeObject[];
}

export interface Admission {
  operation: 'CREATE' | 'UPDATE';
  object: ResourceObject;
  oldObject: ResourceObject | null;
  dryRun: boolean;
  /** As it was sent, before it was converted for us. */
  requestKind?: { group: string; version: string };
  userInfo: User;
}

export function reviewConversion({ objects, desiredAPIVersion }: Conversion) {
  try {
    const convertedObjects = objects.map((object) => convert(object, desiredAPIVersion));
    return { result: { status: 'Success' }, convertedObjects };
  } catch (error) {
    return { result: { status: 'Failure', message: messageOf(error) } };
  }
}

export function reviewSpec(request: Admission) {
  const refusals = admit({ ...request, oldObject: request.oldObject ?? undefined });
  const warnings = warningsAbout(request.object).filter((warning) => !refusals.includes(warning));
  const { group, version } = request.requestKind ?? {};
  const asWritten = (text: string) =>
    inVersionOf({ kind: request.object.kind, apiVersion: `${group}/${version}` }, text);
  return {
    ...verdict(refusals.map(asWritten), 422),
    ...(warnings.length > 0 && { warnings: warnings.map(asWritten) }),
  };
}

export function reviewFrozen({ object, oldObject }: Admission) {
  const kind = resourceKinds.find((each) => each.kind === object.kind);
  return verdict(kind && oldObject ? frozenEdits(kind, oldObject, object) : [], 422);
}

/** Owner references and labels can be forged, so they cannot be what entitles an object to an identity. */
export async function reviewIdentityUse({ object, oldObject, userInfo }: Admission, client: KubeClient) {
  if (oldObject && sameJson(meaningOf(object), meaningOf(oldObject))) return verdict([], 403);
  const names = [object, oldObject].flatMap(
    (each) => each?.spec.cloudCredentialsRef?.clusterIdentityName ?? [],
  );
  const refusals: string[] = [];
  for (const name of unique(names)) {
    const resourceAttributes = { group: identities.group, resource: identities.plural, name, verb: 'use' };
    if (await isAllowed(client, userInfo, { resourceAttributes })) continue;
    refusals.push(
      `spec.cloudCredentialsRef.clusterIdentityName: ${userInfo.username} may not "use" ${identities.kind}/${name}`,
    );
  }
  return verdict(refusals, 403);
}

/** All that decides what the operator does in the cloud. */
function meaningOf({ spec, status, metadata }: ResourceObject) {
  const ours = Object.entries(metadata.annotations ?? {}).filter(([key]) => key.startsWith(OUR_ANNOTATIONS));
  return { spec, status, annotations: Object.fromEntries(ours) };
}

function verdict(refusals: string[], code: number) {
  return refusals.length === 0
    ? { allowed: true }
    : { allowed: false, status: { code, message: refusals.join('; ') } };
}
