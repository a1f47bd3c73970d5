import { amountsIn } from './amounts.ts';
import type { Descriptor } from './descriptor.ts';

export const nova: Descriptor = {
  name: 'Nova',
  types: ['compute'],
  version: 'v2.1',
  project: 'optional',
  microversionHeaders: (version) => ({
    'openstack-api-version': `compute ${version}`,
    'x-openstack-nova-api-version': version,
  }),
  paging: { byOffset: ['os-server-groups'] },
  errors: {
    missingIn: ['named'],
    exceptions: [
      // The words for a zone that is down are those for one that never was.
      { status: 400, says: /requested availability zone is not available/, means: 'unsupported' },
      // States that pass.
      {
        status: 400,
        says: /status must be|\bin use\b|already attached|is not (active|ready)/i,
        means: 'conflict',
      },
      { status: 400, says: /no fixed ip addresses available|requires a subnet/i, means: 'conflict' },
      { status: 400, says: /failed to get (volume|image|snapshot)/i, means: 'conflict' },
    ],
  },
  async quotas(ask, project) {
    const amounts = amountsIn(await ask.fields(['os-quota-sets', project, 'detail']));
    if (ask.except === 'key_pairs') return amounts;
    // Key pairs are counted for each user, so Nova gives their usage as 0. Their list has pages from 2.35.
    const used = await ask.count(['os-keypairs'], 'keypairs', { microversion: { want: '2.35' } });
    return amounts.map((amount) => (amount.name === 'key_pairs' ? { ...amount, used } : amount));
  },
};

/** What the fault of a server in ERROR comes down to, where that has a remedy of its own. */
export function shortageIn(fault: string): 'host' | 'quota' | undefined {
  if (fault.includes('No valid host')) return 'host';
  return /quota|maximum number of (?!retries)/i.test(fault) ? 'quota' : undefined;
}
