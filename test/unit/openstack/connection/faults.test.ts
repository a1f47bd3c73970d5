import { expect, test } from 'vitest';
import type { Service } from '../../../../src/openstack/api.ts';
import { replyError } from '../../../../src/openstack/connection/faults.ts';

const neutron = (type: string, message = 'Words.') => ({ NeutronError: { type, message, detail: '' } });
const named = (name: string, message: string) => ({ [name]: { code: 0, message } });
const webob = (message: string) => ({
  message: `${message}<br /><br />\n\n\n`,
  code: '404 Not Found',
  title: 'Not Found',
});
const pecan = (description: string | null) => ({ code: 404, title: 'Not Found', description });
const wsme = (faultstring: string) => ({ faultcode: 'Client', faultstring, debuginfo: 'Traceback' });
const keystone = (message: string) => ({ error: { code: 0, title: 'Title', message } });
const NO_ROUTE = 'The resource could not be found.';

function errorFor(service: Service, status: number, json: unknown, asked = {}) {
  const url = new URL('http://cloud.test/v2/things/1');
  return replyError({ service, method: 'GET', url, ...asked }, { status, json, date: 0, requestId: 'req-1' });
}

test.each<[string, Service, number, unknown]>([
  ['missing', 'network', 404, neutron('PortNotFound')],
  ['missing', 'compute', 404, named('itemNotFound', 'Instance 1 could not be found.')],
  ['missing', 'image', 404, webob('No image found with ID 1')],
  ['missing', 'loadbalancer', 404, wsme('Load Balancer 1 not found.')],
  ['missing', 'loadbalancer', 404, pecan('Pool 1 not found.')],
  ['missing', 'identity', 404, keystone('Could not find project: 1.')],
  ['unsupported', 'network', 404, neutron('HTTPNotFound', NO_ROUTE)],
  ['unsupported', 'network', 404, pecan(null)],
  ['unsupported', 'network', 404, keystone('A gateway has no such route')],
  ['unsupported', 'compute', 404, webob(NO_ROUTE)],
  ['unsupported', 'compute', 404, named('itemNotFound', NO_ROUTE)],
  ['unsupported', 'image', 404, webob(NO_ROUTE)],
  ['unsupported', 'loadbalancer', 404, pecan('')],
  ['unsupported', 'compute', 406, named('computeFault', 'Version 2.200 is not supported by the API.')],
  ['unsupported', 'compute', 400, named('badRequest', 'The requested availability zone is not available')],
  ['unsupported', 'volume', 400, named('badRequest', "Availability zone 'az2' is invalid.")],
  [
    'unsupported',
    'volume',
    400,
    named('badRequest', "Volume type is only supported in these availability zones: ['az2']"),
  ],
  ['unsupported', 'loadbalancer', 400, wsme('Validation failure: Invalid availability zone.')],
  [
    'unsupported',
    'loadbalancer',
    400,
    wsme('The selected availability_zone is not allowed in this deployment: az2'),
  ],
  ['unsupported', 'loadbalancer', 400, wsme("Provider 'ovn' is not enabled.")],
  ['missing', 'network', 404, neutron('AvailabilityZoneNotFound')],
  ['unreachable', 'network', 404, undefined],
  ['unreachable', 'image', 404, { message: 'no Route matched with those values' }],
  ['unreachable', 'volume', 400, undefined],
  ['unreachable', 'image', 413, undefined],
  ['unreachable', 'network', 500, neutron('HTTPInternalServerError')],
  ['throttled', 'compute', 429, undefined],
  ['unauthorized', 'compute', 401, keystone('The request you have made requires authentication.')],
  ['misconfigured', 'compute', 301, undefined],
  ['quota', 'network', 409, neutron('OverQuota')],
  ['quota', 'compute', 403, named('forbidden', 'Quota exceeded, too many server groups.')],
  ['quota', 'compute', 403, named('forbidden', 'Maximum number of ports exceeded')],
  ['quota', 'volume', 413, named('overLimit', 'VolumeLimitExceeded')],
  ['quota', 'loadbalancer', 403, wsme('Quota has been met for resources: Load Balancer')],
  [
    'forbidden',
    'compute',
    403,
    named('forbidden', "Policy doesn't allow os_compute_api:os-quota-sets:update"),
  ],
  ['conflict', 'network', 409, neutron('PortInUse')],
  [
    'conflict',
    'network',
    400,
    neutron('ExternalIpAddressExhausted', 'Unable to find any IP address on external network 1.'),
  ],
  [
    'conflict',
    'volume',
    400,
    named('badRequest', 'Invalid volume: Volume status must be available or error'),
  ],
  [
    'conflict',
    'compute',
    400,
    named('badRequest', 'Network 1 requires a subnet in order to boot instances on.'),
  ],
  ['conflict', 'compute', 400, named('badRequest', 'Port 1 is still in use.')],
  ['conflict', 'compute', 400, named('badRequest', 'Invalid volume: volume 1 already attached')],
  ['invalid', 'compute', 400, named('badRequest', 'Invalid input for field/attribute name. Value: in use.')],
  ['invalid', 'compute', 400, named('badRequest', 'Block Device 1 is not bootable.')],
])('%s: %s answers %d %j', (fault, service, status, json) => {
  expect(errorFor(service, status, json).fault).toBe(fault);
});

