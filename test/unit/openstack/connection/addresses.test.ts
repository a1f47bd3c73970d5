import { connect as dial, getDefaultAutoSelectFamilyAttemptTimeout } from 'node:net';
import { text } from 'node:stream/consumers';
import { describe, expect, test } from 'vitest';
import { selfSignedCertificate } from '../../../../src/common/certificates.ts';
import { silentLog } from '../../../../src/common/log.ts';
import { addressPolicy } from '../../../../src/openstack/connection/addresses.ts';
import { proxyFor, proxyFromEnv } from '../../../../src/openstack/connection/proxy.ts';
import { certificateChain } from '../../../support/chain.ts';
import { PORTS, connected, connector, failureOf, fakeCloud, serve } from './harness.ts';

const byDefault = addressPolicy({ allow: [], deny: [] });

describe('addressPolicy', () => {
  test.each([
    '127.0.0.1',
    '127.9.9.9',
    '0.0.0.0',
    '169.254.169.254',
    '224.0.0.1',
    '::',
    '::1',
    'fe80::1%eth0',
    '::ffff:127.0.0.1',
    '::ffff:a9fe:a9fe',
    '::7f00:1',
    '64:ff9b::7f00:1',
    '127.1',
    'localhost',
    '',
  ])('refuses %j by default', (address) => {
    expect(byDefault.permits(address)).toBe(false);
  });

  test.each(['10.0.0.1', '192.168.1.1', '203.0.113.7', 'fd00::1', '2001:db8::1', '::ffff:10.0.0.1'])(
    'permits %s by default',
    (address) => {
      expect(byDefault.permits(address)).toBe(true);
    },
  );

  test('lets the narrowest network decide, and deny win a tie', () => {
    const policy = addressPolicy({
      allow: ['10.0.0.0/8', '127.0.0.0/8', '192.0.2.0/24'],
      deny: ['0.0.0.0/0', '::ffff:10.96.0.0/108', '192.0.2.0/24'],
    });
    const addresses = [
      '10.1.1.1',
      '::ffff:127.0.0.1',
      '10.96.0.1',
      '203.0.113.7',
      '192.0.2.1',
      '0.0.0.0',
      '::1',
    ];
    expect(addresses.filter((address) => policy.permits(address))).toEqual(['10.1.1.1', '::ffff:127.0.0.1']);
  });

  test.each(['10.0.0.0/33', '10/8', 'example.com', '10.0.0.0/', '::/129', ''])('throws on %j', (cidr) => {
    expect(() => addressPolicy({ allow: [], deny: [cidr] })).toThrow(`"${cidr}" is not a network`);
  });
});

describe('dialling', () => {
  test.each(['127.0.0.1', 'localhost', '[::ffff:127.0.0.1]', '2130706433'])(
    'never connects to an auth URL or a download at %s',
    async (host) => {
      const cloud = await fakeCloud();
      let connections = 0;
      cloud.server.on('connection', () => connections++);
      const url = `http://${host}:${cloud.port}`;
      const api = connector({ policy: byDefault }).connect(url);
      const message = expect.stringContaining('--allow-networks');
      expect(await failureOf(api.scope())).toMatchObject({ fault: 'misconfigured', message });
      expect(await failureOf(api.download(url))).toMatchObject({ fault: 'forbidden', message });
      expect(connections).toBe(0);
    },
  );

  test('dials a name whose address is allowed', async () => {
    const { cloud, connect } = await connected();
    expect(await connect(`http://localhost:${cloud.port}`).scope()).toHaveProperty('userId', 'u');
  });

  test('checks what a catalog or a redirect names', async () => {
    const other = await serve((_, response) => response.end('{}'));
    const location = `http://[::ffff:127.0.0.1]:${other.port}`;
    const policy = { permits: (address: string) => address === '127.0.0.1' };
    const { api, cloud } = await connected((_, response) => response.writeHead(302, { location }).end(), {
      policy,
    });
    cloud.keystone.origin = location;
    expect((await failureOf(api.request(PORTS))).fault).toBe('misconfigured');
    expect((await failureOf(api.download(`${cloud.url}/disk`))).fault).toBe('forbidden');
    expect(other.seen).toEqual([]);
  });
});

test("each of a host's addresses has time for a long way and a lost packet", () => {
  expect(getDefaultAutoSelectFamilyAttemptTimeout()).toBeGreaterThanOrEqual(1500);
});

