import { z } from 'zod';
import { isList, isRecord } from '../../common/json.ts';
import { immutable } from '../../engine/schema.ts';
import { ports } from '../../openstack/services/ports.ts';
import { trunks } from '../../openstack/services/trunks.ts';
import { description, name, tags } from '../fields.ts';
import { defineResource } from '../kind.ts';
import { ref } from '../refs.ts';
import { neutronAttributes, neutronFilter, neutronStatus, neutronWanted, projectRef } from './fields.ts';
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
  attributes: {
    name: 'name',
    ...neutronAttributes,
    port_id: 'portRef',
    admin_state_up: { from: 'adminStateUp', unset: true },
  },

  importing: {
    filter: z.object({
      portRef: ref('Port').optional().describe('Matches the trunk of this parent port.'),
      adminStateUp: z
        .boolean()
        .optional()
        .describe('Matches a trunk that is unlocked, or one that is locked.'),
      ...neutronFilter,
    }),
    wanted: (filter) => ({
      ...neutronWanted(filter),
      port_id: filter.portRef?.id,
      admin_state_up: filter.adminStateUp,
    }),
  },

  status: (seen) => ({
    ...neutronStatus,
    tenantID: seen.text('project_id', 'The same as `projectID`.'),
    status: seen.text('status', 'ACTIVE, DOWN, BUILD, DEGRADED or ERROR.'),
    adminStateUp: seen.flag('admin_state_up', 'Whether the subports can be changed.'),
    portID: seen.text('port_id', 'The parent port.'),
    subports: seen.list(
      (found) => found.sub_ports,
      'The ports that it carries.',
      (subport) => ({
        portID: subport.text('port_id', 'The port.'),
        segmentationType: subport.text('segmentation_type', 'Such as vlan.'),
        segmentationID: subport.count('segmentation_id', "The VLAN that carries the port's traffic."),
      }),
    ),
  }),

  state: {
    // A port shows that it is a subport in its device owner.
    touches(found, { cloud, object }) {
      const listed = object.status?.resource?.subports;
      const before = isList(listed) ? listed.filter(isRecord).map(({ portID }) => String(portID)) : [];
      const now = found?.sub_ports.map(({ port_id }) => port_id) ?? [];
      for (const id of [...before, ...now])
        if (before.includes(id) !== now.includes(id)) cloud.poke(ports, id);
    },
    unblockedBy: [ports, trunks],
  },
  creation: {
    request: (spec) => ({ sub_ports: spec.subports && subportsOf(spec) }),
  },
  changes: {
    parts: [{ from: ['subports'], changes: subportChanges }],
  },
  deletion: {
    async before(found, env) {
      if (env.object.spec.resource?.deleteForeignSubports) await deleteForeignSubports(found, env);
    },
  },

  commands: {
    existing: { partOf: ['Port'] },
    predict: (asked) => ({ status: 'DOWN', ...(!asked.sub_ports && { sub_ports: [] }) }),
    quota: () => ({ network: { trunk: 1 } }),
    deletion: ({ id }) => [['network trunk delete', id]],
  },
});
