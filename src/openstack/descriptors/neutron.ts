import { amountsIn } from './amounts.ts';
import type { Descriptor } from './descriptor.ts';

export const neutron: Descriptor = {
  name: 'Neutron',
  types: ['network'],
  version: 'v2.0',
  errors: {
    missingIn: ['neutron'],
    exceptions: [
      {
        status: 400,
        says: /unable to find any ip address|does not contain any ipv4 subnet/i,
        means: 'conflict',
      },
      // The subnet pool has no such range left, and nothing was made.
      { status: 500, type: /^SubnetAllocationError$/, means: 'conflict' },
      { status: 400, type: /^SubnetPoolDeleteError$/, means: 'conflict' },
      // A route or a port forwarding needs a router's interface, or a port number that another still has.
      { status: 400, type: /^InvalidRoutes$/, says: /not connected with router/, means: 'conflict' },
      { status: 400, path: /port_forwardings/, says: /is not reachable|port collision/, means: 'conflict' },
      { status: 409, type: /^OverQuota$|QuotaExceeded$/, means: 'quota' },
    ],
  },
  quotas: async (ask, project) => amountsIn(await ask.fields(['quotas', project, 'details'])),
};
