import { expect, test } from 'vitest';
import { readCatalog } from '../../../../src/openstack/connection/catalog.ts';
import { parseCredentials } from '../../../../src/openstack/connection/credentials.ts';
import { endpointAt } from '../../../../src/openstack/connection/endpoints.ts';

const OTHER = '0123456789abcdef0123456789abcdef';

test.each([
  ['network', '', '/v2.0'],
  ['network', '/networking/v2.0/', '/networking/v2.0'],
  ['compute', '/compute', '/compute/v2.1'],
  ['compute', '/v2/mine', '/v2.1/mine'],
  ['volume', '/v3', '/v3'],
  ['volume', '/volume', '/volume/v3/mine'],
  ['volume', `/v2/${OTHER}`, `/v3/${OTHER}`],
  ['volume', '/v3/%(project_id)s', '/v3/mine'],
  ['share', '/share/v2/$(tenant_id)s', '/share/v2/mine'],
  ['image', '/v1/image/', '/v1/image/v2'],
  ['identity', '/identity/v2.0', '/identity/v3'],
  ['loadbalancer', '/load-balancer/v2.0', '/load-balancer/v2/lbaas'],
  ['loadbalancer', '/v2/lbaas', '/v2/lbaas'],
] as const)('the root of %s at %j is %s', (service, path, root) => {
  expect(endpointAt(service, `https://c.test:8443${path}`, 'mine')?.root).toBe(`https://c.test:8443${root}`);
});

function catalogFor(settings: string) {
  const at = (region: string, face: string, host: string) => ({
    region_id: region,
    interface: face,
    url: `http://${host}`,
  });
  const catalog = [
    {
      type: 'network',
      endpoints: [at('B', 'public', 'net-b'), at('A', 'internal', 'inner'), at('A', 'public', 'net-a')],
    },
    { type: 'compute', endpoints: [at('A', 'public', 'nova')] },
    { type: 'volumev2', endpoints: [at('A', 'public', 'old')] },
    { type: 'volumev3', endpoints: [at('A', 'public', 'new')] },
    { type: 'image', endpoints: [{ interface: 'public', region: null, url: 'file:///images' }] },
  ];
  const cloudsYaml = `clouds: {c: {auth_url: "http://keystone", token: t, ${settings}}}`;
  return readCatalog(catalog, parseCredentials({ cloudsYaml, cloudName: 'c' }), 'p');
}

test.each([
  ['', 'network', 'net-a'],
  ['', 'volume', 'new'],
  ['', 'identity', 'keystone'],
  ['region_name: B', 'network', 'net-b'],
  ['interface: internal', 'network', 'inner'],
  ['sharev2_endpoint_override: "http://own"', 'share', 'own'],
] as const)('with %j, %s is at %s', (settings, service, host) => {
  expect(catalogFor(settings).endpoint(service).base).toBe(`http://${host}`);
});

test.each([
  ['', 'loadbalancer', 'unsupported', 'no Octavia (load-balancer) in region A'],
  ['region_name: B', 'compute', 'unsupported', 'no Nova (compute) in region B'],
  ['region_name: a', 'compute', 'misconfigured', 'no region "a": it has A, B'],
  ['interface: admin', 'network', 'misconfigured', 'only internal, public'],
  ['', 'image', 'misconfigured', 'not http or https'],
] as const)('with %j, %s is %s', (settings, service, fault, cause) => {
  expect(() => catalogFor(settings).endpoint(service)).toThrow(
    expect.objectContaining({ fault, message: expect.stringContaining(cause) }),
  );
});
