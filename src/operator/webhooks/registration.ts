// What tells the API server to call us.
import { admittedKinds } from '../../clusterapi/admission/index.ts';
import { openStackClusterIdentities as identities } from '../../clusterapi/api/kinds.ts';
import { groupBy } from '../../common/collections.ts';
import { apiVersionOf, type Kind, type KubeObject } from '../../kube/objects.ts';
import { resourceKinds } from '../../resources/index.ts';
import { OWNERSHIP } from '../../resources/ownership.ts';

export interface Service {
  namespace: string;
  name: string;
}

/** Where the API server finds us. `caBundle` is PEM. */
export type Target = ({ url: string } | { service: Service }) & { caBundle?: string };

export const DEFAULT_SERVICE: Service = { namespace: 'moorage-system', name: 'moorage-webhook' };
export const PATHS = {
  conversion: '/convert',
  specs: '/admit/specs',
  identities: '/admit/identities',
  frozen: '/admit/frozen',
};
export const OUR_ANNOTATIONS = 'moorage.dev/';

export interface WebhookConfiguration extends KubeObject {
  webhooks?: { name: string; clientConfig: object }[];
}

export const webhookConfigurations: Kind<WebhookConfiguration> = {
  group: 'admissionregistration.k8s.io',
  version: 'v1',
  kind: 'ValidatingWebhookConfiguration',
  plural: 'validatingwebhookconfigurations',
  namespaced: false,
};

export const WEBHOOK_CONFIGURATION = 'moorage';

function clientConfig(target: Target, path: string) {
  const caBundle = target.caBundle && btoa(target.caBundle);
  return 'url' in target
    ? { url: target.url + path, caBundle }
    : { service: { ...target.service, path, port: 443 }, caBundle };
}

/** A CRD's `spec.conversion`. The null removes the other way to reach a webhook, which cannot stand beside ours. */
export function conversionVia(target: Target) {
  const other = 'url' in target ? { service: null } : { url: null };
  const webhook = {
    conversionReviewVersions: ['v1'],
    clientConfig: { ...other, ...clientConfig(target, PATHS.conversion) },
  };
  return { strategy: 'Webhook', webhook };
}

const USES_FORBIDDEN_IDENTITY = `[object, oldObject].exists(o,
  o != null && has(o.spec.cloudCredentialsRef) && has(o.spec.cloudCredentialsRef.clusterIdentityName) &&
  !authorizer.group('${identities.group}').resource('${identities.plural}')
    .name(o.spec.cloudCredentialsRef.clusterIdentityName).check('use').allowed())`;

const CHANGES_MEANING = `oldObject == null || object.spec != oldObject.spec || object.?status != oldObject.?status ||
[object, oldObject].exists(o, o.metadata.?annotations.orValue({}).exists(key,
  key.startsWith('${OUR_ANNOTATIONS}') && object.metadata.?annotations[?key] != oldObject.metadata.?annotations[?key]))`;

/** The annotation knows of a create before status does, and is all that a move or a restore brings along. */
const STATUS_LAGS_RECORD = `!oldObject.?status.?id.hasValue() && !oldObject.?status.?resource.hasValue() &&
oldObject.metadata.?annotations[?'${OWNERSHIP}'].orValue('').matches('"(id|attempt)":')`;

/** The conditions keep all else from needing the webhook: ordinary objects, finalizers, and our own writes. */
export function webhookConfiguration(target: Target): WebhookConfiguration {
  const webhook = (name: keyof typeof PATHS, rules: object[], conditions: Record<string, string>) => ({
    name: `${name}.admission.moorage.dev`,
    admissionReviewVersions: ['v1'],
    clientConfig: clientConfig(target, PATHS[name]),
    failurePolicy: 'Fail',
    matchPolicy: 'Equivalent',
    sideEffects: 'None',
    timeoutSeconds: 10,
    rules,
    matchConditions: Object.entries(conditions).map(([label, expression]) => ({ name: label, expression })),
  });
  return {
    apiVersion: apiVersionOf(webhookConfigurations),
    kind: webhookConfigurations.kind,
    metadata: { name: WEBHOOK_CONFIGURATION },
    webhooks: [
      webhook('specs', rulesFor(admittedKinds, ['']), {
        'changes-spec': 'oldObject == null || object.?spec != oldObject.?spec',
      }),
      // Status is guarded too, because the ID that it holds says which resource is changed and deleted.
      webhook('identities', rulesFor(resourceKinds, ['', '/status']), {
        'uses-forbidden-identity': USES_FORBIDDEN_IDENTITY,
        'changes-meaning': CHANGES_MEANING,
      }),
      webhook('frozen', rulesFor(resourceKinds, ['']), {
        'changes-spec': 'oldObject != null && object.spec != oldObject.spec',
        'status-lags-record': `oldObject != null && ${STATUS_LAGS_RECORD}`,
      }),
    ],
  };
}

function rulesFor(kinds: readonly Kind[], subresources: string[]) {
  return [...groupBy(kinds, apiVersionOf).values()].map((members) => ({
    apiGroups: members.slice(0, 1).map(({ group }) => group),
    apiVersions: members.slice(0, 1).map(({ version }) => version),
    operations: ['CREATE', 'UPDATE'],
    resources: members.flatMap(({ plural }) => subresources.map((subresource) => plural + subresource)),
    scope: 'Namespaced',
  }));
}
