import { describe, expect, test } from 'vitest';
import { convert, CONVERSION_DATA } from '../../../src/clusterapi/conversion/index.ts';
import { apiVersion, violations } from './generated-objects.ts';

const THEN = '2025-01-01T00:00:00Z';
const LATER = '2025-02-01T00:00:00Z';
const identityRef = { type: 'Secret', name: 'cloud', cloudName: 'openstack' };
const image = { filter: { name: 'ubuntu' } };

function object(kind, version, body, stash?) {
  const annotations = stash && {
    [CONVERSION_DATA]: typeof stash === 'string' ? stash : JSON.stringify(stash),
  };
  return {
    apiVersion: apiVersion(version),
    kind,
    metadata: { name: 'x', ...(stash && { annotations }) },
    ...body,
  };
}

const up = (...args) => convert(object(args[0], 'v1beta1', args[1], args[2]), apiVersion('v1beta2'));
const down = (...args) => convert(object(args[0], 'v1beta2', args[1], args[2]), apiVersion('v1beta1'));
const unready = (reason) => ({
  type: 'Ready',
  status: 'False',
  reason,
  message: 'why',
  lastTransitionTime: THEN,
});

describe('specs', () => {
  const externalIPs = [{ subnet: { filter: { name: 'public' } } }];
  const rules = [{ name: 'bgp', direction: 'ingress', remoteManagedGroups: ['worker'] }];
  const v1beta1 = {
    identityRef,
    networkMTU: 1400,
    disablePortSecurity: true,
    externalRouterIPs: externalIPs,
    disableExternalNetwork: false,
    apiServerPort: 443,
    apiServerFixedIP: '10.0.0.5',
    apiServerFloatingIP: '203.0.113.5',
    disableAPIServerFloatingIP: true,
    apiServerLoadBalancer: { enabled: true },
    managedSecurityGroups: { allNodesSecurityGroupRules: rules },
    bastion: { spec: { image, flavor: 'small', ports: [{}, { disablePortSecurity: true }] } },
  };
  const v1beta2 = {
    identityRef,
    managedNetwork: { mtu: 1400, enablePortSecurity: false },
    managedRouter: { externalIPs },
    enableExternalNetwork: true,
    apiServer: {
      port: 443,
      fixedIP: '10.0.0.5',
      floatingIP: '203.0.113.5',
      enableFloatingIP: false,
      managedLoadBalancer: { enabled: true },
    },
    managedSecurityGroups: { clusterNodesSecurityGroupRules: rules },
    bastion: {
      spec: { image, flavor: { filter: { name: 'small' } }, ports: [{}, { enablePortSecurity: false }] },
    },
  };

  test('every moved field lands in its place, and nothing is stashed', () => {
    expect(up('OpenStackCluster', { spec: v1beta1 })).toStrictEqual(
      object('OpenStackCluster', 'v1beta2', { spec: v1beta2 }),
    );
    expect(down('OpenStackCluster', { spec: v1beta2 })).toStrictEqual(
      object('OpenStackCluster', 'v1beta1', { spec: v1beta1 }),
    );
  });

  test("a flavor's ID wins over its name, which is forgotten when the ID changes", () => {
    const { spec, metadata } = up('OpenStackMachine', { spec: { flavor: 'small', flavorID: '1' } });
    expect(spec).toEqual({ flavor: { id: '1' } });
    const stash = metadata.annotations[CONVERSION_DATA];
    expect(down('OpenStackMachine', { spec }, stash).spec).toEqual({ flavor: 'small', flavorID: '1' });
    expect(down('OpenStackMachine', { spec: { flavor: { id: '2' } } }, stash).spec).toEqual({
      flavorID: '2',
    });
  });

  test('a group named twice in a rule is stored once, and reads as it was written', () => {
    const naming = (remoteManagedGroups) => ({
      managedSecurityGroups: { workerNodesSecurityGroupRules: [{ name: 'a', remoteManagedGroups }] },
    });
    const stored = up('OpenStackCluster', { spec: naming(['worker', 'worker']) });
    expect(stored.spec).toEqual(naming(['worker']));
    expect(convert(stored, apiVersion('v1beta1')).spec).toEqual(naming(['worker', 'worker']));
  });

  test.each([{}, { spec: {} }, { spec: { template: {} } }, { metadata: undefined }])(
    'the fragment %j converts',
    (body) => {
      expect(down('OpenStackClusterTemplate', body)).toEqual(
        object('OpenStackClusterTemplate', 'v1beta1', body),
      );
      expect(up('OpenStackMachineTemplate', body)).toEqual(
        object('OpenStackMachineTemplate', 'v1beta2', body),
      );
    },
  );

  test('a version or kind that is not served is named in the error', () => {
    expect(() => convert(object('OpenStackCluster', 'v1alpha7', {}), apiVersion('v1beta2'))).toThrow(
      /from .*v1alpha7/,
    );
    expect(() => up('OpenStackServer', {})).toThrow(/Cannot convert OpenStackServer/);
  });
});

