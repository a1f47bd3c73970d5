// Objects that many tests stand on.

/** A network `net` with a subnet `net`, and a port on it for each name. */
export async function networkWithPorts(world, ...ports) {
  await world.manage('Network', 'net', { name: world.namespace });
  await world.manage('Subnet', 'net', { networkRef: 'net', ipVersion: 4, cidr: '10.1.0.0/22' });
  const port = { networkRef: 'net', addresses: [{ subnetRef: 'net' }] };
  await Promise.all(ports.map((name) => world.manage('Port', name, port)));
}

export function serverOn(ports, more = {}) {
  const named = ports.map((portRef) => ({ portRef }));
  return { imageRef: 'name:cirros', flavorRef: 'name:m1.tiny', ports: named, ...more };
}
