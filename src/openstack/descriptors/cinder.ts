import { amountsIn } from './amounts.ts';
import type { Descriptor } from './descriptor.ts';

export const cinder: Descriptor = {
  name: 'Cinder',
  types: ['block-storage', 'volumev3', 'block-store', 'volume', 'volumev2'],
  version: 'v3',
  project: 'expected',
  microversionHeaders: (version) => ({ 'openstack-api-version': `volume ${version}` }),
  errors: {
    missingIn: ['named'],
    exceptions: [
      // The words for a zone that is down are those for one that never was.
      {
        status: 400,
        says: /Availability zone '.*' is invalid|only supported in these availability zones/,
        means: 'unsupported',
      },
      // States that pass.
      {
        status: 400,
        says: /status must be|\bin[ -]use\b|must not be migrating|is not active|with volumes present/i,
        means: 'conflict',
      },
    ],
  },
  quotas: async (ask, project) => amountsIn(await ask.fields(['os-quota-sets', project], { usage: 'true' })),
};
