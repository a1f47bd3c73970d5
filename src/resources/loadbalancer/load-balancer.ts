import { z } from 'zod';
import { invalidSpec } from '../../causes/index.ts';
import { canonicalIp } from '../../common/ip.ts';
import { refuse } from '../../engine/outcome.ts';
import { immutable, rule, text } from '../../engine/schema.ts';
import type { Api } from '../../openstack/api.ts';
import {
  listLoadBalancerFlavors,
  loadBalancers,
  type LoadBalancer,
} from '../../openstack/services/load-balancers.ts';
import { asAddress, mismatch } from '../attributes.ts';
import type { Env } from '../env.ts';
import { description, filterDescription, ipAddress } from '../fields.ts';
import { defineResource } from '../kind.ts';
import { projectRef } from '../network/fields.ts';
import { ref } from '../refs.ts';
import {
  describedOctaviaAttributes,
  octaviaFilter,
  octaviaSpec,
  octaviaState,
  octaviaStatus,
  octaviaWanted,
  operatingColumn,
} from './fields.ts';
import { removeLoadBalancer } from './removal.ts';
import { inTurn } from './turns.ts';

const additionalVIP = z.object({
  subnetRef: ref('Subnet').describe("Another subnet of the VIP's network."),
  ip: ipAddress.optional().describe('The address. By default Neutron chooses.'),
});

const spec = z.object({
  ...octaviaSpec,
  description,
  vipNetworkRef: immutable(ref('Network'))
    .optional()
    .describe('The network of the VIP, its virtual address.'),
  vipSubnetRef: immutable(ref('Subnet')).optional().describe('The subnet of the VIP.'),
  vipPortRef: immutable(ref('Port')).optional().describe('An existing port to use for the VIP.'),
  vipAddress: immutable(ipAddress).optional().describe('The VIP. By default Neutron chooses.'),
  additionalVIPs: immutable(z.array(additionalVIP).max(16))
    .optional()
    .describe('More addresses, such as one of the other IP version.'),
  provider: immutable(text(1, 64))
    .optional()
    .describe('Such as amphora or ovn. By default the cloud chooses.'),
  flavor: immutable(text(1, 255)).optional().describe('The name or ID of an Octavia flavor.'),
  availabilityZone: immutable(text(1, 255)).optional().describe('An Octavia availability zone.'),
  projectRef,
  cascade: z
    .boolean()
    .optional()
    .describe(
      'Whether deleting it takes along the listeners and pools that no object manages. By default it waits for them.',
    ),
});

async function flavorId(api: Api, asked: string): Promise<string> {
  const flavors = await listLoadBalancerFlavors(api);
  const found = flavors.find(({ id }) => id === asked) ?? flavors.find(({ name }) => name === asked);
  const known = flavors.map(({ name }) => name).join(', ') || 'none';
  return (
    found?.id ??
    refuse(invalidSpec(`Octavia has no flavor "${asked}". It has: ${known}`, 'spec.resource.flavor'))
  );
}

/** Flavors by the names that specs have used. Listing them on every run would cost a request each time. */
const flavorIds = () => new Map<string, string>();

async function flavorMismatch(asked: string | undefined, { flavor_id: actual }: LoadBalancer, env: Env) {
  const known = env.cloud.shared(flavorIds);
  if (asked === undefined || [asked, known.get(asked)].includes(actual ?? '')) return [];
  const desired = (await listLoadBalancerFlavors(env.api)).find(({ name }) => name === asked)?.id ?? asked;
  known.set(asked, desired);
  return mismatch('flavor', { field: 'flavor_id', desired, actual }, { isMinor: true });
}

/** `octavia` is an older name of `amphora`, and the others are its two generations. */
const providerName = (name: unknown) =>
  ['octavia', 'amphorav1', 'amphorav2'].includes(String(name)) ? 'amphora' : name;