describe('v1beta1 status', () => {
  const statusOf = (status) => down('OpenStackMachine', { status }).status;
  const provisioned = { initialization: { provisioned: true } };

  test('ready stays true while the Ready condition comes and goes', () => {
    expect(statusOf({ conditions: [unready('InstanceNotReady')] }).ready).toBe(false);
    expect(statusOf({ ...provisioned, conditions: [unready('InstanceNotReady')] }).ready).toBe(true);
  });

  test.each([
    ['InvalidMachineSpec', {}, 'InvalidConfiguration', 'Error'],
    ['InvalidConfiguration', {}, 'InvalidConfiguration', 'Error'],
    ['InstanceDeleted', provisioned, 'UpdateError', 'Error'],
    ['InstanceStateError', {}, 'CreateError', 'Error'],
    ['InstanceStateError', provisioned, undefined, 'Warning'],
    ['InstanceCreateFailed', {}, undefined, 'Warning'],
    ['WaitingForBootstrapData', {}, undefined, 'Info'],
  ])('%s with %j gives the failure %s', (reason, progress, failureReason, severity) => {
    const status = statusOf({ ...progress, conditions: [unready(reason)] });
    expect(status.failureReason).toBe(failureReason);
    expect(status.failureMessage).toBe(failureReason && 'why');
    expect(status.conditions).toEqual([{ ...unready(reason), severity }]);
  });

  test('one stored by an older CAPO is provisioned, and shows its failure until the status is next written', () => {
    const condition = { type: 'Ready', status: 'True', lastTransitionTime: THEN };
    const old = {
      ready: true,
      failureReason: 'UpdateError',
      failureMessage: 'gone',
      conditions: [condition],
    };
    const { status } = up('OpenStackMachine', { status: old });
    expect(status).toMatchObject({
      ...provisioned,
      conditions: [{ reason: 'NoReasonReported', message: '' }],
    });
    expect(statusOf(status)).toEqual(old);
    expect(statusOf({ ...status, instanceState: 'ACTIVE' })).toEqual({
      ...provisioned,
      ready: true,
      instanceState: 'ACTIVE',
      conditions: [{ ...condition, reason: 'NoReasonReported' }],
    });
  });

  test('failure domains are a map, and resolved ports say `disable`', () => {
    const status = {
      failureDomains: [{ name: 'az1', controlPlane: true }],
      apiServerManagedLoadBalancer: { id: 'lb' },
      bastion: { resolved: { ports: [{ enablePortSecurity: false }] } },
    };
    expect(down('OpenStackCluster', { status }).status).toEqual({
      ready: false,
      failureDomains: { az1: { controlPlane: true } },
      apiServerLoadBalancer: { id: 'lb' },
      bastion: { resolved: { ports: [{ disablePortSecurity: true }] } },
    });
  });
});

describe("CAPO's stash", () => {
  const spec = { image, flavor: { id: '1' }, providerID: 'openstack:///new' };
  const stash = {
    apiVersion: apiVersion('v1beta1'),
    kind: 'OpenStackMachine',
    spec: { image, flavor: 'small', flavorID: '1', providerID: 'openstack:///old' },
    status: {
      ready: true,
      failureReason: 'UpdateError',
      failureMessage: 'gone',
      conditions: [unready('Odd')],
    },
  };

  test('gives back what only v1beta1 has, and nothing that has changed since', () => {
    const read = down('OpenStackMachine', { spec, status: { conditions: [unready('Odd')] } }, stash);
    expect(read.spec).toEqual({ ...stash.spec, providerID: 'openstack:///new' });
    expect(read.status).toMatchObject(stash.status);
    expect(read.metadata).toEqual({ name: 'x' });
  });

  test('says nothing of a status that has moved on, or that a backup lost', () => {
    const conditions = [{ ...unready('Odd'), lastTransitionTime: LATER }];
    expect(down('OpenStackMachine', { spec, status: { conditions } }, stash).status).toEqual({
      ready: false,
      conditions: [{ ...conditions[0], severity: 'Info' }],
    });
    expect(down('OpenStackMachine', { spec }, stash).status).toBeUndefined();
  });

  test("gives back a cluster template's metadata", () => {
    const template = { metadata: { labels: { team: 'a' } }, spec: { identityRef } };
    const read = up(
      'OpenStackClusterTemplate',
      { spec: { template: { spec: { identityRef } } } },
      { spec: { template } },
    );
    expect(read.spec).toEqual({ template });
  });

  test.each([
    '{not json',
    '[1]',
    { spec: { h: 'hash', d: { flavor: 'from a version long gone' } } },
    { spec: { flavorID: '1', flavor: 7 }, status: { ready: 'yes', failureReason: {} } },
    { spec: { template: { metadata: { labels: { count: 1 } } } } },
    { spec: { template: { metadata: {} } } },
  ])('is ignored when it is %j', (junk) => {
    const machine = { spec, status: {} };
    const template = { spec: { template: { spec: { identityRef } } } };
    expect(down('OpenStackMachine', machine, junk)).toStrictEqual(down('OpenStackMachine', machine));
    expect(up('OpenStackClusterTemplate', template, junk)).toStrictEqual(
      up('OpenStackClusterTemplate', template),
    );
  });
});

test('the check of validity sees an object that was only relabelled', () => {
  const spec = { identityRef, networkMTU: 1400, managedNetwork: {}, tags: ['a', 'a'] };
  expect(violations(object('OpenStackCluster', 'v1beta2', { spec }))).toEqual([
    '.spec.networkMTU',
    '.spec.managedNetwork',
    '.spec.tags',
  ]);
});
