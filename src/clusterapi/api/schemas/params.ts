// The ways to point at something that exists already: by ID, or by a filter that matches one resource.
import { z } from 'zod';
import { rule, setOf } from '../../../engine/schema.ts';
import { exactlyOne, integer, notEmpty, optional, string, stringSet } from './fields.ts';

const uuid = z.string().meta({ format: 'uuid' });
const neutronTags = setOf(z.string().min(1).meta({ pattern: '^[^,]+$' }));

function param<Shape extends z.ZodRawShape>(what: string, filter: Shape) {
  return {
    id: optional(uuid, `The ID of the ${what}.`),
    filter: optional(notEmpty(z.object(filter)), `A query that must match exactly one ${what}.`),
  };
}

const name = string('Match this name.');

const neutronFilter = {
  name,
  description: string('Match this description.'),
  projectID: string('Match resources of this project.'),
  tags: optional(neutronTags, 'Match resources that have all of these tags.'),
  tagsAny: optional(neutronTags, 'Match resources that have one or more of these tags.'),
  notTags: optional(neutronTags, 'Skip resources that have all of these tags.'),
  notTagsAny: optional(neutronTags, 'Skip resources that have one or more of these tags.'),
};

export const networkParam = exactlyOne(z.object(param('network', neutronFilter)));
export const routerParam = exactlyOne(z.object(param('router', neutronFilter)));
export const subnetPoolParam = exactlyOne(z.object(param('subnet pool', neutronFilter)));
export const qosPolicyParam = exactlyOne(z.object(param('QoS policy', neutronFilter)));
export const securityGroupParam = exactlyOne(z.object(param('security group', neutronFilter)));
export const serverGroupParam = exactlyOne(z.object(param('server group', { name })));

/** A machine may also ask for a group to be made. */
export const placementParam = exactlyOne(
  z.object({
    ...serverGroupParam.shape,
    policy: optional(
      z.enum(['affinity', 'anti-affinity', 'soft-affinity', 'soft-anti-affinity']),
      'Make a group with this policy, which the machines of one control plane or MachineDeployment share. A soft policy is only a preference.',
    ),
  }),
);

export const subnetParam = exactlyOne(
  z.object(
    param('subnet', {
      ...neutronFilter,
      cidr: string('Match this address range.'),
      gatewayIP: string('Match this gateway address.'),
      ipVersion: integer('Match this IP version: 4 or 6.'),
      ipv6AddressMode: string('Match this way of assigning IPv6 addresses.'),
      ipv6RAMode: string('Match this router advertisement mode.'),
    }),
  ),
);

export const imageParam = exactlyOne(
  z.object({
    ...param('image', { name, tags: optional(stringSet, 'Match images that have all of these tags.') }),
    imageRef: optional(
      z.object({ name: z.string().describe('The name of the Image object.') }),
      'An Image object in the same namespace. The server waits until it is available.',
    ),
  }),
);

export const flavorParam = exactlyOne(
  z.object({ ...param('flavor', { name }), id: string('The ID of the flavor, which need not be a UUID.') }),
);

export const identityRef = rule(
  z.object({
    type: z
      .enum(['Secret', 'ClusterIdentity'])
      .default('Secret')
      .describe('Whether `name` is a Secret in the same namespace or an OpenStackClusterIdentity.'),
    name: z
      .string()
      .min(1)
      .describe('The Secret or identity. The Secret has the key `clouds.yaml`, and may have `cacert`.'),
    cloudName: z.string().min(1).describe('The entry of clouds.yaml to use.'),
    region: string('The region to use instead of the one in clouds.yaml. Cannot be changed.'),
  }),
  'has(self.region) == has(oldSelf.region) && (!has(self.region) || self.region == oldSelf.region)',
  'region is immutable',
);
