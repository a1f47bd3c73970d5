import type { Descriptor } from './descriptor.ts';

export const keystone: Descriptor = {
  name: 'Keystone',
  types: ['identity'],
  version: 'v3',
  // In most releases.
  paging: { limitEndsList: true },
  errors: {
    missingIn: ['keystone'],
    exceptions: [
      { status: 403, says: /have associated endpoints|project limits associated/, means: 'conflict' },
      {
        status: 409,
        says: /store limit - Duplicate entry/,
        means: 'conflict',
        hint: 'adopt the limit by its ID, which `openstack limit list` shows to system-scoped credentials',
      },
    ],
  },
};
