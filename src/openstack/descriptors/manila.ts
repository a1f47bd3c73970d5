import type { Descriptor } from './descriptor.ts';

export const manila: Descriptor = {
  name: 'Manila',
  types: ['shared-file-system', 'sharev2', 'share'],
  version: 'v2',
  project: 'expected',
  microversionHeaders: (version) => ({ 'x-openstack-manila-api-version': version }),
  paging: { byOffset: ['share-networks', 'shares'] },
  errors: {
    missingIn: ['named'],
    exceptions: [
      // Of a share that is missing, it says only what it says of an unknown URL.
      { status: 404, path: /\/shares\/[^/]+$/, type: /^itemNotFound$/, means: 'missing' },
      { status: 403, method: 'DELETE', says: /^Invalid share: /, means: 'conflict' },
      {
        status: 400,
        path: /\/action$/,
        says: /^Share access .* exists|in an invalid state/,
        means: 'conflict',
      },
    ],
  },
};
