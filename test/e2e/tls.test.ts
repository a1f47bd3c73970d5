import { describe, expect } from 'vitest';
import { certificates } from '../../src/openstack/services/certificates.ts';
import { TLS } from '../support/certificates.ts';
import { actionsIn, applyAll, commandsFor, manifest, settleAll } from '../support/commands.ts';
import { moveToOwnProject } from '../support/own-project.ts';
import { lacks } from '../support/services.ts';
import { externalNetwork } from '../support/topology.ts';
import { test } from '../support/world.ts';

const pool = { protocol: 'HTTP', algorithm: 'ROUND_ROBIN' };
const https = { loadBalancerRef: 'web', protocol: 'TERMINATED_HTTPS', port: 443, certificateRef: 'shop' };
const rules = [
  { type: 'PATH', compareType: 'STARTS_WITH', value: '/api' },
  { type: 'HEADER', key: 'X-Beta', compareType: 'EQUAL_TO', value: 'no', invert: true },
];
const toPool = {
  listenerRef: 'web',
  action: 'REDIRECT_TO_POOL',
  redirectPoolRef: 'api',
  position: 20,
  rules,
};
const member = { poolRef: 'web', portRef: 'web', port: 8080 };
const site = [
  ['Network', 'net', {}],
  ['Subnet', 'sub', { networkRef: 'net', ipVersion: 4, cidr: '10.7.0.0/24', routerRef: 'out' }],
  ['Router', 'out', { externalGateways: [{ networkRef: externalNetwork }] }],
  ['Port', 'web', { networkRef: 'net', addresses: [{ subnetRef: 'sub' }] }],
  ['Certificate', 'shop', { secretRef: 'shop' }],
  ['Certificate', 'blog', { secretRef: 'blog' }],
  ['LoadBalancer', 'web', { vipSubnetRef: 'sub' }],
  ['Listener', 'web', { ...https, sniCertificateRefs: ['blog'] }],
  ['Pool', 'web', { ...pool, listenerRef: 'web' }],
  ['Pool', 'api', { ...pool, loadBalancerRef: 'web' }],
  ['Member', 'web', member],
  ['L7Policy', 'api', toPool],
  ['L7Policy', 'deny', { listenerRef: 'web', action: 'REJECT', position: 10, rules: [rules[0]] }],
  ['FloatingIP', 'web', { floatingNetworkRef: externalNetwork, loadBalancerRef: 'web' }],
];

describe.skipIf(await lacks('barbican'))('a public load balancer that terminates TLS', () => {
  test('is one apply, and follows its Secret as the plan says', { timeout: 900_000 }, async ({ world }) => {
    await moveToOwnProject(world);
    const commands = commandsFor(world);
    const { plan } = commands;
    const shown = async (kind, name) => (await world.settled(kind, name)).status;
    await world.secret('shop', TLS.a);
    await world.secret('blog', TLS.b);
    const objects = site.map((each) => manifest(world, ...each));
    expect([...new Set(Object.values(actionsIn(await plan(objects))))]).toEqual(['create']);
    await applyAll(world, objects);
    for (const object of objects) await settleAll(world, [object]);

    const former = await shown('Certificate', 'shop');
    expect((await shown('FloatingIP', 'web')).resource.portID).toBe(
      (await shown('LoadBalancer', 'web')).resource.vipPortID,
    );
    expect((await shown('Member', 'web')).resource.address).toBe(
      (await shown('Port', 'web')).resource.fixedIPs[0].ip,
    );
    await world.until('L7Policy', 'api', ({ status }) =>
      expect(status.resource).toMatchObject({ position: 2, adminStateUp: true, rules: rules.toReversed() }),
    );

    const metadata = { name: 'shop', namespace: world.namespace };
    const renewal = await plan([
      ...objects,
      { apiVersion: 'v1', kind: 'Secret', metadata, stringData: TLS.c },
    ]);
    const updates = renewal.json.steps.filter(({ action }) => !['none', 'store'].includes(action));
    expect(
      updates.map(({ kind, action, changes }) => [kind, action, ...changes.map(({ field }) => field)]),
    ).toEqual([
      ['Certificate', 'update', 'fingerprint'],
      ['Listener', 'update', 'certificate_id'],
    ]);
    await world.secret('shop', TLS.c);
    await world.until('Certificate', 'shop', ({ status }) => expect(status.id).not.toBe(former.id));
    const { id } = await shown('Certificate', 'shop');
    expect(await certificates.get(world.api, former.id)).toBeUndefined();
    expect((await shown('Listener', 'web')).resource).toMatchObject({
      certificateID: id,
      sniCertificateIDs: [(await shown('Certificate', 'blog')).id],
    });

    const moved = { redirectURL: 'https://a.invalid', redirectHTTPCode: 301, action: 'REDIRECT_TO_URL' };
    await world.manage('L7Policy', 'api', { listenerRef: 'web', ...moved, position: 5, rules: [rules[0]] });
    const { resource, drift } = await shown('L7Policy', 'api');
    expect([resource, drift]).toMatchObject([{ ...moved, rules: [rules[0]] }, undefined]);
    await world.until('L7Policy', 'deny', ({ status }) => expect(status.resource.position).toBe(2));

    // Detaching takes the marks off, so that what is left is as if made by hand.
    const parts = objects.filter(({ kind }) =>
      ['LoadBalancer', 'Listener', 'Pool', 'L7Policy'].includes(kind),
    );
    for (const kind of ['FloatingIP', 'Member']) await world.remove(kind, 'web');
    for (const { kind, metadata } of parts.toReversed()) {
      await world.patch(kind, metadata.name, { spec: { managedOptions: { onDelete: 'detach' } } });
      await world.remove(kind, metadata.name);
    }
    const kinds = ['loadbalancers', 'listeners', 'pools', 'l7policies'];
    const { items } = (await commands.import({ adopt: true, kind: kinds, output: 'json' })).json;
    const specOf = (kind, name) =>
      items.find((each) => each.kind === kind && each.metadata.name === name).spec.resource;
    await applyAll(world, items);
    await settleAll(world, items);
    expect(specOf('Listener', 'web')).toMatchObject({
      certificateRef: `id:${id}`,
      sniCertificateRefs: [expect.any(String)],
    });
    expect(specOf('L7Policy', 'api')).toMatchObject({ ...moved, listenerRef: 'web', rules: [rules[0]] });

    for (const [kind, spec, said] of [
      [
        'Listener',
        { ...https, protocol: 'HTTPS' },
        'certificateRef is required for the protocol TERMINATED_HTTPS',
      ],
      ['Member', { ...member, address: '10.7.0.9' }, 'exactly one of address and portRef'],
      ['L7Policy', { ...toPool, action: 'REJECT' }, 'redirectPoolRef is required for the action'],
      ['L7Policy', { ...toPool, rules: [{ ...rules[1], key: undefined }] }, 'key is required'],
    ])
      await expect(world.manage(kind, 'typo', spec)).rejects.toThrow(said);
  });
});
