import { expect, test } from 'vitest';
import { filesOf } from '../../../src/clusterapi/workload-credential/files.ts';
import { parseCredentials } from '../../../src/openstack/connection/credentials.ts';

const settings = {
  id: '007',
  secret: '-key_',
  authUrl: 'https://cloud.invalid/v3',
  region: 'One',
  verify: true,
  networkId: 'network',
  subnets: [
    { id: 'six', cidr: '2001:db8::/64' },
    { id: 'first', cidr: '10.6.0.0/24' },
    { id: 'second', cidr: '10.6.1.0/24' },
  ],
};

const confWith = (more) => filesOf({ ...settings, ...more })['cloud.conf'];

test("a region's name stays text in both files", () => {
  const region = 'a "b" \\ #c\n[Global]';
  const files = filesOf({ ...settings, region });
  expect(files['cloud.conf']).toContain(String.raw`region = "a \"b\" \\ #c\n[Global]"`);
  expect(parseCredentials({ cloudsYaml: files['clouds.yaml'], cloudName: 'openstack' })).toMatchObject({
    region,
    identity: { application_credential: { id: '007', secret: '-key_' } },
  });
});

test("the identity's trust is passed on", () => {
  expect(filesOf({ ...settings, cacert: 'PEM' })).toEqual({
    cacert: 'PEM',
    'cloud.conf': expect.stringContaining('ca-file = "/etc/config/cacert"'),
    'clouds.yaml': expect.stringContaining('cacert: /etc/config/cacert'),
  });
  expect(confWith({ verify: false })).toContain('tls-insecure = "true"');
  expect(confWith({})).not.toMatch(/ca-file|tls-insecure/);
});

test('load balancers go on an IPv4 subnet, and are internal without an external network', () => {
  expect(confWith({ primarySubnetId: 'six' })).toContain('subnet-id = "first"\ninternal-lb = "true"');
  expect(confWith({ primarySubnetId: 'second' })).toContain('subnet-id = "second"');
  expect(confWith({ subnets: settings.subnets.slice(0, 1) })).toContain('subnet-id = "six"');
});