export const loadBalancer = defineResource({
  kind: 'LoadBalancer',
  group: 'openstack.moorage.dev',
  description: 'An Octavia load balancer: an address, on which Listeners take traffic.',
  columns: [
    { name: 'VIP', jsonPath: '.status.resource.vipAddress', description: 'Its address.' },
    operatingColumn,
  ],
  collection: loadBalancers,

  spec: rule(
    spec,
    'has(self.vipNetworkRef) || has(self.vipSubnetRef) || has(self.vipPortRef)',
    'one of vipNetworkRef, vipSubnetRef and vipPortRef must be specified',
  ),
  attributes: {
    ...describedOctaviaAttributes,
    vip_network_id: 'vipNetworkRef',
    vip_subnet_id: 'vipSubnetRef',
    vip_port_id: 'vipPortRef',
    vip_address: { from: 'vipAddress', canonical: asAddress },
    additional_vips: {
      from: 'additionalVIPs',
      value: ({ additionalVIPs: more }) =>
        more?.length
          ? more.map(({ subnetRef, ip }) => ({ subnet_id: subnetRef.id, ip_address: ip && canonicalIp(ip) }))
          : undefined,
      unset: [],
    },
    provider: { from: 'provider', canonical: providerName },
    availability_zone: 'availabilityZone',
    project_id: 'projectRef',
  },

  importing: {
    filter: z.object({
      ...octaviaFilter,
      description: filterDescription,
      vipAddress: ipAddress.optional().describe('Matches this VIP.'),
      projectRef: ref('Project').optional().describe('Matches a load balancer of this project.'),
    }),
    wanted: (filter) => ({
      ...octaviaWanted(filter),
      description: filter.description,
      vip_address: filter.vipAddress,
      project_id: filter.projectRef?.id,
    }),
  },

  status: (seen) => ({
    ...octaviaStatus,
    description: seen.text('description', 'The description.'),
    vipAddress: seen.text('vip_address', 'The VIP.'),
    vipPortID: seen.text('vip_port_id', "The VIP's port, which is what a floating IP is attached to."),
    vipSubnetID: seen.text('vip_subnet_id', "The VIP's subnet."),
    vipNetworkID: seen.text('vip_network_id', "The VIP's network."),
    additionalVIPs: seen.list(
      (found) => found.additional_vips,
      'Its other addresses.',
      (vip) => ({
        subnetID: vip.text('subnet_id', 'The subnet.'),
        ip: vip.text('ip_address', 'The address.'),
      }),
    ),
    provider: seen.text('provider', 'The provider that runs it.'),
    flavorID: seen.text('flavor_id', 'Its Octavia flavor.'),
    availabilityZone: seen.text('availability_zone', 'Its Octavia availability zone.'),
  }),

  state: {
    busy: (found) => found.provisioning_status === 'ERROR',
    ...octaviaState,
    mending: {
      name: 'failover',
      command: 'loadbalancer failover',
      call: ({ id }, { api }) => loadBalancers.call(api, 'PUT', [id, 'failover']),
    },
  },
  creation: {
    request: async ({ flavor }, { api }) => ({ flavor_id: flavor && (await flavorId(api, flavor)) }),
    compare: (asked, found, env) => flavorMismatch(asked.flavor, found, env),
  },
  changes: {
    inTurn: ({ id }, env, call) => (typeof id === 'string' ? inTurn(id, env, call) : call()),
  },
  deletion: {
    remove: removeLoadBalancer,
  },

  commands: {
    // The VIP's port is Octavia's own, unless it was given one.
    existing: {
      spec: (found) => ({ vipPortRef: undefined, vipNetworkRef: undefined, flavor: found.flavor_id }),
    },
    predict: ({ provider, vip_address: asked }, unknown) => ({
      provisioning_status: 'ACTIVE',
      provider: typeof provider === 'string' ? provider : 'amphora',
      vip_address: typeof asked === 'string' ? asked : unknown.address,
      vip_port_id: unknown.id,
    }),
    quota: ({ vipPortRef }) => ({
      loadbalancer: { load_balancer: 1 },
      network: { port: vipPortRef ? 0 : 1 },
    }),
    deletion: ({ id }) => [['loadbalancer delete --wait', id]],
  },
});
