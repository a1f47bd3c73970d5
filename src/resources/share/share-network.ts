import { z } from 'zod';
import { immutable, rule } from '../../engine/schema.ts';
import { shareNetworks } from '../../openstack/services/manila.ts';
import { KEEP_EMPTY } from '../definition.ts';
import { description, filterDescription, filterName, name, seen, timeOf } from '../fields.ts';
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
      networkRef: immutable(ref('Network')).optional().describe('The network that share servers join.'),
      subnetRef: immutable(ref('Subnet')).optional().describe('The subnet that gives them addresses.'),
    }),
    'has(self.networkRef) == has(self.subnetRef)',
    'networkRef and subnetRef must be specified together',
  ),
  create: (spec) => ({ neutron_net_id: spec.networkRef?.id, neutron_subnet_id: spec.subnetRef?.id }),
  desired: (spec) => ({ name: spec.name, description: spec.description }),
  resets: { description: '' },

  filter: z.object({ name: filterName, description: filterDescription }),
  wanted: (filter) => ({ name: filter.name, description: filter.description }),

  status: z.object({
    name: seen.text('The name, which need not be unique.'),
    description: seen.text('The description.'),
    projectID: seen.text('The project that owns it.'),
    neutronNetID: seen.text('The network that share servers join.'),
    neutronSubnetID: seen.text('The subnet that gives them addresses.'),
    networkType: seen.text('Such as flat, vlan or vxlan.'),
    segmentationID: seen.count('The VLAN or tunnel ID.'),
    cidr: seen.text("The subnet's range. It is empty until Manila has placed a share server."),
    ipVersion: seen.count('4 or 6.'),
    createdAt: seen.time('When it was created.'),
    updatedAt: seen.time('When it last changed.'),
  }),
  observed: (found) => ({
    name: found.name,
    description: found.description,
    projectID: found.project_id,
    neutronNetID: found.neutron_net_id,
    neutronSubnetID: found.neutron_subnet_id,
    networkType: found.network_type,
    segmentationID: found.segmentation_id,
    cidr: found.cidr || KEEP_EMPTY,
    ipVersion: found.ip_version,
    createdAt: timeOf(found.created_at),
    updatedAt: timeOf(found.updated_at),
  }),

  existing: { spec: (found) => ({ networkRef: found.neutron_net_id, subnetRef: found.neutron_subnet_id }) },
});
