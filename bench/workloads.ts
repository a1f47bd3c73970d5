// What is applied. Moorage and its peers get the same manifests.
export const [IMAGE, FLAVOR, EXTERNAL_NETWORK, CIDR] = ['cirros', 'm1.tiny', 'public', '10.6.0.0/16'];
export const CREDENTIALS = { secretName: 'cloud', cloudName: 'openstack' };

export const times = (count, make) => Array.from({ length: count }, (_, n) => make(n));

const object = (kind, name, spec) => ({
  apiVersion: 'openstack.k-orc.cloud/v1alpha1',
  kind,
  metadata: { name },
  spec,
});
export const managed = (kind, name, resource, more = {}) =>
  object(kind, name, { cloudCredentialsRef: CREDENTIALS, resource, ...more });
const imported = (kind, name) =>
  object(kind, name, {
    cloudCredentialsRef: CREDENTIALS,
    managementPolicy: 'unmanaged',
    import: { filter: { name } },
  });

const network = (name) => [
  managed('Network', name, {}),
  managed('Subnet', name, { networkRef: name, ipVersion: 4, cidr: CIDR }),
];
const portOn = (name, more = {}) => ({ networkRef: name, addresses: [{ subnetRef: name }], ...more });
export const catalog = () => [imported('Image', IMAGE), imported('Flavor', FLAVOR)];

function group(name, rules) {
  const rule = (n) => ({
    direction: 'ingress',
    ethertype: 'IPv4',
    protocol: 'tcp',
    portRange: { min: 80 + n, max: 80 + n },
  });
  return managed('SecurityGroup', name, { rules: times(rules, rule) });
}

/** A network and a group of five rules, with ports, of which the first have a server each. */
export function tier(name, { ports, servers }) {
  const server = (n) => ({ imageRef: IMAGE, flavorRef: FLAVOR, ports: [{ portRef: `${name}-${n}` }] });
  return [
    ...network(name),
    group(name, 5),
    ...times(ports, (n) => managed('Port', `${name}-${n}`, portOn(name, { securityGroupRefs: [name] }))),
    ...times(servers, (n) => managed('Server', `${name}-${n}`, server(n))),
  ];
}

export const stack = () => [
  ...catalog(),
  imported('Network', EXTERNAL_NETWORK),
  managed('Router', 'web', { externalGateways: [{ networkRef: EXTERNAL_NETWORK }] }),
  object('RouterInterface', 'web', { type: 'Subnet', routerRef: 'web', subnetRef: 'web' }),
  ...tier('web', { ports: 10, servers: 10 }),
  ...times(2, (n) =>
    managed('FloatingIP', `web-${n}`, { floatingNetworkRef: EXTERNAL_NETWORK, portRef: `web-${n}` }),
  ),
];

export const ports = (count, more = {}) => [
  ...network('net'),
  ...times(count, (n) => managed('Port', `port-${n}`, portOn('net'), more)),
];

/** Each hundred is a network, a subnet, a group, 87 ports and 10 servers. */
export const estate = (count) => [
  ...catalog(),
  ...times(count / 100, (n) => tier(`tier${n}`, { ports: 87, servers: 10 })).flat(),
];
