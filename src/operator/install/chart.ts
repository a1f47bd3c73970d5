// The Helm chart: the same installation, made with Helm's expressions for its settings.
import { writeYaml } from '../../common/yaml.ts';
import { withAnnotations, type KubeObject } from '../../kube/objects.ts';
import { VERSION } from '../version.ts';
import { ARGS, DEFAULT_SETTINGS, installation, TUNABLE, type Installation } from './manifests.ts';

/** Stands in the YAML as plain text, and becomes an action once all other text has been escaped. */
const action = (expression: string) => `«${encodeURIComponent(expression)}»`;
const listOf = (texts: string[]) => `(list ${texts.map((text) => JSON.stringify(text)).join(' ')})`;

const CONDITIONS: Record<keyof Installation, string | undefined> = {
  crds: '.Values.apis',
  webhooks: '.Values.apis',
  clusterAccess: '.Values.clusterWide',
  namespaceAccess: 'not .Values.clusterWide',
  workload: undefined,
};

const HELPERS = `{{- define "moorage.args" }}
{{- $args := ${listOf(ARGS.workload)} }}
{{- if .Values.apis }}{{ $args = concat $args ${listOf(ARGS.webhooks)} }}{{ end }}
{{- if .Values.clusterWide }}{{ $args = concat $args ${listOf(ARGS.clusterAccess)} }}
{{- else if .Values.apis }}{{ fail "clusterWide=false needs apis=false" }}
{{- else if not .Values.ownerId }}{{ fail "clusterWide=false needs an ownerId" }}
{{- else }}{{ $args = append $args (print "--namespace=" .Release.Namespace) }}{{ end }}
{{- with .Values.ownerId }}{{ $args = append $args (print "--owner-id=" .) }}{{ end }}
{{- toJson (concat $args .Values.args) }}
{{- end }}
`;

const VALUES = `# Whether this release brings the CRDs and serves the webhooks. Exactly one in a cluster must.
apis: true
# False watches the release's namespace alone, with only a Role. That needs apis: false and an ownerId.
clusterWide: true
# Marks cloud resources as this installation's. By default it is the UID of the namespace kube-system.
ownerId: ""
# More flags for \`moorage run\`.
args: []

# These go into the Deployment as they are. An image at localhost is a placeholder for one that you build.
${writeYaml([TUNABLE])}`;

export function chartFiles(): Record<string, string> {
  const values = Object.keys(TUNABLE).map((key): [string, string] => [key, action(`toJson .Values.${key}`)]);
  const parts = installation({
    ...DEFAULT_SETTINGS,
    ...Object.fromEntries(values),
    namespace: action('quote .Release.Namespace'),
    name: action('.Release.Name'),
    selector: { ...DEFAULT_SETTINGS.selector, 'app.kubernetes.io/instance': action('quote .Release.Name') },
    args: action('include "moorage.args" .'),
  });
  // Deleting a CRD would delete its objects, and they their cloud resources.
  parts.crds = parts.crds.map((crd) => withAnnotations(crd, { 'helm.sh/resource-policy': 'keep' }));

  const chart = {
    apiVersion: 'v2',
    name: 'moorage',
    description: 'Runs OpenStack declaratively, and is a Cluster API provider for it.',
    version: VERSION,
    appVersion: VERSION,
    kubeVersion: '>=1.30.0-0',
  };
  const templates = (Object.keys(parts) as (keyof Installation)[]).map((part): [string, string] => [
    `templates/${part.replace(/[A-Z]/, (capital) => `-${capital.toLowerCase()}`)}.yaml`,
    template(parts[part], CONDITIONS[part]),
  ]);
  return {
    'Chart.yaml': writeYaml([chart]),
    'values.yaml': VALUES,
    'templates/_helpers.tpl': HELPERS,
    ...Object.fromEntries(templates),
  };
}

function template(objects: KubeObject[], condition: string | undefined): string {
  const text = writeYaml(objects)
    .replaceAll('{{', '{{ "{{" }}')
    .replace(/«(.*?)»/g, (_, expression: string) => `{{ ${decodeURIComponent(expression)} }}`);
  return condition ? `{{ if ${condition} -}}\n${text}{{- end }}\n` : text;
}
