import type { Descriptor } from './descriptor.ts';

export const manila: Descriptor = {
  name: 'Manila',
  types: ['shared-file-system', 'sharev2', 'share'],
  version: 'v2',
  project: 'expected',
  microversionHeaders: (version) => ({ 'x-openstack-manila-api-version': version }),
  paging: { byOffset: ['share-networks'] },
  errors: { missingIn: ['named'] },
};
