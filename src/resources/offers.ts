// How a shared identity reaches a child that has other credentials. Anybody in a namespace can write an object that
// looks like a child, so a parent only offers the identity. See lifecycle/accept-offer.ts for when it is accepted.
import { canonicalJson } from '../common/json.ts';
import type { KubeObject } from '../kube/objects.ts';
import { cloudCredentialsRef, type CredentialsRef } from './envelope.ts';

const OFFER = 'moorage.dev/offered-credentials';

export function offerTo({ metadata }: KubeObject): CredentialsRef | undefined {
  const json = metadata.annotations?.[OFFER];
  try {
    return json === undefined ? undefined : cloudCredentialsRef.parse(JSON.parse(json));
  } catch {
    return undefined;
  }
}

/** Without an offer, it takes back any earlier one. */
export function withOffer<T extends KubeObject>(object: T, offer: CredentialsRef | undefined): T {
  const { [OFFER]: earlier, ...others } = object.metadata.annotations ?? {};
  const json = offer && canonicalJson(offer);
  if (json === earlier) return object;
  const annotations = json ? { ...others, [OFFER]: json } : others;
  return { ...object, metadata: { ...object.metadata, annotations } };
}
