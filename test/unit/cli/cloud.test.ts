import fc from 'fast-check';
import { expect, test } from 'vitest';
import { readOnlyConnector } from '../../../src/cli/cloud/access.ts';
import { checkCloud } from '../../../src/cli/cloud/doctor/cloud.ts';
import { readOnly } from '../../../src/kube/read-only.ts';
import { parseCredentials } from '../../../src/openstack/connection/credentials.ts';
import { networks } from '../../../src/openstack/services/networks.ts';
import { resourceKinds } from '../../../src/resources/index.ts';
import { standIn } from '../../../src/resources/lifecycle/foresee.ts';
import { statusOf } from '../../../src/resources/seen.ts';
import { inBuildingOrder } from '../../../src/resources/survey/inventory.ts';
import { objectNames } from '../../../src/resources/survey/names.ts';
import { startSimulator } from '../../../src/simulator/index.ts';

const io = { env: {} };

async function simulated({ onTestFinished }) {
  const simulator = await startSimulator({});
  onTestFinished(() => simulator.close());
  return {
    simulator,
    credentials: parseCredentials({ cloudsYaml: simulator.cloudsYaml, cloudName: 'openstack' }),
  };
}

test("the commands' connection sends nothing but reads", async (context) => {
  const { simulator, credentials } = await simulated(context);
  const api = readOnlyConnector({ osCloud: 'openstack' }, io)(credentials);
  context.onTestFinished(() => api.close());
  expect(await networks.list(api)).toHaveLength(1);
  const sent = simulator.requests.length;
  for (const method of ['POST', 'PUT', 'PATCH', 'DELETE']) {
    await expect(api.request({ service: 'network', method, path: ['networks'] })).rejects.toThrow(
      'only reads',
    );
  }
  await expect(api.download(simulator.url)).rejects.toThrow('only reads');
  expect(simulator.requests).toHaveLength(sent);
});

test("a Secret in another machine's cluster does not lead to this one", async (context) => {
  const { simulator, credentials } = await simulated(context);
  const api = readOnlyConnector({}, io, { cluster: { server: 'https://cluster.example' } })(credentials);
  context.onTestFinished(() => api.close());
  await expect(api.scope()).rejects.toThrow('--allow-networks');
  expect(simulator.requests).toEqual([]);
});

test("the commands' client sends nothing but reads and dry runs", async () => {
  const sent = [];
  const client = readOnly({ request: async ({ method }) => sent.push(method) });
  for (const method of ['GET', 'POST', 'PUT', 'PATCH', 'DELETE']) {
    await client.request({ method, path: '/a' }).catch(() => sent.push(`no ${method}`));
    await client
      .request({ method, path: '/a', query: { dryRun: 'All' } })
      .catch(() => sent.push(`no dry ${method}`));
  }
  expect(sent.join()).toBe('GET,GET,no POST,POST,no PUT,PUT,no PATCH,PATCH,no DELETE,no dry DELETE');
});

test('the doctor notices a clock that is off, and certificates that are not verified', async (context) => {
  const { credentials } = await simulated(context);
  const connector = (hear) =>
    readOnlyConnector({ osCloud: 'openstack' }, io, {
      onRequest: (record) => hear({ ...record, date: record.date + 600_000 }),
    });
  const findings = await checkCloud({ ...credentials, verify: false }, connector);
  expect(findings.filter(({ state }) => state === 'warning').map(({ topic }) => topic)).toEqual([
    'TLS',
    'clock',
  ]);
});

test('names are valid, distinct and independent of order, whatever the cloud calls things', () => {
  const name = fc.oneof(
    fc.constantFrom('', 'a', 'A', 'á', 'port', 'a-00000000', 'x'.repeat(255)),
    fc.string({ unit: 'grapheme' }),
  );
  const id = fc.oneof(
    fc.uuid(),
    fc.nat(9).map((n) => `00000000-${n}`),
    fc.string(),
  );
  const property = fc.property(
    fc.uniqueArray(fc.record({ id, name }), { selector: (each) => each.id }),
    (all) => {
      const names = objectNames('Port', all);
      expect(new Set(names.values()).size).toBe(all.length);
      for (const each of names.values()) expect(each).toMatch(/^[a-z0-9]([a-z0-9-]{0,61}[a-z0-9])?$/);
      expect(objectNames('Port', all.toReversed())).toEqual(names);
    },
  );
  fc.assert(property, { seed: 7, numRuns: 300 });
});

test.for(resourceKinds)(
  'a $kind that a plan supposes can be observed, and is available',
  async ({ definition }) => {
    const resource = standIn(definition, 'id');
    await statusOf(definition.status, resource, {
      read: async () => undefined,
      sentSecrets: [],
      object: { spec: {} },
    });
    expect(definition.state.available?.(resource) ?? true).toBe(true);
    expect(definition.state.failure?.(resource)).toBeUndefined();
  },
);

test('kinds are built after what they stand on', () => {
  const chain = ['Project', 'Network', 'Subnet', 'Port', 'LoadBalancer', 'Listener', 'Pool', 'Member'];
  const order = inBuildingOrder(resourceKinds).map(({ kind }) => kind);
  expect(order.filter((kind) => chain.includes(kind))).toEqual(chain);
  expect(order.indexOf('Server')).toBeGreaterThan(order.indexOf('Port'));
});