test('a 404 without words of its own is missing after HEAD, and for a tag in Glance', () => {
  expect(errorFor('identity', 404, undefined, { method: 'HEAD' }).fault).toBe('missing');
  const url = new URL('http://cloud.test/v2/images/1/tags/a');
  expect(errorFor('image', 404, webob(NO_ROUTE), { url }).fault).toBe('missing');
});

test("carries the cloud's words and request ID, on one line", () => {
  expect(errorFor('network', 409, neutron('PortInUse', 'Port 1\n\u001b is in use.'))).toMatchObject({
    message: 'Neutron answered 409 Conflict: Port 1 is in use. (request req-1)',
    details: { status: 409, type: 'PortInUse', requestId: 'req-1' },
  });
});

test("a provider's refusal of a create leaves no doubt, and the amphora's bare 409 is explained", () => {
  const refusal = (reason: string, method = 'POST') =>
    errorFor('loadbalancer', 500, wsme(`Provider 'any' reports error: ${reason}`), { method });
  expect(refusal("Quota exceeded for resources: ['port'].").fault).toBe('quota');
  expect(refusal('ConflictException: 409')).toMatchObject({
    fault: 'conflict',
    message: expect.stringContaining('the VIP address is taken'),
  });
  expect(refusal('Words.', 'DELETE').fault).toBe('unreachable');
});

test('echoes nothing but an OpenStack error', () => {
  expect(errorFor('compute', 500, { message: 'internal data' }).message).not.toContain('internal data');
});

test.each([
  [String.raw`back\slash pass`, String.raw`'back\\slash pass'`],
  ['a final newline\n', String.raw`'a final newline\n'`],
  [`it's "both" quotes`, String.raw`'it\'s "both" quotes'`],
  ['no\u00a0break, zero\u200bwidth é', String.raw`'no\xa0break, zero\u200bwidth é'`],
])('hides the password %j as Keystone quotes it', (password, quoted) => {
  const dump =
    "Failed validating 'maxLength' in schema:\n    {}\n\nOn instance:\n    ('a final '\n     'newline')";
  const said = keystone(`Invalid input for field 'password': ${quoted} is too long\n\n${dump}`);
  expect(errorFor('identity', 400, said, { body: { user: { password } } }).message).toBe(
    "Keystone answered 400 Bad Request: Invalid input for field 'password': '***' is too long (request req-1)",
  );
});

test('hides the URL that Glance was asked to fetch', () => {
  const uri = 'https://images.test/disk?signature=hush';
  const { message } = errorFor('image', 500, webob(`Cannot fetch ${uri}`), { body: { method: { uri } } });
  expect(message).toContain('Cannot fetch ***');
});

test("hides an EC2 credential's keys", () => {
  const blob = '{"access":"a","secret":"hush"}';
  const said = keystone(`{'blob': '${blob}'} is not valid under any of the given schemas`);
  const { message } = errorFor('identity', 400, said, { body: { credential: { blob } } });
  expect(message).toContain("{'blob': '***'}");
});

test('hides the secrets that a complaint quotes, and only those', () => {
  const body = {
    server: { user_data: 'I2Nsb3VkLWNvbmZpZw' },
    password: { user: { name: 'demo', password: 'a' } },
  };
  const asked = { body, headers: { 'x-auth-token': 'gAAAAAtoken' } };
  const { message } = errorFor(
    'compute',
    400,
    named('badRequest', "I2Nsb3VkLWNvbmZpZw, 'a', gAAAAAtoken: bad for demo"),
    asked,
  );
  expect(message).toContain("***, '***', ***: bad for demo");
});
