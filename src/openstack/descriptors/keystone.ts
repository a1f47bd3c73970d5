import type { Descriptor } from './descriptor.ts';

export const keystone: Descriptor = {
  name: 'Keystone',
  types: ['identity'],
  version: 'v3',
  // In most releases.
  paging: { limitEndsList: true },
  errors: { missingIn: ['keystone'] },
};
