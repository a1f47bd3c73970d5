// An installation: the one source of install.yaml, the Helm chart and clusterctl's components.
import type { KubeObject } from '../../kube/objects.ts';
import { allCrds } from '../apis.ts';
import { VERSION } from '../version.ts';
import { DEFAULT_SERVICE, webhookConfiguration } from '../webhooks/registration.ts';
import * as rbac from './rbac.ts';

/** What a user may want to change. The chart offers each as a value. */
export const TUNABLE = {
  // No image is published, and this name cannot resolve to a stranger's.
  image: `localhost/moorage:${VERSION}`,
  imagePullPolicy: 'IfNotPresent',
  imagePullSecrets: [],
  replicas: 2,
  resources: { requests: { cpu: '50m', memory: '192Mi' } },
  env: [],
  volumes: [],
  volumeMounts: [],
  nodeSelector: {},
  tolerations: [{ key: 'node-role.kubernetes.io/control-plane', effect: 'NoSchedule' }],
};

export interface Settings extends Record<keyof typeof TUNABLE, unknown> {
  namespace: string;
  /** Of the Deployment and the ServiceAccount, and the beginning of the other names. */
  name: string;
  selector: Record<string, string>;
  args: unknown;
}

/** The parts that an installation can do without. */
export interface Installation {
  /** The CRDs. A cluster needs them, and `webhooks`, once. */
  crds: KubeObject[];
  webhooks: KubeObject[];
  /** Either this or `namespaceAccess`. */
  clusterAccess: KubeObject[];
  namespaceAccess: KubeObject[];
  workload: KubeObject[];
}

const PORTS = { webhooks: 9443, metrics: 8443, probes: 8081 };

/** The flags that go with each part. */
export const ARGS = {
  workload: ['run', '--leader-elect', `--health-probe-bind-address=:${PORTS.probes}`],
  webhooks: [`--webhook-service=${DEFAULT_SERVICE.name}`, `--webhook-port=${PORTS.webhooks}`],
  clusterAccess: [`--metrics-bind-address=:${PORTS.metrics}`],
};

export const DEFAULT_SETTINGS: Settings = {
  ...TUNABLE,
  namespace: DEFAULT_SERVICE.namespace,
  name: 'moorage',
  selector: { 'app.kubernetes.io/name': 'moorage' },
  args: Object.values(ARGS).flat(),
};

/** Everything, for a cluster of one's own, in the order in which to apply it. */
export function wholeInstallation(settings = DEFAULT_SETTINGS): KubeObject[] {
  const { crds, clusterAccess, workload, webhooks } = installation(settings);
  const labels = { 'pod-security.kubernetes.io/enforce': 'restricted' };
  const namespace = { apiVersion: 'v1', kind: 'Namespace', metadata: { name: settings.namespace, labels } };
  return [namespace, ...crds, ...clusterAccess, ...webhooks, ...workload];
}

export function installation(settings: Settings): Installation {
  const { namespace, name, selector } = settings;
  const { account, clusterAccess, namespaceAccess } = permissions(settings);
  const scraping = { rules: [{ nonResourceURLs: ['/metrics'], verbs: ['get'] }] };
  const budget = { spec: { maxUnavailable: 1, selector: { matchLabels: selector } } };
  return {
    crds: allCrds({ namespace, name: DEFAULT_SERVICE.name }),
    webhooks: webhooksOf(settings),
    clusterAccess: [
      ...clusterAccess,
      object(RBAC, 'ClusterRole', { name: `${name}-metrics-reader` }, scraping),
      ...userRoles(settings),
      serviceFor(settings, `${name}-metrics`, 'metrics', PORTS.metrics),
    ],
    namespaceAccess,
    workload: [
      ...account,
      deployment(settings),
      object('policy/v1', 'PodDisruptionBudget', { namespace, name }, budget),
    ],
  };
}

/** Who the controllers are, and the two ways to let them work. */
export function permissions(settings: Settings) {
  const { namespace, name } = settings;
  const watching = rbac.namespacedRules();
  return {
    account: [
      object('v1', 'ServiceAccount', { namespace, name }),
      ...grant(settings, 'Role', 'leadership', rbac.LEADERSHIP_RULES),
    ],
    clusterAccess: grant(settings, 'ClusterRole', 'controllers', [...watching, ...rbac.clusterRules()]),
    namespaceAccess: grant(settings, 'Role', 'controllers', watching),
  };
}

