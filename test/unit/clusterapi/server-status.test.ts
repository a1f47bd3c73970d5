import { describe, expect, test } from 'vitest';
import { sentenceOf } from '../../../src/causes/index.ts';
import { adoptionsPending, statementsOf } from '../../../src/clusterapi/family/index.ts';
import { machineStatus } from '../../../src/clusterapi/machine/status.ts';
import { nodeAddresses } from '../../../src/clusterapi/server/addresses.ts';
import { serverStatus } from '../../../src/clusterapi/server/status.ts';
import { withConditions } from '../../../src/engine/conditions.ts';
import { waiting } from '../../../src/engine/outcome.ts';
import { publish } from '../../../src/engine/published-causes.ts';

test('addresses go by network name, then IPv4 before IPv6, each once', () => {
  const addresses = nodeAddresses('web', [
    { networkName: 'b', fixed: ['fd00::2', '10.0.0.2'], floating: ['203.0.113.2'] },
    { networkName: 'a', fixed: ['fd00::1'], floating: [] },
    { networkName: 'b', fixed: ['10.0.0.1'], floating: [] },
    { networkName: 'c', fixed: ['10.0.0.1'], floating: [] },
  ]);
  expect(addresses.map(({ type, address }) => `${type} ${address}`)).toEqual([
    'InternalIP fd00::1',
    'InternalIP 10.0.0.2',
    'ExternalIP 203.0.113.2',
    'InternalIP 10.0.0.1',
    'InternalIP fd00::2',
    'InternalDNS web',
  ]);
});

/** `said` is a cause, or the message of one that does not matter. */
function child(kind, reason, said, status = {}) {
  const cause = typeof said === 'string' ? { code: 'Unclassified', said } : said;
  const [message, causes] = [sentenceOf(cause), publish([cause], undefined)];
  const conditions = [{ type: 'Progressing', status: 'False', reason, message }];
  return { kind, metadata: { name: 'x' }, status: { ...status, conditions, causes } };
}

const serverWith = (status) => ({ kind: 'OpenStackServer', metadata: { name: 'web' }, status });

const nova = (status, reason = 'Success', message: object | string = '') =>
  child('Server', reason, message, { id: 'vm', resource: { status } });
const addresses = [{ type: 'InternalIP', address: '10.0.0.1' }];

/** What a machine shows for these children of its server. */
function shown(parts, findings = {}, before = {}) {
  const own = serverStatus(before.server, { ports: [], trunks: [], volumes: [], ...parts }, findings);
  const conditions = withConditions(own.status.conditions, statementsOf(own.conditions), { now: 0 });
  const machine = machineStatus(before.machine, { server: serverWith({ ...own.status, conditions }) });
  return { ...machine.status, Ready: machine.conditions.Ready };
}

