import { z } from 'zod';
import { awaitsObject } from '../../causes/index.ts';
import { waitFor } from '../../engine/outcome.ts';
import { immutable } from '../../engine/schema.ts';
import {
  associations,
  endsOf,
  expectOnPort,
  floatingIps,
  noteOffPort,
} from '../../openstack/services/floating-ips.ts';
import { ports } from '../../openstack/services/ports.ts';
import { routerInterfaces, routers } from '../../openstack/services/routers.ts';
import { ipAddress } from '../fields.ts';
import { defineRelation } from '../kind.ts';
import { ownershipOf } from '../ownership.ts';
import { ref } from '../refs.ts';

export const floatingIpAssociation = defineRelation({
  kind: 'FloatingIPAssociation',
  group: 'openstack.moorage.dev',
  description:
    'Lends a floating IP to a port, once no other port has it. Deleting this only takes it off again.',
  columns: [
    { name: 'FloatingIP', jsonPath: '.spec.floatingIPRef', description: 'The address that is lent.' },
    { name: 'Port', jsonPath: '.spec.portRef', description: 'The port that it is lent to.' },
  ],
  collection: associations,
  credentialsFrom: 'portRef',

  spec: z.object({
    floatingIPRef: immutable(ref('FloatingIP')).describe(
      'The floating IP. One without an object is `id:<id>` or `name:<address>`.',
    ),
    portRef: immutable(ref('Port')).describe(
      'The port. Its credentials serve unless others are given. It stays, since an association is known by its two ends: make another, which takes the address once this has gone.',
    ),
    fixedIP: ipAddress.optional().describe("Which of the port's addresses it leads to, if it has several."),
  }),
  attributes: { floatingip_id: 'floatingIPRef', port_id: 'portRef', fixed_ip_address: 'fixedIP' },

  state: {
    id: (found) => found.floatingip_id,
    touches(found, { cloud, object }) {
      const key = ownershipOf(object)?.id;
      if (found) expectOnPort(cloud, found.floatingip_id, found.port_id, found.fixed_ip_address);
      else if (key) {
        const { floatingip_id, port_id } = endsOf(key);
        cloud.poke(floatingIps, floatingip_id);
        noteOffPort(cloud, floatingip_id, port_id);
      }
    },
    unblockedBy: [routerInterfaces, routers, floatingIps, associations, ports],
  },
  creation: {
    async request({ floatingIPRef: { id, name }, portRef }, { cloud, reader }) {
      const ip =
        (await cloud.mirror(floatingIps).read(id, reader, 0)) ??
        waitFor(awaitsObject('FloatingIP', name, 'created'));
      if (ip.port_id && ip.port_id !== portRef.id) {
        waitFor({
          code: 'HeldInCloud',
          what: `floating ip ${ip.floating_ip_address}`,
          holder: 'port',
          id: ip.port_id,
        });
      }
      return { revision_number: ip.revision_number };
    },
  },
});
