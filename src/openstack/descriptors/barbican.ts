import type { Descriptor } from './descriptor.ts';

export const barbican: Descriptor = {
  name: 'Barbican',
  types: ['key-manager'],
  version: 'v1',
  errors: {
    missingIn: ['webob'],
    exceptions: [
      { status: 403, says: /^Quota reached/, means: 'quota' },
      { status: 413, means: 'invalid', hint: 'the key and its chain are more than one secret may hold' },
    ],
  },
};
