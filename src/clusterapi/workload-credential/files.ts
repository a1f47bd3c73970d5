// What the cloud controller and the Cinder CSI driver read. Nothing here reads or writes anything.
import { isIPv4 } from 'node:net';
import { writeYaml } from '../../common/yaml.ts';
import { encoded } from '../../resources/own-secrets.ts';

/** The Secret that the manifests and charts of both programs mount, and where they mount it. */
export const IN_WORKLOAD = { namespace: 'kube-system', name: 'cloud-config' };
const CA_FILE = '/etc/config/cacert';

interface Settings {
  id: string;
  secret: string;
  authUrl: string;
  region: string;
  interface?: string;
  verify: boolean;
  cacert?: string;
  networkId: string;
  subnets: readonly { id: string; cidr: string }[];
  primarySubnetId?: string;
  externalNetworkId?: string;
  extraConfig?: string;
}

export function filesOf(settings: Settings): Record<string, string> {
  const { cacert } = settings;
  return {
    'cloud.conf': cloudConf(settings),
    'clouds.yaml': cloudsYaml(settings),
    ...(cacert && { cacert }),
  };
}

/** The files as a manifest, which is how a ClusterResourceSet takes them. */
export function manifestOf(files: Record<string, string>): Record<string, string> {
  const secret = { apiVersion: 'v1', kind: 'Secret', metadata: IN_WORKLOAD, data: encoded(files) };
  return { 'cloud-config.yaml': writeYaml([secret]) };
}

function cloudsYaml({ id, secret, authUrl, region, verify, cacert, interface: kind }: Settings): string {
  const openstack = {
    auth_type: 'v3applicationcredential',
    auth: { auth_url: authUrl, application_credential_id: id, application_credential_secret: secret },
    region_name: region || undefined,
    interface: kind,
    identity_api_version: 3,
    verify: verify ? undefined : false,
    cacert: cacert && CA_FILE,
  };
  return writeYaml([{ clouds: { openstack } }]);
}

/** It does not refer to clouds.yaml, so that it works wherever it is mounted, unless there is a CA. */
function cloudConf(settings: Settings): string {
  const { subnets, externalNetworkId, extraConfig } = settings;
  // A floating IP can only lead to an IPv4 address.
  const ipv4 = subnets.filter(({ cidr }) => isIPv4(cidr.split('/')[0] ?? ''));
  const suitable = ipv4.length > 0 ? ipv4 : subnets;
  const subnet = suitable.find(({ id }) => id === settings.primarySubnetId) ?? suitable[0];
  const sections = [
    section('Global', {
      'auth-url': settings.authUrl,
      'application-credential-id': settings.id,
      'application-credential-secret': settings.secret,
      region: settings.region,
      'os-endpoint-type': settings.interface,
      'ca-file': settings.cacert && CA_FILE,
      'tls-insecure': settings.verify ? undefined : 'true',
    }),
    section('LoadBalancer', {
      'network-id': settings.networkId,
      'subnet-id': subnet?.id,
      'floating-network-id': externalNetworkId,
      'internal-lb': externalNetworkId ? undefined : 'true',
    }),
  ];
  return [...sections, ...(extraConfig ? [`${extraConfig.trimEnd()}\n`] : [])].join('\n');
}

function section(name: string, values: Record<string, string | undefined>): string {
  const lines = Object.entries(values).flatMap(([key, value]) =>
    value ? `${key} = ${quoted(value)}\n` : [],
  );
  return `[${name}]\n${lines.join('')}`;
}

/** As Git's config files quote. Unquoted, `#` and `;` would begin a comment. */
function quoted(value: string): string {
  return `"${value.replace(/["\\]/g, '\\$&').replaceAll('\n', '\\n')}"`;
}
