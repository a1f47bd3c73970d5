import type { Descriptor } from './descriptor.ts';

export const swift: Descriptor = {
  name: 'Swift',
  types: ['object-store'],
  version: 'v1',
  account: { holds: 'containers' },
  errors: {
    missingIn: ['own'],
    // A line of text, or a page whose heading only repeats the status.
    readText: (body) => ({ message: body.replace(/<h1>.*?<\/h1>|<\/?(html|p)>/g, ''), format: 'own' }),
  },
};
