import { z } from 'zod';
import { cloudAtWork, invalidSpec, resourceFailed } from '../../causes/index.ts';
import { refuse, waitFor } from '../../engine/outcome.ts';
import { immutable, rule, text } from '../../engine/schema.ts';
import type { Api } from '../../openstack/api.ts';
import { areSiblings, markOf } from '../../openstack/marks.ts';
import {
  listeners,
  listLoadBalancerFlavors,
  loadBalancers,
  pools,
  removeWithCascade,
  type LoadBalancer,
} from '../../openstack/services/load-balancers.ts';
import type { Env, SpecOf } from '../definition.ts';
import { plainConflicts } from '../diff.ts';
import { description, filterDescription, ipAddress, seen } from '../fields.ts';
import { defineResource } from '../kind.ts';
import { projectRef } from '../network/fields.ts';
import { ownershipOf } from '../ownership.ts';
import { ref } from '../refs.ts';
import {
  octaviaDesired,
  octaviaFilter,
  octaviaKind,
  octaviaObserved,
  octaviaResets,
  octaviaSpec,
  octaviaStatus,
  octaviaWanted,
  operatingColumn,
} from './fields.ts';
import { inTurn, waitWhilePending } from './turns.ts';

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
      "Whether deleting it takes along all its listeners and pools, others' too. By default it waits.",
    ),
});

function vipOf(asked: SpecOf<typeof spec>) {
  return {
    vip_network_id: asked.vipNetworkRef?.id,
    vip_subnet_id: asked.vipSubnetRef?.id,
    vip_port_id: asked.vipPortRef?.id,
    vip_address: asked.vipAddress,
  };
}

async function flavorId(api: Api, asked: string): Promise<string> {
  const flavors = await listLoadBalancerFlavors(api);
  const found = flavors.find(({ id }) => id === asked) ?? flavors.find(({ name }) => name === asked);
  const known = flavors.map(({ name }) => name).join(', ') || 'none';
  return (
    found?.id ??
    refuse(invalidSpec(`Octavia has no flavor "${asked}". It has: ${known}`, 'spec.resource.flavor'))
  );
}

async function remove(balancer: LoadBalancer, env: Env) {
  const { api, object } = env;
  waitWhilePending(balancer);
  if (object.spec.resource?.cascade === true) {
    const call = () => removeWithCascade(api, balancer.id);
    // Its parts may be on their way out too.
    return balancer.provisioning_status === 'ERROR' ? call() : inTurn(balancer.id, env, call);
  }
  const parts = [
    ...balancer.listeners.map(({ id }) => ({
      id,
      label: `listener ${id}`,
      get: () => listeners.get(api, id),
    })),
    ...balancer.pools.map(({ id }) => ({ id, label: `pool ${id}`, get: () => pools.get(api, id) })),
  ];
  if (parts.length === 0) return loadBalancers.remove(api, balancer);
  if (balancer.provisioning_status !== 'ERROR') {
    await env.touch(loadBalancers, balancer.id, {
      label: 'bare',
      until: (now) => !now || !loadBalancers.isUsed?.(now),
    });
    waitFor(...parts.map(({ label }) => cloudAtWork(`Waiting for ${label} to be deleted`)));
  }
  // In ERROR its parts cannot be deleted by themselves.
  for (const { label, get } of parts) {
    const part = await get();
    if (part && !areSiblings(markOf(part), ownershipOf(object)?.mark)) {
      refuse(
        resourceFailed(
          `it is in ERROR, and can go only with ${label}, which is not ours: set cascade to true`,
        ),
      );
    }
  }
  return removeWithCascade(api, balancer.id);
}

export const loadBalancer = defineResource({
  ...octaviaKind,
  kind: 'LoadBalancer',
  description: 'An Octavia load balancer: an address, on which Listeners take traffic.',
  collection: loadBalancers,
  columns: [
    { name: 'VIP', jsonPath: '.status.resource.vipAddress', description: 'Its address.' },
    operatingColumn,
  ],

  spec: rule(
    spec,
    'has(self.vipNetworkRef) || has(self.vipSubnetRef) || has(self.vipPortRef)',
    'one of vipNetworkRef, vipSubnetRef and vipPortRef must be specified',
  ),
  create: async (asked, { api }) => ({
    ...vipOf(asked),
    additional_vips: asked.additionalVIPs?.length
      ? asked.additionalVIPs.map(({ subnetRef, ip }) => ({ subnet_id: subnetRef.id, ip_address: ip }))
      : undefined,
    provider: asked.provider,
    flavor_id: asked.flavor && (await flavorId(api, asked.flavor)),
    availability_zone: asked.availabilityZone,
    project_id: asked.projectRef?.id,
  }),
  // Not the provider, which has aliases.
  conflicts: (asked, found) => plainConflicts(vipOf(asked), { ...found }),
  desired: octaviaDesired,
  resets: octaviaResets,
  inTurn: ({ id }, env, call) => (typeof id === 'string' ? inTurn(id, env, call) : call()),
  remove,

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

  status: z.object({
    ...octaviaStatus,
    description: seen.text('The description.'),
    vipAddress: seen.text('The VIP.'),
    vipPortID: seen.text("The VIP's port, which is what a floating IP is attached to."),
    vipSubnetID: seen.text("The VIP's subnet."),
    vipNetworkID: seen.text("The VIP's network."),
    additionalVIPs: seen.list('Its other addresses.', {
      subnetID: seen.text('The subnet.'),
      ip: seen.text('The address.'),
    }),
    provider: seen.text('The provider that runs it.'),
    flavorID: seen.text('Its Octavia flavor.'),
    availabilityZone: seen.text('Its Octavia availability zone.'),
  }),
  observed: (found) => ({
    ...octaviaObserved(found),
    description: found.description,
    vipAddress: found.vip_address,
    vipPortID: found.vip_port_id,
    vipSubnetID: found.vip_subnet_id,
    vipNetworkID: found.vip_network_id,
    additionalVIPs: found.additional_vips?.map((vip) => ({ subnetID: vip.subnet_id, ip: vip.ip_address })),
    provider: found.provider,
    flavorID: found.flavor_id,
    availabilityZone: found.availability_zone,
  }),
  busy: (found) => found.provisioning_status === 'ERROR',

  // The VIP's port is Octavia's own, unless it was given one.
  existing: {
    spec: (found) => ({ vipPortRef: undefined, vipNetworkRef: undefined, flavor: found.flavor_id }),
  },
  newborn: ({ provider, vip_address: asked }, unknown) => ({
    provisioning_status: 'ACTIVE',
    provider: typeof provider === 'string' ? provider : 'amphora',
    vip_address: typeof asked === 'string' ? asked : unknown.address,
    vip_port_id: unknown.id,
  }),
  quota: ({ vipPortRef }) => ({ loadbalancer: { load_balancer: 1 }, network: { port: vipPortRef ? 0 : 1 } }),
  deletion: ({ id }) => [['loadbalancer delete --wait', id]],
});
