import type { Descriptor } from './descriptor.ts';

const TOO_LARGE = {
  means: 'invalid',
  hint: 'the key and its chain are more than one secret may hold',
} as const;

export const barbican: Descriptor = {
  name: 'Barbican',
  types: ['key-manager'],
  version: 'v1',
  errors: {
    missingIn: ['webob'],
    exceptions: [
      { status: 403, says: /^Quota reached/, means: 'quota' },
      { status: 413, ...TOO_LARGE },
      // It reads only the beginning of a long request.
      { status: 400, says: /^Malformed JSON/, ...TOO_LARGE },
    ],
  },
};