function userRoles(settings: Settings): KubeObject[] {
  return rbac.userRoles().map(({ name, aggregateTo, rules }) => {
    const labels = Object.fromEntries(
      aggregateTo.map((role) => [`rbac.authorization.k8s.io/aggregate-to-${role}`, 'true']),
    );
    return object(RBAC, 'ClusterRole', { name: `${settings.name}-${name}`, labels }, { rules });
  });
}

function webhooksOf(settings: Settings): KubeObject[] {
  const { name } = DEFAULT_SERVICE;
  return [
    ...grant(settings, 'ClusterRole', 'webhooks', rbac.REGISTRATION_RULES),
    ...grant(settings, 'Role', 'certificate', rbac.certificateRules(name)),
    serviceFor(settings, name, 'webhooks', 443),
    webhookConfiguration({ service: { namespace: settings.namespace, name } }),
  ];
}

const RBAC = 'rbac.authorization.k8s.io/v1';

function object(apiVersion: string, kind: string, metadata: KubeObject['metadata'], fields = {}): KubeObject {
  const labels = { 'app.kubernetes.io/part-of': 'moorage', ...metadata.labels };
  return { apiVersion, kind, metadata: { ...metadata, labels }, ...fields };
}

function grant(
  { namespace, name }: Settings,
  kind: 'Role' | 'ClusterRole',
  purpose: string,
  rules: rbac.Rule[],
) {
  const metadata = { name: `${name}-${purpose}`, namespace: kind === 'Role' ? namespace : undefined };
  return [
    object(RBAC, kind, metadata, { rules }),
    object(RBAC, `${kind}Binding`, metadata, {
      roleRef: { apiGroup: 'rbac.authorization.k8s.io', kind, name: metadata.name },
      subjects: [{ kind: 'ServiceAccount', namespace, name }],
    }),
  ];
}

function serviceFor(
  { namespace, selector }: Settings,
  name: string,
  target: keyof typeof PORTS,
  port: number,
) {
  const spec = { selector, ports: [{ name: target, port, targetPort: target }] };
  return object('v1', 'Service', { namespace, name, labels: selector }, { spec });
}

function deployment(settings: Settings): KubeObject {
  const { namespace, name, selector, replicas, imagePullSecrets, volumes, nodeSelector, tolerations } =
    settings;
  const { image, imagePullPolicy, args, env, resources, volumeMounts } = settings;
  const probe = (path: string) => ({ httpGet: { path, port: 'probes' }, timeoutSeconds: 5 });
  const container = {
    name: 'manager', // clusterctl looks for this name.
    image,
    imagePullPolicy,
    args,
    env,
    resources,
    volumeMounts,
    ports: Object.entries(PORTS).map(([port, containerPort]) => ({ name: port, containerPort })),
    livenessProbe: { ...probe('/healthz'), failureThreshold: 6 },
    readinessProbe: { ...probe('/readyz'), periodSeconds: 5 },
    // New connections reach the pod until kube-proxy has heard that it is stopping, which a busy node is slow to.
    lifecycle: { preStop: { sleep: { seconds: 10 } } },
    terminationMessagePolicy: 'FallbackToLogsOnError',
    securityContext: {
      allowPrivilegeEscalation: false,
      readOnlyRootFilesystem: true,
      capabilities: { drop: ['ALL'] },
    },
  };
  const labelSelector = { matchLabels: selector };
  const pod = {
    serviceAccountName: name,
    containers: [container],
    // The image names its user by number. OpenShift gives each namespace its own, and refuses a pod that asks for one.
    securityContext: { runAsNonRoot: true, seccompProfile: { type: 'RuntimeDefault' } },
    topologySpreadConstraints: [
      {
        maxSkew: 1,
        topologyKey: 'kubernetes.io/hostname',
        whenUnsatisfiable: 'ScheduleAnyway',
        labelSelector,
      },
    ],
    imagePullSecrets,
    volumes,
    nodeSelector,
    tolerations,
  };
  const spec = { replicas, selector: labelSelector, template: { metadata: { labels: selector }, spec: pod } };
  return object('apps/v1', 'Deployment', { namespace, name, labels: selector }, { spec });
}
