import type { Descriptor } from './descriptor.ts';
import { OVER_QUOTA } from './error-formats.ts';

const PROVIDER_SAYS = "^Provider '.*' reports error: ";
/** Octavia undoes a create that its provider refuses, so this 500 leaves no doubt. */
const refusedCreate = (words: string) => ({
  status: 500,
  method: 'POST',
  says: new RegExp(PROVIDER_SAYS + words, 'is'),
});

const COUNTED = { load_balancer: 'loadbalancers', listener: 'listeners', pool: 'pools' };

export const octavia: Descriptor = {
  name: 'Octavia',
  types: ['load-balancer'],
  version: 'v2',
  below: 'lbaas',
  errors: {
    // The second is for a member whose pool is missing.
    missingIn: ['wsme', 'webob'],
    exceptions: [
      {
        status: 400,
        says: /Invalid availability[ _]zone|is not allowed in this deployment|^Provider '.*' is not enabled/,
        means: 'unsupported',
      },
      { ...refusedCreate(`.*(${OVER_QUOTA.source})`), means: 'quota' },
      // All that the amphora provider passes on when Neutron refuses it a port.
      {
        ...refusedCreate('ConflictException: 409$'),
        means: 'conflict',
        hint: 'the VIP address is taken, its subnet is full, or the quota of ports is used up',
      },
      { ...refusedCreate(''), means: 'conflict' },
    ],
  },
  // It tells its limits and not its usage.
  async quotas(ask, project_id) {
    const limits = await ask.fields(['quotas', project_id]);
    const amounts = Object.entries(COUNTED).map(async ([name, plural]) => {
      const limit = Number(limits[name] ?? -1);
      return {
        name,
        limit,
        used: limit < 0 ? 0 : await ask.count([plural], plural, { query: { project_id } }),
      };
    });
    return Promise.all(amounts);
  },
};
