// The networks, ports and other Neutron resources that tests stand on.
import { unlessMissing } from '../../src/openstack/errors.ts';

export const externalNetwork = `name:${process.env.OS_EXTERNAL_NETWORK ?? 'public'}`;

/** Network/net and Subnet/sub, with a Port of each name. Returns the ports' IDs. */
export async function subnetWithPorts(world, names, subnet = {}) {
  await world.manage('Network', 'net');
  await world.manage('Subnet', 'sub', { networkRef: 'net', ipVersion: 4, cidr: '10.7.0.0/24', ...subnet });
  for (const name of names)
    await world.manage('Port', name, { networkRef: 'net', addresses: [{ subnetRef: 'sub' }] });
  return Promise.all(names.map(async (name) => (await world.settled('Port', name)).status.id));
}

/** Something that the operator did not make. It is removed in the end, if it is still there. */
export async function foreign(world, collection, attributes) {
  const made = await collection.create(world.api, attributes);
  world.afterwards(() => unlessMissing(collection.remove(world.api, made)));
  return made;
}