describe("a machine's status", () => {
  const missing = waiting([{ code: 'Unclassified', said: 'Waiting for a flavor that matches {}' }]);
  test.each([
    [{}, {}, false, 'InstanceNotReady', 'Waiting for instance to be created'],
    [{}, { problems: [missing] }, false, 'DependencyFailed', missing.message],
    [{ ports: [child('Port', 'TransientError', 'Quota')] }, {}, false, 'PortCreateFailed', 'Port/x: Quota'],
    [
      { server: child('Server', 'TransientError', 'Quota') },
      {},
      false,
      'InstanceCreateFailed',
      'Server/x: Quota',
    ],
    [{ server: nova('BUILD') }, {}, false, 'InstanceNotReady', 'Instance is building'],
    [{ server: nova('ERROR', 'UnrecoverableError', 'No host') }, {}, false, 'InstanceStateError', 'No host'],
    [{ server: nova('SHUTOFF') }, {}, 'Unknown', 'InstanceNotReady', 'Instance state is: SHUTOFF'],
    [
      { server: nova('SOFT_DELETED', 'UnrecoverableError', { code: 'Vanished' }) },
      {},
      false,
      'InstanceDeleted',
      'The server was unexpectedly deleted',
    ],
  ])('names the cause (%#)', (parts, findings, status, reason, message) => {
    expect(shown(parts, findings)).toMatchObject({
      initialization: undefined,
      Ready: { status, reason, message },
    });
  });

  test("is provisioned only with its addresses, the pool's included", () => {
    const provisioned = (findings) => shown({ server: nova('ACTIVE') }, findings).initialization?.provisioned;
    const pool = '203.0.113.7';
    expect(provisioned({})).toBeUndefined();
    expect(provisioned({ addresses })).toBe(true);
    expect(provisioned({ addresses, pool })).toBeUndefined();
    expect(provisioned({ addresses: [...addresses, { type: 'ExternalIP', address: pool }], pool })).toBe(
      true,
    );
  });

  test('is not provisioned before its adopted ports have reported', () => {
    const ports = [{ kind: 'Port', metadata: { name: 'p' } }];
    expect(shown({ server: nova('ACTIVE'), ports }, { addresses }).initialization).toBeUndefined();
  });

  test('loses nothing while children have yet to report, or once the server fails', () => {
    const resources = { ports: [{ id: 'p' }] };
    const machine = { instanceID: 'vm', addresses, initialization: { provisioned: true } };
    const before = { machine, server: { ready: true, instanceID: 'vm', resources } };
    expect(shown({ ports: [undefined] }, {}, before)).toMatchObject({
      ...machine,
      resources,
      Ready: undefined,
    });
    expect(shown({ server: nova('ERROR') }, {}, before)).toMatchObject({
      ...machine,
      Ready: { status: false },
    });
  });

  test('stays ready through a live migration and an outage, and stays deleted through one', () => {
    const running = { server: { ready: true, instanceID: 'vm', addresses } };
    const interruption = { state: 'failed', causes: [], message: '503' };
    expect(shown({ server: nova('MIGRATING') }, {}, running).Ready.status).toBe(true);
    expect(shown({ server: nova('ACTIVE', 'TransientError') }, { interruption }, running).Ready.status).toBe(
      true,
    );

    const conditions = [{ type: 'InstanceReady', status: 'False', reason: 'InstanceNotFound' }];
    const lost = { server: { instanceID: 'vm', instanceState: 'DELETED', conditions } };
    expect(shown({ server: child('Server', 'TransientError', '503') }, {}, lost).Ready.reason).toBe(
      'InstanceDeleted',
    );
  });

  test.each([
    [
      'Progressing',
      { code: 'HeldInCloud', what: 'floating ip 203.0.113.7', holder: 'port', id: 'p' },
      { status: true },
    ],
    ['TransientError', 'No route', { status: false, reason: 'FloatingIPError' }],
  ])('shows an association that is %s', (reason, message, expected) => {
    const ingress = { by: 'floating IP', children: [child('FloatingIPAssociation', reason, message)] };
    const { conditions } = machineStatus(undefined, { server: serverWith({ ready: true }), ingress });
    expect(conditions.APIServerIngressReady).toMatchObject(expected);
  });
});

test.each([
  ['InvalidConfiguration', 'clouds.yaml has no cloud "x"', 1],
  ['UnrecoverableError', { code: 'NothingToAdopt' }, 0],
  ['InvalidConfiguration', { code: 'AlreadyManaged', noun: 'port', id: 'p', rival: 'Port/y' }, 0],
])('an adoption that failed with %s (%j) holds up %i deletions', (reason, message, waits) => {
  const metadata = { name: 'x', annotations: { 'moorage.dev/adopt': 'p' } };
  expect(adoptionsPending([{ ...child('Port', reason, message), metadata }])).toHaveLength(waits);
});

describe('the conditions that an older CAPO left on a server', () => {
  const lastTransitionTime = '2025-01-01T00:00:00Z';
  const conditions = ['Ready', 'InstanceReady'].map((type) => ({ type, status: 'True', lastTransitionTime }));
  const before = { ready: true, instanceID: 'vm', conditions };
  const written = (parts) => {
    const own = serverStatus(before, { ports: [], trunks: [], volumes: [], ...parts }, {});
    return withConditions(own.status.conditions, statementsOf(own.conditions), { now: 0 });
  };

  test('gain the reason and message that the schema requires, on the machine too', () => {
    const filled = { reason: 'NoReasonReported', message: '' };
    expect(written({})).toEqual(conditions.map((condition) => ({ ...condition, ...filled })));
    const machine = machineStatus({}, { server: serverWith({ ...before, addresses }) });
    expect(statementsOf(machine.conditions)).toMatchObject([filled, filled]);
  });

  test('all follow the instance', () => {
    const failed = { status: 'False', reason: 'InstanceStateError' };
    expect(written({ server: nova('ERROR') })).toMatchObject([failed, failed]);
  });
});
