import { z } from 'zod';
import { isList, isRecord } from '../../common/json.ts';
import { immutable } from '../../engine/schema.ts';
import { ports } from '../../openstack/services/ports.ts';
import { trunks } from '../../openstack/services/trunks.ts';
import { description, name, seen, tags } from '../fields.ts';
import { defineResource } from '../kind.ts';
import { ref } from '../refs.ts';
import {
  neutronDesired,
  neutronFilter,
  neutronObserved,
  neutronResets,
  neutronStatus,
  neutronWanted,
  projectRef,
} from './fields.ts';
import { deleteForeignSubports, subportChanges, subportSchema, subportsOf } from './trunk-subports.ts';

export const trunk = defineResource({
  kind: 'Trunk',
  description: 'Carries the traffic of several ports, each on a VLAN, through one parent port.',
  collection: trunks,

  spec: z.object({
    name,
    description,
    tags,
    portRef: immutable(ref('Port')).describe('The parent port.'),
    adminStateUp: z
      .boolean()
      .optional()
      .describe('False locks the subports against changes by others. It does not stop traffic.'),
    subports: z.array(subportSchema).max(1024).optional().describe('The ports that it carries.'),
    deleteForeignSubports: z
      .boolean()
      .optional()
      .describe('Whether deleting the trunk also deletes the ports that somebody else made its subports.'),
    projectRef,
  }),
  create: (spec) => ({
    port_id: spec.portRef.id,
    sub_ports: spec.subports && subportsOf(spec),
    project_id: spec.projectRef?.id,
  }),
  desired: (spec) => ({ ...neutronDesired(spec), admin_state_up: spec.adminStateUp }),
  resets: { ...neutronResets, admin_state_up: true },
  parts: [subportChanges],

  filter: z.object({
    portRef: ref('Port').optional().describe('Matches the trunk of this parent port.'),
    adminStateUp: z.boolean().optional().describe('Matches a trunk that is unlocked, or one that is locked.'),
    ...neutronFilter,
  }),
  wanted: (filter) => ({
    ...neutronWanted(filter),
    port_id: filter.portRef?.id,
    admin_state_up: filter.adminStateUp,
  }),

  status: z.object({
    ...neutronStatus,
    tenantID: seen.text('The same as `projectID`.'),
    status: seen.text('ACTIVE, DOWN, BUILD, DEGRADED or ERROR.'),
    adminStateUp: seen.flag('Whether the subports can be changed.'),
    portID: seen.text('The parent port.'),
    subports: seen.list('The ports that it carries.', {
      portID: seen.text('The port.'),
      segmentationType: seen.text('Such as vlan.'),
      segmentationID: seen.count("The VLAN that carries the port's traffic."),
    }),
  }),
  observed: (found) => ({
    ...neutronObserved(found),
    tenantID: found.project_id,
    status: found.status,
    adminStateUp: found.admin_state_up,
    portID: found.port_id,
    subports: found.sub_ports.map((each) => ({
      portID: each.port_id,
      segmentationType: each.segmentation_type,
      segmentationID: each.segmentation_id,
    })),
  }),

  // A port shows that it is a subport in its device owner.
  touches(found, { cloud, object }) {
    const listed = object.status?.resource?.subports;
    const before = isList(listed) ? listed.filter(isRecord).map(({ portID }) => String(portID)) : [];
    const now = found?.sub_ports.map(({ port_id }) => port_id) ?? [];
    for (const id of [...before, ...now]) if (before.includes(id) !== now.includes(id)) cloud.poke(ports, id);
  },
  async beforeDelete(found, env) {
    if (env.object.spec.resource?.deleteForeignSubports) await deleteForeignSubports(found, env);
  },
  unblockedBy: [ports, trunks],

  existing: { partOf: ['Port'] },
  newborn: (asked) => ({ status: 'DOWN', ...(!asked.sub_ports && { sub_ports: [] }) }),
  quota: () => ({ network: { trunk: 1 } }),
  deletion: ({ id }) => [['network trunk delete', id]],
});
