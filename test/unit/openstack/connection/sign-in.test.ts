// OpenID Connect and client certificates. test/cloud/federation.test.ts has the former against a real Keystone.
import { describe, expect, test } from 'vitest';
import { selfSignedCertificate } from '../../../../src/common/certificates.ts';
import { clientCertificateOf } from '../../../../src/openstack/connection/client-certificate.ts';
import { pemFilesIn } from '../../../../src/resources/credentials.ts';
import { certificateChain } from '../../../support/chain.ts';
import { CLIENT, identityProvider, USER } from '../../../support/identity-provider.ts';
import { connector, failureOf, fakeCloud, json, PORTS } from './harness.ts';

describe('OpenID Connect', () => {
  async function federated(settings) {
    const provider = await identityProvider();
    const cloud = await fakeCloud((_, response) =>
      json(response, 201, {}, { 'x-subject-token': 'unscoped' }),
    );
    const { discovery_endpoint } = provider;
    const usual = {
      auth_type: 'v3oidcclientcredentials',
      identity_provider: 'our sso/1',
      protocol: 'openid',
      discovery_endpoint,
      ...CLIENT,
    };
    const { clock, connect } = connector();
    return { provider, cloud, clock, api: connect(cloud.url, { ...usual, ...settings?.(provider) }) };
  }

  test("trades the provider's token for Keystone's, and does so again when that expires", async () => {
    const { provider, cloud, clock, api } = await federated();
    expect(await api.scope()).toMatchObject({ projectId: 'p' });
    expect(cloud.paths()).toEqual([
      '/v3/OS-FEDERATION/identity_providers/our%20sso%2F1/protocols/openid/auth',
    ]);
    expect(cloud.calls[0].headers.authorization).toMatch(/^Bearer ey/);
    clock.advance(3_600_000);
    await api.scope();
    expect(provider.forms).toEqual(
      Array(2).fill({ grant_type: 'client_credentials', scope: 'openid profile' }),
    );
  });

  test("sends a user's password as it is typed", async () => {
    const { provider, api } = await federated(({ url }) => ({
      auth_type: 'v3oidcpassword',
      ...USER,
      openid_scope: 'openid',
      discovery_endpoint: null,
      access_token_endpoint: `${url}/token`,
    }));
    await api.scope();
    expect(provider.forms).toEqual([
      { grant_type: 'password', scope: 'openid', ...USER, client_id: 'moorage' },
    ]);
  });

  test.for([
    {
      wrong: () => ({ client_secret: 'hush!!' }),
      fault: 'unauthorized',
      says: /provider at \S+ answered 401 invalid_client; check the client, its secret, the user and openid_scope$/,
    },
    {
      wrong: ({ url }) => ({ discovery_endpoint: url }),
      fault: 'misconfigured',
      says: /names no token_endpoint/,
    },
    {
      wrong: () => ({ access_token_type: 'id_token' }),
      fault: 'misconfigured',
      says: /lacks the token that access_token_type names/,
    },
    {
      wrong: () => ({ auth_type: 'v3oidcaccesstoken', access_token: 'a\nb' }),
      fault: 'misconfigured',
      says: /no bearer token has/,
    },
    // The test's operator may dial 127.0.0.1 alone.
    {
      wrong: ({ url }) => ({ discovery_endpoint: url.replace('0.0.1', '0.0.2') }),
      fault: 'misconfigured',
      says: /does not dial/,
    },
  ])('says $says', async ({ wrong, fault, says }) => {
    const { cloud, api } = await federated(wrong);
    expect(await failureOf(api.scope())).toMatchObject({ fault, message: expect.stringMatching(says) });
    expect(cloud.seen).toEqual([]);
  });
});

describe('a client certificate', () => {
  const issue = (name) => selfSignedCertificate({ names: [name], days: 1 });

  test('is shown to a cloud that demands one, and lent to no other credentials', async () => {
    const [own, { served: client, anchors }] = [await issue('127.0.0.1'), await certificateChain()];
    const cloud = await fakeCloud(undefined, { ...own, ca: anchors[0], requestCert: true });
    const { connect } = connector();
    await connect(cloud.url, {}, own.cert, client).request(PORTS);
    expect((await failureOf(connect(cloud.url, {}, own.cert).scope())).fault).toBe('unreachable');
    expect(cloud.keystone.signIns).toBe(1);
  });

  test('is read as it is saved, and a wrong one is named', async () => {
    const [{ cert, key }, other] = [await issue('client'), await issue('other')];
    expect(clientCertificateOf(`\uFEFF${cert}`.replaceAll('\n', '\r\n'), key)).toEqual({ cert, key });
    expect(clientCertificateOf(`${cert}\n${key}`).key).toContain(key);
    expect(() => clientCertificateOf(cert)).toThrow('key is missing');
    expect(() => clientCertificateOf(key, cert)).toThrow('not a PEM certificate');
    expect(() => clientCertificateOf(cert, other.key)).toThrow('do not belong together');
  });

  test("has either pair of a Secret's keys, and a key alone is something else", () => {
    const filesIn = (data) =>
      pemFilesIn({
        data: Object.fromEntries(Object.entries(data).map(([name, value]) => [name, btoa(value)])),
      });
    expect(filesIn({ cert: 'c', key: 'k' })).toEqual({ cert: 'c', key: 'k' });
    expect(filesIn({ 'tls.crt': 'c', 'tls.key': 'k', key: 'other' })).toEqual({ cert: 'c', key: 'k' });
    expect(filesIn({ key: 'other' })).toEqual({});
  });
});
