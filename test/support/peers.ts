// ORC and CAPO 0.14 as a cluster shows them, without their programs: CRDs, webhooks, Deployments and Leases.
import { customResourceDefinitions } from '../../src/engine/crd.ts';
import { leases } from '../../src/kube/lease.ts';
import { applyObject, listObjects } from '../../src/kube/verbs.ts';
import { allCrds } from '../../src/operator/apis.ts';
import { OUR_CATEGORY } from '../../src/operator/kinds.ts';
import { PEER_LEASES } from '../../src/operator/objections.ts';
import { eventually } from './eventually.ts';
import { applyAll } from './service-account.ts';

export const INJECT_CA = { 'cert-manager.io/inject-ca-from': 'capo-system/capo-serving-cert' };
/** Our rules speak of our fields, so they go with them. */
const OURS_ALONE = new Set([
  'x-kubernetes-validations',
  'ownership',
  'appliedDigest',
  'drift',
  'causes',
  'onLoss',
  'foreignItems',
]);

/** Ours, without what we have added. A Network has a field that we lack, and OpenStackClusters an older version. */
function peerCrd({ apiVersion, kind, metadata: { name, labels }, spec }) {
  const theirs = JSON.parse(JSON.stringify(spec, (key, value) => (OURS_ALONE.has(key) ? undefined : value)));
  const versions = theirs.versions.filter((version) => version.name !== 'v1beta2');
  const current = { ...versions[0], storage: true, deprecated: undefined, deprecationWarning: undefined };
  const { resource } = current.schema.openAPIV3Schema.properties.spec.properties;
  if (spec.names.kind === 'Network') resource.properties.novelty = { type: 'string' };
  const older =
    spec.names.kind === 'OpenStackCluster' ? [{ ...current, name: 'v1alpha7', storage: false }] : [];
  const names = { ...spec.names, categories: spec.names.categories.filter((each) => each !== OUR_CATEGORY) };
  const contract = labels['cluster.x-k8s.io/v1beta1'] && { 'cluster.x-k8s.io/v1beta1': current.name };
  return {
    apiVersion,
    kind,
    metadata: { name, labels: contract, annotations: contract && INJECT_CA },
    spec: { ...theirs, names, versions: [...older, current], conversion: undefined },
  };
}

export function peerDeployment(namespace, labels, image, args) {
  const spec = { containers: [{ name: 'manager', image, command: ['/manager'], args }] };
  return {
    apiVersion: 'apps/v1',
    kind: 'Deployment',
    metadata: { namespace, name: namespace.replace('system', 'controller-manager'), labels },
    spec: { replicas: 1, selector: { matchLabels: labels }, template: { metadata: { labels }, spec } },
  };
}

/** It matches nothing, since nobody serves it. */
const WEBHOOKS = {
  apiVersion: 'admissionregistration.k8s.io/v1',
  kind: 'ValidatingWebhookConfiguration',
  metadata: { name: 'capo-validating-webhook-configuration', annotations: INJECT_CA },
  webhooks: [
    {
      name: 'validation.openstackcluster.infrastructure.cluster.x-k8s.io',
      admissionReviewVersions: ['v1'],
      sideEffects: 'None',
      clientConfig: { url: 'https://127.0.0.1:1' },
    },
  ],
};

/** Returns their images, for `startKubelet`. */
export async function installPeers(client, capoArgs = []) {
  const crds = allCrds()
    .filter(({ spec }) => !spec.group.endsWith('moorage.dev'))
    .map(peerCrd);
  await Promise.all(crds.map((crd) => applyObject(client, customResourceDefinitions, crd)));
  const kindOf = ({ spec: { group, names, versions } }) => ({
    group,
    ...names,
    version: versions.at(-1).name,
  });
  await eventually(() => Promise.all(crds.map((crd) => listObjects(client, kindOf(crd)))));
  await applyAll(client, [
    ...['orc-system', 'capo-system'].map((name) => ({
      apiVersion: 'v1',
      kind: 'Namespace',
      metadata: { name },
    })),
    peerDeployment('orc-system', { 'app.kubernetes.io/name': 'orc' }, 'orc', ['--leader-elect']),
    peerDeployment(
      'capo-system',
      { 'cluster.x-k8s.io/provider': 'infrastructure-openstack' },
      'capo',
      capoArgs,
    ),
    WEBHOOKS,
  ]);

  const leading = (peer) => async () => {
    const metadata = { name: PEER_LEASES[peer], namespace: `${peer.toLowerCase()}-system` };
    const renewTime = new Date().toISOString().replace('Z', '000Z');
    const heldBy = (holderIdentity) =>
      applyObject(client, leases, {
        apiVersion: 'coordination.k8s.io/v1',
        kind: 'Lease',
        metadata,
        spec: { holderIdentity, renewTime, leaseDurationSeconds: 3600 },
      });
    await heldBy(peer);
    return () => heldBy('');
  };
  return { orc: leading('ORC'), capo: leading('CAPO') };
}
