// Resources that are made anew when what they follow changes: certificates, and members that name a port.
import { expect, test } from 'vitest';
import { isAtRest } from '../../src/cli/local/at-rest.ts';
import { listeners } from '../../src/openstack/services/load-balancers.ts';
import { TLS } from '../support/certificates.ts';
import { complaints } from '../support/complaints.ts';
import { clear, trial } from './rig/trial.ts';
import { putAll } from './scenarios/kinds.ts';

const balancer = [
  ['Network', 'net', {}],
  ['Subnet', 'sub', { networkRef: 'net', ipVersion: 4, cidr: '10.1.0.0/24' }],
  ['LoadBalancer', 'lb', { vipSubnetRef: 'sub' }],
];
const https = { loadBalancerRef: 'lb', protocol: 'TERMINATED_HTTPS' };
const site = [
  ...balancer,
  ['Secret', 'tls', TLS.a],
  ['Secret', 'other', TLS.c],
  ['Certificate', 'it', { secretRef: 'tls' }],
  ['Certificate', 'other', { secretRef: 'other' }],
  ['Listener', 'main', { ...https, port: 443, certificateRef: 'it' }],
  ['Listener', 'sni', { ...https, port: 444, certificateRef: 'other', sniCertificateRefs: ['it'] }],
];

const inWorldOf = (objects, work) =>
  trial('renewal', {}, async (world) => {
    await putAll(objects)(world);
    await world.settle();
    expect(await complaints(world)).toEqual([]);
    await work(world);
    await clear(world);
  });

const idOf = async (world, kind, name) => (await world.get(kind, name)).status.id;
const stored = (world) => world.cloud.inventory().secrets.map(({ id }) => id);
const served = (world) =>
  world.cloud
    .inventory()
    .listeners.flatMap((each) => [each.default_tls_container_ref, ...each.sni_container_refs])
    .map((url) => url.split('/').at(-1));
const conditionsOf = async (world, kind, name) => {
  const [available, progressing] = (await world.get(kind, name)).status.conditions;
  return [available.status, progressing.message];
};

test('no listener is ever left with a deleted certificate, wherever a renewal crashes', () =>
  inWorldOf(site, async (world) => {
    const dangling = [];
    let hasCrashed = true;
    let crashes = 0;
    for (; hasCrashed; crashes++) {
      const former = await idOf(world, 'Certificate', 'it');
      let writes = 0;
      hasCrashed = false;
      world.weather.call = () => async (call) => {
        const reply = await call.perform();
        if (!call.changing) return reply;
        dangling.push(...served(world).filter((id) => !stored(world).includes(id)));
        if (writes++ === crashes) {
          hasCrashed = true;
          call.crash();
        }
        return reply;
      };
      await world.secret('tls', crashes % 2 ? TLS.a : TLS.b);
      await world.settle();
      const [it, other] = [await idOf(world, 'Certificate', 'it'), await idOf(world, 'Certificate', 'other')];
      expect(it).not.toBe(former);
      expect(stored(world)).toEqual([other, it]);
      expect(served(world).filter((id) => id === it)).toHaveLength(2);
      expect(await complaints(world)).toEqual([]);
    }
    world.weather.call = () => undefined;
    expect(crashes).toBeGreaterThan(10);
    expect(dangling).toEqual([]);
  }));

test('up does not take a certificate for ready while its new Secret has not been acted on', () =>
  inWorldOf(
    [
      ['Secret', 'tls', TLS.a],
      ['Certificate', 'it', { secretRef: 'tls' }],
    ],
    async (world) => {
      const former = await idOf(world, 'Certificate', 'it');
      await world.secret('tls', TLS.b);
      expect(await complaints(world)).toEqual([]);
      while (!(await isAtRest(world.controllers.engine, world.client))) await world.wait(20);
      expect(await idOf(world, 'Certificate', 'it')).not.toBe(former);
    },
  ));

