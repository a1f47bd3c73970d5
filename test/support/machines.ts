// What the tests of machines share.
import { expect } from 'vitest';
import { openStackMachines } from '../../src/clusterapi/api/kinds.ts';
import { conditionOf } from '../../src/engine/conditions.ts';
import { ports } from '../../src/openstack/services/ports.ts';
import { servers } from '../../src/openstack/services/servers.ts';
import { trunks } from '../../src/openstack/services/trunks.ts';
import { volumes } from '../../src/openstack/services/volumes.ts';
import { sorted } from '../../src/resources/fields.ts';

/** A cluster whose endpoint is somebody else's business. */
export const WORKERS_ONLY = { apiServer: { enableFloatingIP: false, fixedIP: '10.6.0.10' } };

export function hasCondition(world, name, type, expected) {
  return world.until(openStackMachines, name, (machine) =>
    expect(conditionOf(machine, type)).toMatchObject(expected),
  );
}

/** What the cloud has under names that begin so, such as `port web-0`. */
export async function remainsOf({ api }, prefix) {
  const each = [servers, trunks, ports, volumes].map(async (collection) => {
    const names = (await collection.find(api, {}))
      .map(({ name }) => name)
      .filter((name) => name?.startsWith(prefix));
    return sorted(names).map((name) => `${collection.noun} ${name}`);
  });
  return (await Promise.all(each)).flat();
}

/** The collections that the operator has deleted from, in order. */
export function deletions({ operator }) {
  return operator.changes.filter(({ method }) => method === 'DELETE').map(({ path }) => path.at(-2));
}
