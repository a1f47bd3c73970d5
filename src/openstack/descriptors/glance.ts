import type { Descriptor } from './descriptor.ts';

export const glance: Descriptor = {
  name: 'Glance',
  types: ['image'],
  version: 'v2',
  errors: {
    missingIn: ['webob'],
    exceptions: [
      // It has no words of its own for a tag that is not there.
      { status: 404, path: /\/images\/[^/]+\/tags\//, means: 'missing' },
      // The image was deleted during its upload.
      { status: 410, means: 'conflict' },
    ],
  },
};
