import { z } from 'zod';
import { immutable, rule } from '../../engine/schema.ts';
import { shareNetworks } from '../../openstack/services/manila.ts';
import { KEEP_EMPTY } from '../seen.ts';
import { description, filterDescription, filterName, name } from '../fields.ts';
import { defineResource } from '../kind.ts';
import { ref } from '../refs.ts';

export const shareNetwork = defineResource({
  kind: 'ShareNetwork',
  description: 'A Manila share network, on which share servers are reached.',
  collection: shareNetworks,

  spec: rule(
    z.object({
      name,
      description,
      networkRef: immutable(ref('Network'))
        .optional()
        .describe(
          'The network that share servers join. It stays, since Manila refuses a change once there is a share server.',
        ),
      subnetRef: immutable(ref('Subnet'))
        .optional()
        .describe('The subnet that gives them addresses. It stays with the network.'),
    }),
    'has(self.networkRef) == has(self.subnetRef)',
    'networkRef and subnetRef must be specified together',
  ),
  attributes: {
    name: 'name',
    description: { from: 'description', unset: '' },
    neutron_net_id: { from: 'networkRef', unset: null },
    neutron_subnet_id: { from: 'subnetRef', unset: null },
  },

  importing: {
    filter: z.object({ name: filterName, description: filterDescription }),
    wanted: (filter) => ({ name: filter.name, description: filter.description }),
  },

  status: (seen) => ({
    name: seen.text('name', 'The name, which need not be unique.'),
    description: seen.text('description', 'The description.'),
    projectID: seen.text('project_id', 'The project that owns it.'),
    neutronNetID: seen.text('neutron_net_id', 'The network that share servers join.'),
    neutronSubnetID: seen.text('neutron_subnet_id', 'The subnet that gives them addresses.'),
    networkType: seen.text('network_type', 'Such as flat, vlan or vxlan.'),
    segmentationID: seen.count('segmentation_id', 'The VLAN or tunnel ID.'),
    cidr: seen.text(
      (found) => found.cidr || KEEP_EMPTY,
      "The subnet's range. It is empty until Manila has placed a share server.",
    ),
    ipVersion: seen.count('ip_version', '4 or 6.'),
    createdAt: seen.time('created_at', 'When it was created.'),
    updatedAt: seen.time('updated_at', 'When it last changed.'),
  }),

  commands: {
    existing: { spec: (found) => ({ networkRef: found.neutron_net_id, subnetRef: found.neutron_subnet_id }) },
  },
});
