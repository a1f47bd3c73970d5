import { writeYaml } from '../../common/yaml.ts';
import { withMetadata } from '../../kube/objects.ts';
import { VERSION } from '../version.ts';
import { DEFAULT_SETTINGS, TUNABLE, wholeInstallation } from './manifests.ts';

const PROVIDER = { 'cluster.x-k8s.io/provider': 'infrastructure-openstack' };

/** The Deployment has the name of CAPO's, which scripts wait on, and its selector, which cannot be changed. */
export function clusterctlFiles(): Record<string, string> {
  const name = 'capo-controller-manager';
  const components = wholeInstallation({
    ...DEFAULT_SETTINGS,
    namespace: 'capo-system',
    name,
    selector: { ...PROVIDER, 'control-plane': name },
    image: `\${MOORAGE_IMAGE:=${TUNABLE.image}}`,
  }).map((object) => withMetadata(object, { labels: { ...object.metadata.labels, ...PROVIDER } }));
  const [major, minor] = VERSION.split('.').map(Number);
  const metadata = {
    apiVersion: 'clusterctl.cluster.x-k8s.io/v1alpha3',
    kind: 'Metadata',
    releaseSeries: [{ major, minor, contract: 'v1beta2' }],
  };
  return { 'infrastructure-components.yaml': writeYaml(components), 'metadata.yaml': writeYaml([metadata]) };
}