test('a Secret that is relabelled, spoilt or deleted leaves the certificate in service', () =>
  inWorldOf(site, async (world) => {
    const before = stored(world);
    const cases = [
      [{ ...TLS.a, note: 'x' }, 'OpenStack resource is up to date'],
      [
        { ...TLS.b, 'tls.key': TLS.a['tls.key'] },
        /tls.key of Secret\/tls is not the key of the first certificate/,
      ],
      [{ ...TLS.b, 'tls.key': 'hush!!' }, /tls.key of Secret\/tls is not a private key/],
      [{ ...TLS.b, 'tls.crt': TLS.b['tls.key'] }, /tls.crt of Secret\/tls is not a certificate/],
      [undefined, 'Waiting for Secret/tls to be created'],
    ];
    for (const [data, said] of cases) {
      await (data ? world.secret('tls', data) : world.delete('Secret', 'tls'));
      await world.settle();
      expect(await conditionsOf(world, 'Certificate', 'it')).toEqual(['True', expect.stringMatching(said)]);
      expect(stored(world)).toEqual(before);
    }
  }));

test('a refusal that quotes the bundle does not pass it on, and the former certificate stays available', () =>
  inWorldOf(site, async (world) => {
    const { cloud } = world;
    const handle = cloud.handle.bind(cloud);
    cloud.handle = async (request) =>
      request.service === 'keymanager' && request.method === 'POST'
        ? {
            status: 400,
            body: { code: 400, title: 'Bad Request', description: `'${request.body.payload}' is bad` },
          }
        : handle(request);
    const id = await idOf(world, 'Certificate', 'it');
    await world.secret('tls', TLS.b);
    await world.settle();
    expect(await conditionsOf(world, 'Certificate', 'it')).toEqual([
      'True',
      expect.stringContaining("'***' is bad"),
    ]);
    await world.secret('tls', TLS.a);
    await world.settle();
    expect([await idOf(world, 'Certificate', 'it'), await complaints(world)]).toEqual([id, []]);
  }));

test("a certificate that somebody else's listener serves is kept, and is taken back with its Secret", () =>
  inWorldOf(site, async (world) => {
    const first = await idOf(world, 'Certificate', 'it');
    const theirs = await listeners.create(world.api, {
      loadbalancer_id: await idOf(world, 'LoadBalancer', 'lb'),
      protocol: 'TERMINATED_HTTPS',
      protocol_port: 8443,
      certificate_id: first,
    });
    await world.settle();
    await world.secret('tls', TLS.b);
    await world.settle();
    expect(await conditionsOf(world, 'Certificate', 'it')).toEqual([
      'True',
      `Waiting for listener ${theirs.id} to stop serving certificate ${first}`,
    ]);
    expect(stored(world)).toHaveLength(3);

    await world.secret('tls', TLS.a);
    await world.settle();
    expect([await idOf(world, 'Certificate', 'it'), stored(world).length]).toEqual([first, 2]);
    await listeners.remove(world.api, theirs);
    await world.settle();
  }));

const portAt = (ip) => ['Port', 'web', { networkRef: 'net', addresses: [{ subnetRef: 'sub', ip }] }];

test("a member follows its port's address, and the pool is never empty", () =>
  inWorldOf(
    [
      ...balancer,
      portAt('10.1.0.50'),
      ['Pool', 'pool', { loadBalancerRef: 'lb', protocol: 'TCP', algorithm: 'ROUND_ROBIN' }],
      ['Member', 'it', { poolRef: 'pool', portRef: 'web', port: 80 }],
    ],
    async (world) => {
      const addresses = () => (world.cloud.inventory().members ?? []).map(({ address }) => address).join();
      const seen = new Set();
      world.weather.call = () => void seen.add(addresses());
      await putAll([portAt('10.1.0.51')])(world);
      await world.settle();
      expect([...seen]).toEqual(['10.1.0.50', '10.1.0.50,10.1.0.51', '10.1.0.51']);
      expect((await world.get('Member', 'it')).status.resource.subnetID).toBe(
        await idOf(world, 'Subnet', 'sub'),
      );
      expect(await complaints(world)).toEqual([]);
    },
  ));
