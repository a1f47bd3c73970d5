import { mkdirSync, mkdtempSync, rmSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { dirname, join } from 'node:path';
import { describe, expect, onTestFinished, test } from 'vitest';
import { selfSignedCertificate } from '../../../../src/common/certificates.ts';
import { fingerprint, parseCredentials } from '../../../../src/openstack/connection/credentials.ts';
import { cloudInEnvironment, findUserCloud } from '../../../../src/openstack/connection/user-cloud.ts';

const USER = 'username: u, password: hunter2';
const file = (auth: string, rest = '') =>
  `clouds:\n  c: {auth: {auth_url: "https://k.test", ${auth}}, ${rest}}\n`;
const parse = (auth: string, rest = '', extra = {}) =>
  parseCredentials({ cloudsYaml: file(auth, rest), cloudName: 'c', ...extra });
const inDefault = { domain: { id: 'default' } };

describe('parseCredentials', () => {
  test.each(['007', '1.10', '1e5', 'no', '0x1F', '12345678901234567890', '12:30'])(
    'keeps %s as typed',
    (text) => {
      expect(parse(`username: ${text}, password: ${text}, project_name: ${text}`)).toMatchObject({
        identity: { password: { user: { name: text, password: text } } },
        scope: { project: { name: text } },
      });
    },
  );

  test.each([
    ['project_id: p, project_name: x, project_domain_name: D', { project: { id: 'p' } }],
    ['tenant_name: p', { project: { name: 'p', ...inDefault } }],
    [
      'project_name: p, project_domain_name: D, domain_id: x',
      { project: { name: 'p', domain: { name: 'D' } } },
    ],
    ['project_name: p, domain_id: d', { project: { name: 'p', domain: { id: 'd' } } }],
    ['project_name: p, default_domain: d', { project: { name: 'p', domain: { id: 'd' } } }],
    ['domain_name: D', { domain: { name: 'D' } }],
    ['system_scope: all', { system: { all: true } }],
    ['trust_id: t, project_name: p', { 'OS-TRUST:trust': { id: 't' } }],
    ['user_domain_name: D, project_id: ""', undefined],
  ])('scopes %s', (auth, scope) => {
    expect(parse(`${USER}, ${auth}`).scope).toEqual(scope);
  });

  test.each([
    'v3applicationcredential',
    'applicationcredential',
    'V3_Application_Credential',
    'password',
    '~',
  ])('takes an application credential, and no scope, under auth_type %s', (type) => {
    const auth = 'application_credential_id: i, application_credential_secret: s, project_name: p';
    const { identity, scope } = parse(auth, `auth_type: ${type}`);
    expect(identity).toEqual({
      methods: ['application_credential'],
      application_credential: { id: 'i', secret: 's' },
    });
    expect(scope).toBeUndefined();
  });

  test('names the user of an application credential that goes by name', () => {
    expect(
      parse('application_credential_name: n, application_credential_secret: s, user_id: u').identity,
    ).toMatchObject({
      application_credential: { name: 'n', user: { id: 'u' } },
    });
  });

  test('lets auth_type choose among several secrets', () => {
    expect(parse(`${USER}, token: t`).identity.methods).toEqual(['password']);
    expect(parse(`${USER}, token: t`, 'auth_type: v3token').identity).toEqual({
      methods: ['token'],
      token: { id: 't' },
    });
  });

  test('chooses the region and lays its values over the entry', () => {
    const regions =
      'regions: [A, {name: B, values: {interface: internal, auth: {auth_url: "https://{region_name}.test"}}}]';
    expect(parse(USER, regions).region).toBe('A');
    expect(parse(USER, `region_name: C, ${regions}`).region).toBe('C');
    expect(parse(USER, `region_name: C, ${regions}`, { region: 'B' })).toMatchObject({
      region: 'B',
      authUrl: 'https://b.test/v3',
      endpoints: { network: { interface: 'internal' } },
    });
  });

  test('reads interfaces and overrides under every name of a service', () => {
    const rest = `endpoint_type: internalURL, compute_interface: admin, volumev3_endpoint_override: "http://v.test", load-balancer_endpoint_override: "http://l.test"`;
    expect(parse(USER, rest).endpoints).toMatchObject({
      image: { interface: 'internal' },
      compute: { interface: 'admin' },
      volume: { override: 'http://v.test' },
      loadbalancer: { override: 'http://l.test' },
    });
  });

  test.each([
    ['verify: False', false],
    ['verify: "no"', false],
    ['insecure: true', false],
    ['insecure: false', true],
    ['verify: /etc/ca.pem', true],
  ])('reads %s', (rest, verify) => {
    expect(parse(USER, rest).verify).toBe(verify);
  });

  test('gives equal credentials one fingerprint, however they are written', async () => {
    const { cert } = await selfSignedCertificate({ names: ['k.test'], days: 1 });
    const untidy = `\uFEFF---
base: &base
  Auth-URL: https://K.test:443/v3/
clouds:
  broken: {auth: 7}
  other:
    cacert: /no/such/file
    interface: Public
    password: hunter2 # at the upper level
    auth: {<<: *base, username: u, user_domain_id: default}
---
`.replaceAll('\n', '\r\n');
    const cacert = `# Our CA\r\n${cert.replaceAll('\n', '\r\n')}`;
    const print = fingerprint(parseCredentials({ cloudsYaml: untidy, cloudName: 'other', cacert }));
    expect(print).toBe(fingerprint(parse(USER, '', { cacert: cert })));
    expect(print).not.toBe(fingerprint(parse(USER)));
    expect(print).not.toBe(fingerprint(parse(`${USER}3`, '', { cacert: cert })));
    expect(print).not.toBe(fingerprint(parse(USER, '', { cacert: cert, region: 'B' })));
  });

  test.each([
    [{ cloudsYaml: '' }, 'no entries under a top-level "clouds:" key'],
    [{ cloudName: 'constructor' }, 'has no cloud "constructor": it has "c"'],
    [{ cloudsYaml: `${file(USER)}---\n${file(USER)}` }, 'clouds.yaml:4: cloud "c" is defined twice'],
    [{ cloudsYaml: file('password: *hunter2') }, 'clouds.yaml:2: '],
    [{ cloudsYaml: file('username: u, password: [hunter2]') }, 'password is a list or a mapping'],
    [{ cloudsYaml: file('username: u') }, 'auth has no password'],
    [{ cloudsYaml: file('password: hunter2') }, 'no username or user_id'],
    [{ cloudsYaml: file('application_credential_secret: hunter2') }, 'no application_credential_id'],
    [{ cloudsYaml: file(USER, 'auth_type: v3samlpassword') }, 'auth_type "v3samlpassword" is not supported'],
    [
      { cloudsYaml: file(USER, 'auth_type: v3oidcpassword') },
      'auth has no identity_provider, which v3oidcpassword needs',
    ],
    [{ cloudsYaml: file(USER, 'interface: outer') }, 'interface "outer"'],
    [{ cloudsYaml: file(USER, 'verify: maybe') }, 'verify is neither'],
    [{ cloudsYaml: file(USER, 'image_endpoint_override: glance') }, 'image_endpoint_override is not'],
    [{ cloudsYaml: file(USER).replace('https://', 'ftp://u:hunter2@') }, 'auth_url is not'],
    [{ cloudsYaml: 'clouds: {c: {profile: vendor}}' }, 'auth_url is missing; vendor profiles'],
  ])('refuses %j', (source, cause) => {
    const read = () => parse(USER, '', source);
    expect(read).toThrow(
      expect.objectContaining({ fault: 'misconfigured', message: expect.stringContaining(cause) }),
    );
    expect(read).not.toThrow(/hunter2/);
  });
});

describe('findUserCloud', () => {
  function homeWith(files: Record<string, string>): string {
    const home = mkdtempSync(join(tmpdir(), 'moorage-home-'));
    onTestFinished(() => rmSync(home, { recursive: true }));
    for (const [name, text] of Object.entries(files)) {
      mkdirSync(dirname(join(home, name)), { recursive: true });
      writeFileSync(join(home, name), text);
    }
    return home;
  }

  test('gives one entry that stands alone, with secure.yaml and the CA file taken in', () => {
    const HOME = homeWith({
      '.config/openstack/clouds.yaml': `${file('username: u', 'cacert: ~/ca.pem, verify: true')}  other: {password: private}`,
      '.config/openstack/secure.yml': 'clouds: {c: {auth: {password: 007}}}',
      'ca.pem': 'the CA',
    });
    const { cloudsYaml, cacert } = findUserCloud('c', { HOME });
    expect(cacert).toBe('the CA');
    expect(cloudsYaml).toContain('verify: true');
    expect(cloudsYaml).not.toMatch(/private|ca\.pem/);
    expect(parseCredentials({ cloudsYaml, cloudName: 'c' })).toEqual(parse('username: u, password: 007'));
  });

  test("Horizon's file takes OS_PASSWORD, or else what is typed, and no other file does", () => {
    const read = (auth, env = {}) => {
      const HOME = homeWith({ '.config/openstack/clouds.yaml': file(auth) });
      return parseCredentials({ ...findUserCloud('c', { HOME, ...env }, () => 'typed'), cloudName: 'c' });
    };
    expect(read('username: u', { OS_PASSWORD: '007' })).toEqual(parse('username: u, password: 007'));
    expect(read('username: u')).toEqual(parse('username: u, password: typed'));
    expect(read('username: u', { OS_PASSWORD: '007', OS_AUTH_URL: 'https://other.example/v3' })).toEqual(
      parse('username: u, password: typed'),
    );
    expect(read('username: u, password: own', { OS_PASSWORD: 'other' })).toEqual(
      parse('username: u, password: own'),
    );
  });

  test('an openrc environment is a cloud of its own', () => {
    const env = {
      OS_AUTH_URL: 'https://cloud.example/v3',
      OS_USERNAME: 'u',
      OS_PASSWORD: '007',
      OS_PROJECT_ID: 'p',
      OS_USER_DOMAIN_NAME: 'D',
      OS_REGION_NAME: 'Two',
      OS_INTERFACE: 'internal',
      OS_TOKEN: '',
    };
    const cloudName = cloudInEnvironment(env);
    expect(parseCredentials({ ...findUserCloud(cloudName, env), cloudName })).toMatchObject({
      identity: { password: { user: { name: 'u', password: '007', domain: { name: 'D' } } } },
      scope: { project: { id: 'p' } },
      region: 'Two',
      endpoints: { compute: { interface: 'internal' } },
    });
    expect([cloudInEnvironment({ ...env, OS_CLOUD: 'c' }), cloudInEnvironment({ OS_CLOUD: '' })]).toEqual([
      'c',
      undefined,
    ]);
  });

  test('prefers OS_CLIENT_CONFIG_FILE, then XDG_CONFIG_HOME', () => {
    const HOME = homeWith({
      '.config/openstack/clouds.yaml': file('username: home'),
      'xdg/openstack/clouds.yaml': file('username: xdg'),
      'chosen.yaml': file('username: chosen'),
    });
    const env = { HOME, XDG_CONFIG_HOME: join(HOME, 'xdg') };
    const chosen = (name: string) => findUserCloud('c', { ...env, OS_CLIENT_CONFIG_FILE: join(HOME, name) });
    expect(findUserCloud('c', env).cloudsYaml).toContain('xdg');
    expect(chosen('chosen.yaml').cloudsYaml).toContain('chosen');
    expect(() => chosen('typo.yaml')).toThrow(/cannot read .*typo.yaml: ENOENT/);
    expect(() => findUserCloud('d', env)).toThrow(/xdg.openstack.clouds.yaml has no cloud "d": it has "c"/);
  });
});
