// clusterctl, with a local repository of Cluster API's three providers and Moorage's release.
import { readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { selfSignedCertificate } from '../../src/common/certificates.ts';
import { writeYaml } from '../../src/common/yaml.ts';
import { VERSION } from '../../src/operator/version.ts';
import { anythingGoes } from '../support/capi-crds.ts';
import { ELECTION_FLAGS } from './elections.ts';
import { loadProgram, loadRelease } from './images.ts';
import { note, objectsIn, ofKind, pathTo, run, write } from './programs.ts';

const { CLUSTER_API_SOURCE, PEER_BINARIES } = process.env;

const PROVIDERS = [
  { name: 'cluster-api', type: 'CoreProvider', label: 'cluster-api', program: 'capi-core', source: '.' },
  {
    name: 'kubeadm',
    type: 'BootstrapProvider',
    label: 'bootstrap-kubeadm',
    program: 'capi-kubeadm-bootstrap',
    source: 'bootstrap/kubeadm',
  },
  {
    name: 'kubeadm',
    type: 'ControlPlaneProvider',
    label: 'control-plane-kubeadm',
    program: 'capi-kubeadm-control-plane',
    source: 'controlplane/kubeadm',
  },
];

export function clusterctl(cluster, args, variables = {}) {
  const flags = [`--config=${pathTo('clusterctl.yaml')}`, `--kubeconfig=${cluster.kubeconfig}`];
  const env = { ...variables, CLUSTERCTL_DISABLE_VERSIONCHECK: 'true', XDG_CONFIG_HOME: pathTo('config') };
  return run(join(PEER_BINARIES, 'clusterctl'), [...args, ...flags], { env });
}

const managerOf = (components) => ofKind(components, 'Deployment')[0].spec.template.spec.containers[0];

/** Does cert-manager's work beforehand. Returns the Secret, and tells the API server to trust it. */
async function issueCertificate(components) {
  const [{ metadata, spec }] = ofKind(components, 'Certificate');
  const { cert, key } = await selfSignedCertificate({ names: spec.dnsNames, days: 30 });
  for (const object of components) {
    for (const webhook of object.webhooks ?? [object.spec?.conversion?.webhook]) {
      if (webhook) webhook.clientConfig.caBundle = btoa(cert);
    }
  }
  return {
    apiVersion: 'v1',
    kind: 'Secret',
    metadata: { namespace: metadata.namespace, name: spec.secretName },
    data: { 'tls.crt': btoa(cert), 'tls.key': btoa(key) },
  };
}

/** Returns the path of the provider's components. */
async function publish({ label, program, source }) {
  const components = objectsIn(
    await run('kubectl', ['kustomize', join(CLUSTER_API_SOURCE, source, 'config/default')]),
  );
  const manager = managerOf(components);
  await loadProgram(manager.image, program, manager.command[0]);
  manager.imagePullPolicy = 'Never';
  // A starved host would trip these, and one replica needs no election.
  manager.args = manager.args.filter((flag) => flag !== '--leader-elect');
  manager.readinessProbe.timeoutSeconds = 10;
  delete manager.livenessProbe;

  const metadata = readFileSync(join(CLUSTER_API_SOURCE, 'metadata.yaml'), 'utf8');
  const [{ major, minor }] = objectsIn(metadata)[0].releaseSeries;
  const folder = `providers/${label}/v${major}.${minor}.0`;
  write(`${folder}/metadata.yaml`, metadata);
  return write(`${folder}/components.yaml`, writeYaml([await issueCertificate(components), ...components]));
}

/** Writes the repository and clusterctl's configuration, and gives guests the images. */
export async function prepareProviders() {
  const release = pathTo(`providers/infrastructure-openstack/v${VERSION}`);
  await loadRelease(release);
  const url = join(release, 'infrastructure-components.yaml');
  const components = objectsIn(readFileSync(url, 'utf8'));
  managerOf(components).args.push(...ELECTION_FLAGS);
  writeFileSync(url, writeYaml(components));
  const providers = [{ name: 'openstack', type: 'InfrastructureProvider', url }];
  for (const each of PROVIDERS)
    providers.push({ name: each.name, type: each.type, url: await publish(each) });
  write('clusterctl.yaml', writeYaml([{ providers }]));
}

/** clusterctl takes cert-manager to be installed if it can create an Issuer and a Certificate. */
export async function installProviders(cluster) {
  const standIns = ['Issuer', 'Certificate'].map((kind) =>
    anythingGoes({ group: 'cert-manager.io', version: 'v1', kind, plural: `${kind.toLowerCase()}s` }),
  );
  await cluster.apply(standIns);
  await cluster.kubectl('wait', '--for=condition=Established', 'crds', '--all');
  await clusterctl(cluster, ['init', '--infrastructure', `openstack:v${VERSION}`], {
    CLUSTER_TOPOLOGY: 'true',
  });
  await cluster.untilDeployed();
  note('clusterctl has installed Cluster API and Moorage');
}
