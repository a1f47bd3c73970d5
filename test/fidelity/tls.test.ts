import { createPrivateKey, X509Certificate } from 'node:crypto';
import { describe, expect } from 'vitest';
import { pkcs12 } from '../../src/resources/keymanager/pkcs12.ts';
import { TLS } from '../support/certificates.ts';
import { lacks } from '../support/services.ts';
import { nowhere } from './client.ts';
import { expectRefusals, reaches, test, vanishes } from './cloud.ts';

const secrets = 'keymanager/secrets';
const policies = 'loadbalancer/l7policies';
const chain = [TLS.a, TLS.b].map((each) => new X509Certificate(each['tls.crt']));
const bundle = pkcs12(chain, createPrivateKey(TLS.a['tls.key']));

const binary = (name, bytes) => ({
  name,
  secret_type: 'opaque',
  payload: bytes.toString('base64'),
  payload_content_type: 'application/octet-stream',
  payload_content_encoding: 'base64',
});
const pathOf = (url) => `${secrets}/${url.split('/').at(-1)}`;

/** `change` makes a call, and waits until the load balancer has come to rest. */
async function balancerIn({ member, make, subnet }) {
  const { id } = await make('loadbalancer/loadbalancers', { loadbalancer: { vip_subnet_id: subnet.id } });
  const rest = () => reaches(member, `loadbalancer/loadbalancers/${id}`, { provisioning_status: 'ACTIVE' });
  await rest();
  return { id, change: (...call) => member.ok(...call).finally(rest) };
}

describe.concurrent.skipIf(await lacks('barbican'))('Barbican', () => {
  test('secrets are found by a pattern, in pages, and never show their payload', async ({
    member,
    defer,
  }) => {
    const urls = [];
    for (const name of ['a moorage-1', 'b moorage-2', 'c'])
      urls.push(await member.ok('POST', secrets, binary(name, bundle)));
    defer(() => Promise.all(urls.map((url) => member.ok('DELETE', pathOf(url)))));
    const shown = await member.get(pathOf(urls[0]));
    expect(shown).toMatchObject({
      name: 'a moorage-1',
      secret_ref: urls[0],
      status: 'ACTIVE',
      expiration: null,
      content_types: { default: 'application/octet-stream' },
    });
    expect(Object.keys(shown).filter((key) => ['id', 'payload', 'project_id'].includes(key))).toEqual([]);
    const { body } = await member.call('GET', `${secrets}?name=%25moorage-%25&secret_type=opaque&limit=1`);
    expect([body.total, body.secrets.length, body.next]).toEqual([2, 1, expect.stringContaining('offset=1')]);

    expect(await member.refusal('GET', `${secrets}/${nowhere}`)).toMatch(
      /^404.*"title":"Not Found".*Secret not found/,
    );
    await expectRefusals(
      (attributes) => member.refusal('POST', secrets, { ...binary('x', bundle), ...attributes }),
      [
        [{ name: 'x'.repeat(256) }, /^400.*does not match schema 'Secret'/],
        [{ payload: 'AAAA'.repeat(5500) }, /^413/],
        [{ payload: 'AAAA'.repeat(8000) }, /^400.*Malformed JSON/],
      ],
    );
  });

  test('a listener takes a bundle, and does not keep it from being deleted', async ({
    member,
    make,
    subnet,
  }) => {
    const { id, change } = await balancerIn({ member, make, subnet });
    const good = await member.ok('POST', secrets, binary('good', bundle));
    const bad = await member.ok('POST', secrets, binary('bad', Buffer.from('no bundle')));
    const listener = { loadbalancer_id: id, protocol: 'TERMINATED_HTTPS', protocol_port: 443 };
    await expectRefusals(
      (more) => member.refusal('POST', 'loadbalancer/listeners', { listener: { ...listener, ...more } }),
      [
        [{}, /^400.*certificate container reference must be provided/],
        [{ default_tls_container_ref: bad }, /^400.*PKCS12 bundle is unreadable/],
        [
          { default_tls_container_ref: good.replace(/[^/]+$/, nowhere) },
          /^400.*Could not retrieve certificate/,
        ],
        [{ default_tls_container_ref: good, protocol: 'HTTP' }, /^400.*not allowed on HTTP protocol/],
      ],
    );
    const refs = { default_tls_container_ref: good, sni_container_refs: [good] };
    const made = await change('POST', 'loadbalancer/listeners', { listener: { ...listener, ...refs } });
    expect(made).toMatchObject(refs);
    const path = `loadbalancer/listeners/${made.id}`;
    await change('PUT', path, { listener: { sni_container_refs: [] } });
    expect(await member.get(path)).toMatchObject({ ...refs, sni_container_refs: [] });
    for (const url of [good, bad]) await member.ok('DELETE', pathOf(url));
    await change('DELETE', path);
  });
});

describe.concurrent("Octavia's L7 policies", () => {
  test('are numbered without gaps, need their target, and hold their pool', async ({
    member,
    make,
    subnet,
  }) => {
    const { id: loadbalancer_id, change } = await balancerIn({ member, make, subnet });
    const { id: listener_id } = await change('POST', 'loadbalancer/listeners', {
      listener: { loadbalancer_id, protocol: 'HTTP', protocol_port: 80 },
    });
    const pool = await change('POST', 'loadbalancer/pools', {
      pool: { loadbalancer_id, protocol: 'HTTP', lb_algorithm: 'ROUND_ROBIN' },
    });
    const add = (more) => change('POST', policies, { l7policy: { listener_id, ...more } });
    const last = await add({
      action: 'REDIRECT_TO_URL',
      redirect_url: 'https://a.invalid',
      redirect_http_code: 301,
      position: 9,
    });
    expect(last.position).toBe(1);
    const first = await add({ action: 'REDIRECT_TO_POOL', redirect_pool_id: pool.id, position: 1 });
    const path = `${policies}/${last.id}`;
    expect(await member.get(path)).toMatchObject({ position: 2, redirect_http_code: 301 });

    expect(await member.refusal('PUT', path, { l7policy: { action: 'REDIRECT_PREFIX' } })).toMatch(
      /^400.*redirect_prefix must not be None/,
    );
    await change('PUT', path, { l7policy: { redirect_url: 'https://b.invalid', position: 1 } });
    expect(await member.get(path)).toMatchObject({ position: 1, redirect_http_code: 302 });
    expect(await member.refusal('DELETE', `loadbalancer/pools/${pool.id}`)).toMatch(
      /^409.*in use by L7 policy/,
    );

    const rule = { type: 'PATH', compare_type: 'STARTS_WITH', value: '/a' };
    await expectRefusals(
      (more) => member.refusal('POST', `${path}/rules`, { rule: { ...rule, ...more } }),
      [
        [{ type: 'HEADER' }, /^400.*requires a key/],
        [{ value: '/a b' }, /^400.*Invalid characters in comparison value/],
      ],
    );
    const made = await change('POST', `${path}/rules`, { rule });
    expect(await member.get(`${path}/rules`)).toMatchObject([
      { ...rule, id: made.id, key: null, invert: false },
    ]);
    expect((await member.get(`loadbalancer/pools/${pool.id}`)).listeners).toEqual([]);
    await change('POST', `${policies}/${first.id}/rules`, { rule });
    expect((await member.get(`loadbalancer/pools/${pool.id}`)).listeners).toEqual([{ id: listener_id }]);
    await change('DELETE', `loadbalancer/listeners/${listener_id}`);
    await vanishes(member, `${policies}/${first.id}`);
  });
});
