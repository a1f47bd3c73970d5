// A cluster's plan and conditions, from a spec and some children.
import { judge } from '../../../src/clusterapi/cluster/conditions.ts';
import { cloudNames } from '../../../src/clusterapi/cluster/names.ts';
import { planCluster } from '../../../src/clusterapi/cluster/plan/index.ts';
import { nameOf, roles } from '../../../src/clusterapi/cluster/state.ts';
import { inputsOf } from '../../../src/clusterapi/cluster/status.ts';

export const identityRef = { type: 'Secret', name: 'cloud', cloudName: 'openstack' };
export const externalNetwork = { id: 'ext', name: 'public' };
export const managed = { managedSubnets: [{ cidr: '10.6.0.0/24' }] };
export const bastion = { enabled: true, spec: { flavor: { id: '1' }, image: { id: 'cirros' } } };
export const balanced = (more) => ({
  ...managed,
  apiServer: { managedLoadBalancer: { enabled: true, ...more } },
});
export const progress = (reason, message = '') => [{ type: 'Progressing', status: 'False', reason, message }];

/** `children` are pairs of a role and the fields of its object. */
export function look(given, { children = [], found = {}, status, annotations } = {}) {
  const spec = { identityRef, ...given };
  const metadata = { namespace: 'ns', name: 'infra-x7', annotations };
  const cluster = { kind: 'OpenStackCluster', metadata, spec, status };
  const state = {
    self: cluster,
    spec,
    clusterName: 'demo',
    resyncPeriod: '600s',
    names: cloudNames('ns', 'demo'),
  };
  state.children = children.map(([role, fields]) => ({
    kind: role.kind.kind,
    spec: {},
    ...fields,
    metadata: { namespace: 'ns', name: nameOf(state, role), ...fields.metadata },
  }));
  const inputs = inputsOf(state, { externalNetwork, ...found });
  const plan = planCluster(inputs);
  const steps = Object.fromEntries(plan.map((step) => [step.role, step]));
  const { conditions, problem } = judge(inputs, plan);
  return { inputs, steps, conditions, ready: !problem, name: (role) => nameOf(state, role) };
}

export const settled = (id, resource = {}) => ({ status: { id, resource, conditions: progress('Success') } });
export const network = [
  [roles.network, settled('net', { name: 'n' })],
  [roles.subnet, settled('sub', { name: 'n', cidr: '10.6.0.0/24' })],
  [
    roles.router,
    settled('rt', {
      name: 'n',
      externalGateways: [{ fixedIPs: [{ ip: '203.0.113.2' }, { ip: '2001:db8::2' }] }],
    }),
  ],
  [roles.routerInterface, settled('if')],
];
/** A child that a move has brought, and whose first look at the cloud has failed. */
export const unseen = (role) => [
  role,
  {
    metadata: { annotations: { 'moorage.dev/adopt': 'id' } },
    status: { conditions: progress('TransientError', '503') },
  },
];
export const balancer = (provider) => [
  roles.loadBalancer,
  settled('lb', { name: 'l', provider, vipAddress: '10.6.0.5', vipPortID: 'vip' }),
];
