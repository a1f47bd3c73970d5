import { fieldsOf, recordsOf, textOf } from '../connection/untrusted.ts';
import type { Descriptor } from './descriptor.ts';

export const designate: Descriptor = {
  name: 'Designate',
  types: ['dns'],
  version: 'v2',
  errors: {
    missingIn: ['own'],
    read({ code, type, message, errors }) {
      if (typeof code !== 'number' || typeof type !== 'string') return undefined;
      const reasons = recordsOf(fieldsOf(errors).errors).map((each) => textOf(each.message));
      return {
        message: reasons.join('; ') || textOf(message) || type,
        type,
        // A bare `not_found` is about the URL.
        format: type.endsWith('_not_found') ? 'own' : undefined,
      };
    },
    exceptions: [
      { status: 400, type: /^(zone_has_sub_zone|zone_is_shared)$/, means: 'conflict' },
      { status: 400, says: /^Can not update a deleting zone/, means: 'conflict' },
      { status: 409, type: /^duplicate_zone$/, means: 'conflict', hint: 'another project may have it' },
      {
        status: 400,
        says: /is not a 'TXT' Record/,
        means: 'invalid',
        hint: 'text with a space needs double quotes of its own, and more than 255 characters need splitting',
      },
      {
        status: 400,
        says: /is not a '(CNAME|MX|NS|PTR|SRV)' Record/,
        means: 'invalid',
        hint: 'a host name must end with a period',
      },
    ],
  },
};
