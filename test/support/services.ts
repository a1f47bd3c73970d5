// Some tests want a service that a real cloud may lack, and that the lab has only after `openstack-lab with`.
import { readFile } from 'node:fs/promises';
import { connectTo } from '../fidelity/client.ts';

const realCloud = process.env.OS_CLOUD;

const listed = (type) => (client) => client.token.catalog.some((service) => service.type === type);

/** By the lab's name for each: whether a cloud has it. */
const HAS = {
  barbican: listed('key-manager'),
  designate: listed('dns'),
  swift: listed('object-store'),
  // Without a backend Manila still has an API, but no type of share.
  manila: async (client) =>
    listed('sharev2')(client) && (await client.call('GET', 'share/types/default')).status === 200,
};

/** For `describe.skipIf(await lacks('designate'))`. It says what is missing. The simulator lacks nothing. */
export async function lacks(...services: (keyof typeof HAS)[]) {
  if (!realCloud) return false;
  const client = await connectTo(await readFile(process.env.OS_CLIENT_CONFIG_FILE, 'utf8'), realCloud);
  const missing = [];
  for (const service of services) if (!(await HAS[service](client))) missing.push(service);
  if (missing.length > 0) {
    process.stderr.write(
      `!!! TESTS WERE SKIPPED: the cloud ${realCloud} lacks ${missing.join(' and ')}. ` +
        `On the lab, run: test/lab/openstack-lab with ${missing.join(' ')}\n`,
    );
  }
  return missing.length > 0;
}