describe('TLS', () => {
  test('trusts the cacert, else the default bundle, and shares no trust between credentials', async () => {
    const certificate = await selfSignedCertificate({ names: ['127.0.0.1'], days: 1 });
    const stranger = await selfSignedCertificate({ names: ['127.0.0.1'], days: 1 });
    const { url } = await fakeCloud((_, response) => response.end('disk'), certificate);
    const { connect } = connector();
    const untrusted = /certificate is not trusted/;

    await connect(url, {}, certificate.cert).scope();
    await connect(url, { verify: false }).scope();
    await expect(connect(url).scope()).rejects.toThrow(untrusted);

    const withDefault = connector({ defaultCaCerts: certificate.cert });
    await withDefault.connect(url).scope();
    await expect(withDefault.connect(url, {}, stranger.cert).scope()).rejects.toThrow(untrusted);

    expect(await text(await connect(url, {}, certificate.cert).download(url))).toBe('disk');
    await expect(connect(url, { verify: false }).download(url)).rejects.toThrow(untrusted);
  });

  test('any certificate of the chain is an anchor, and none of another chain', async () => {
    const [{ served, anchors }, other] = await Promise.all([certificateChain(), certificateChain()]);
    const { url } = await fakeCloud(undefined, served);
    const { connect } = connector();
    for (const anchor of anchors) await connect(url, {}, anchor).scope();
    for (const anchor of other.anchors)
      await expect(connect(url, {}, anchor).scope()).rejects.toThrow(/certificate/);
  });

  test('what is no certificate in a cacert is passed over, with a warning', async () => {
    const certificate = await selfSignedCertificate({ names: ['127.0.0.1'], days: 1 });
    const { url } = await fakeCloud(undefined, certificate);
    const warnings = [];
    const log = { ...silentLog, warn: (_, message) => warnings.push(message) };
    const damaged = '-----BEGIN CERTIFICATE-----\nAA\n-----END CERTIFICATE-----\n';

    await connector({ log, defaultCaCerts: certificate.cert }).connect(url, {}, 'null').scope();
    await connector({ log })
      .connect(url, {}, damaged + certificate.cert)
      .scope();
    await expect(connector({ log, defaultCaCerts: '-' }).connect(url).scope()).rejects.toThrow(/not trusted/);
    expect(warnings).toEqual([
      'cacert holds no PEM certificate, so the default authorities are trusted',
      'certificate 1 in cacert is damaged, and is not trusted',
      'the default CA bundle holds no PEM certificate, so the default authorities are trusted',
    ]);
  });
});

describe('proxies', () => {
  test('come from the environment in either case', () => {
    expect(proxyFromEnv({ http_proxy: 'p.test:3128', HTTPS_PROXY: 'https://s.test', no_proxy: 'a' })).toEqual(
      {
        http: 'http://p.test:3128/',
        https: 'https://s.test/',
        no: 'localhost,127.0.0.0/8,::1,a',
      },
    );
    expect(() => proxyFromEnv({ HTTP_PROXY: 'ftp://u:secret@p' })).toThrow(
      /^HTTP_PROXY is not an http:\/\/ or https:\/\/ URL$/,
    );
  });

  test.each([
    ['https://a.test', undefined],
    ['https://deep.a.test.', undefined],
    ['https://nota.test', 'secure'],
    ['http://x.b.test', undefined],
    ['http://c.test:5000', undefined],
    ['http://c.test', 'plain'],
    ['http://10.2.3.4:80', undefined],
    ['http://[fd00::1]:5000', undefined],
    ['http://[fd00::2]', 'plain'],
  ])('%s goes by %s', (url, proxy) => {
    const settings = {
      http: 'plain',
      https: 'secure',
      no: 'A.test, *.b.test,c.test:5000,10.0.0.0/8,fd00::1,',
    };
    expect(proxyFor(settings, new URL(url))).toBe(proxy);
    expect(proxyFor({ ...settings, no: '*' }, new URL(url))).toBeUndefined();
  });

  test('are asked for http in plain, and for no refused address', async () => {
    const origin = await serve((_, response) => response.end('direct'));
    const proxy = await serve((_, response) => response.end('proxied'));
    const settings = { http: proxy.url.replace('//', '//me:pw@') };
    expect(await text(await connector({ proxy: settings }).connect(origin.url).download(origin.url))).toBe(
      'proxied',
    );

    const api = connector({ policy: byDefault, proxy: settings }).connect(origin.url);
    for (const url of [origin.url, `http://localhost:${origin.port}`]) {
      expect((await failureOf(api.download(url))).fault).toBe('forbidden');
    }
    expect(proxy.seen.map(({ url, headers }) => [url, headers['proxy-authorization']])).toEqual([
      [`${origin.url}/`, `Basic ${btoa('me:pw')}`],
    ]);
  });

  test("tunnel https, under the cloud's own CA", async () => {
    const certificate = await selfSignedCertificate({ names: ['127.0.0.1'], days: 1 });
    const cloud = await fakeCloud(undefined, certificate);
    const proxy = await serve((_, response) => response.writeHead(405).end());
    const tunnels: unknown[] = [];
    proxy.server.on('connect', (request, socket) => {
      tunnels.push(request.url);
      socket.write('HTTP/1.1 200 OK\r\n\r\n');
      const onward = dial(cloud.port, '127.0.0.1').on('error', () => socket.destroy());
      socket
        .on('error', () => onward.destroy())
        .pipe(onward)
        .pipe(socket);
    });
    const { connect } = connector({ proxy: { https: proxy.url } });
    expect(await connect(cloud.url, {}, certificate.cert).scope()).toHaveProperty('userId', 'u');
    expect(tunnels).toEqual([`127.0.0.1:${cloud.port}`]);
  });
});
