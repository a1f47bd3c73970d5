import { z } from 'zod';
import { immutable, rule } from '../../engine/schema.ts';
import { ports } from '../../openstack/services/ports.ts';
import { rbacPolicies } from '../../openstack/services/rbac-policies.ts';
import { subnets } from '../../openstack/services/subnets.ts';
import { mismatch } from '../attributes.ts';
import { defineRelation } from '../kind.ts';
import { ref, type Ref } from '../refs.ts';
import { neutronStatus } from './fields.ts';

const objectRefs = {
  networkRef: ref('Network').optional().describe('The network that is shared.'),
  securityGroupRef: ref('SecurityGroup').optional().describe('The security group that is shared.'),
  qosPolicyRef: ref('QosPolicy').optional().describe('The QoS policy that is shared.'),
  subnetPoolRef: ref('SubnetPool').optional().describe('The subnet pool that is shared.'),
  addressScopeRef: ref('AddressScope').optional().describe('The address scope that is shared.'),
};

type Field = keyof typeof objectRefs;

const TYPES: Record<Field, string> = {
  networkRef: 'network',
  securityGroupRef: 'security_group',
  qosPolicyRef: 'qos_policy',
  subnetPoolRef: 'subnetpool',
  addressScopeRef: 'address_scope',
};
const FIELDS = Object.keys(TYPES) as Field[];

function objectOf(refs: Partial<Record<Field, Ref>>) {
  const field = FIELDS.find((each) => refs[each]);
  return { object_type: field && TYPES[field], object_id: field && refs[field]?.id };
}

// Only an admin may read another project, so an ID is taken at its word.
const targetProjectRef = ref('Project', { hidden: true }).describe(
  'The project that it is shared with. Without the right to read projects, write `id:<ID>`.',
);

export const rbacPolicy = defineRelation({
  kind: 'RBACPolicy',
  plural: 'rbacpolicies',
  group: 'openstack.moorage.dev',
  description:
    'Shares a Neutron resource with one other project. To share with all, set `shared` on the resource.',
  columns: [
    { name: 'Type', jsonPath: '.status.resource.objectType', description: 'What is shared.' },
    { name: 'With', jsonPath: '.spec.resource.targetProjectRef', description: 'Who it is shared with.' },
  ],
  collection: rbacPolicies,

  spec: immutable(
    rule(
      rule(
        z.object({
          ...objectRefs,
          targetProjectRef: targetProjectRef.describe(
            `${targetProjectRef.description} It stays, since a policy is known by its two ends: make another for another project.`,
          ),
        }),
        `[${FIELDS.map((field) => `has(self.${field})`).join(', ')}].filter(given, given).size() == 1`,
        `exactly one of ${FIELDS.join(', ')} is required`,
      ),
      "self.targetProjectRef != '*' && self.targetProjectRef != 'id:*'",
      'to share with every project, set shared on the resource itself',
    ),
  ),
  attributes: { target_tenant: 'targetProjectRef' },

  importing: {
    filter: z.object({ ...objectRefs, targetProjectRef: targetProjectRef.optional() }),
    wanted: (filter) => ({ ...objectOf(filter), target_tenant: filter.targetProjectRef?.id }),
  },

  status: (seen) => ({
    objectType: seen.text('object_type', 'What is shared, such as network or qos_policy.'),
    objectID: seen.text('object_id', 'The resource that is shared.'),
    targetProjectID: seen.text('target_tenant', 'The project that it is shared with.'),
    projectID: neutronStatus.projectID,
  }),
  inheritedKey: () => undefined,

  state: {
    id: (found) => found.own_id,
    unblockedBy: [ports, subnets, rbacPolicies],
  },
  creation: {
    request: objectOf,
    compare: (spec, found) =>
      FIELDS.flatMap((field) =>
        mismatch(field, { field: 'object_id', desired: spec[field]?.knownId, actual: found.object_id }),
      ),
  },
  deletion: {
    goesWith: {
      Network: 'objectID',
      SecurityGroup: 'objectID',
      QosPolicy: 'objectID',
      SubnetPool: 'objectID',
      AddressScope: 'objectID',
    },
  },

  commands: {
    existing: {
      spec: ({ object_type, object_id }) =>
        Object.fromEntries(
          FIELDS.filter((field) => TYPES[field] === object_type).map((field) => [field, object_id]),
        ),
      obstacle: ({ object_type }) =>
        Object.values(TYPES).includes(object_type) ? undefined : `no kind stands for its ${object_type}`,
    },
    predict: (_, unknown) => ({ own_id: unknown.id }),
    quota: () => ({ network: { rbac_policy: 1 } }),
    features: [{ what: 'RBAC policies', extension: 'rbac-policies' }],
  },
});
