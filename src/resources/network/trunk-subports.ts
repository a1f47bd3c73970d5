import { z } from 'zod';
import { int32 } from '../../engine/schema.ts';
import { isFault } from '../../openstack/errors.ts';
import { markOf } from '../../openstack/marks.ts';
import { listByEach } from '../../openstack/services/listing.ts';
import { ports, type Port } from '../../openstack/services/ports.ts';
import { changeSubports, trunks, type Subport, type Trunk } from '../../openstack/services/trunks.ts';
import type { Change } from '../definition.ts';
import type { Env } from '../env.ts';
import { deleteLeftover } from '../leftovers.ts';
import { ref, type Resolved } from '../refs.ts';

export const subportSchema = z.object({
  portRef: ref('Port', { guard: 'subport' }).describe('The port.'),
  segmentationType: z
    .enum(['inherit', 'vlan'])
    .describe("With `inherit`, the type and the ID are those of the port's network."),
  segmentationID: int32().min(1).max(4094).describe("The VLAN that carries the port's traffic."),
});

type Spec = { subports?: Resolved<z.output<typeof subportSchema>>[] };

export function subportsOf({ subports = [] }: Spec): Subport[] {
  return subports.map((each) => ({
    port_id: each.portRef.id,
    segmentation_type: each.segmentationType,
    segmentation_id: each.segmentationID,
  }));
}

function fulfils(had: Subport, asked: Subport): boolean {
  const sameSegment = had.segmentation_id === asked.segmentation_id || asked.segmentation_type === 'inherit';
  return had.port_id === asked.port_id && sameSegment;
}

export function subportChanges(spec: Spec, trunk: Trunk, env: Env): Change[] {
  const wanted = subportsOf(spec);
  const named = wanted.map(({ port_id }) => port_id);
  const ours = [...env.held('subport'), ...named];
  const missing = wanted.filter((asked) => !trunk.sub_ports.some((had) => fulfils(had, asked)));
  const surplus = trunk.sub_ports
    .filter((had) => !wanted.some((asked) => fulfils(had, asked)))
    .filter((had) => !env.keepsForeign || ours.includes(had.port_id));
  const differences = [
    ...missing.map((each) => ({ field: 'sub_ports', desired: each, actual: undefined })),
    ...surplus.map((each) => ({ field: 'sub_ports', desired: undefined, actual: each })),
  ];
  return [
    {
      differences,
      async apply() {
        await env.recordHolds({ subport: ours });
        if (differences.length > 0) await changeSubports(env.api, trunk, surplus, missing);
        await env.recordHolds({ subport: named });
      },
    },
  ];
}

/** Takes others' subports off a trunk, and deletes their ports. A port that has an object is left to that. */
export async function deleteForeignSubports({ id }: Trunk, env: Env): Promise<void> {
  const { api, cloud, reader } = env;
  // Others add them at any time, and what the mirror has may be a period old.
  const trunk = await cloud.refresh(trunks, id, reader);
  const foreign = trunk?.sub_ports.filter(({ port_id }) => !env.held('subport').includes(port_id)) ?? [];
  // Once a port is off the trunk, only the record leads to it.
  await env.recordHolds({ doomed: [...env.held('doomed'), ...foreign.map(({ port_id }) => port_id)] });
  if (trunk && foreign.length > 0) await changeSubports(api, trunk, foreign, []);

  for (const port of await listByEach(env.held('doomed'), (some) => ports.list(api, { id: some })))
    await deleteLeftover(env, ports, port, 'a subport of the trunk');
}

/** Deletes a port and, if that is what stands in the way, the trunk on it. A trunk that has an object is left to that. */
export async function removeWithTrunk(port: Port, env: Env): Promise<'gone' | 'going'> {
  const { api } = env;
  try {
    return await ports.remove(api, port);
  } catch (error) {
    if (!isFault(error, 'conflict') || !(await api.hasExtension('trunk'))) throw error;
    const trunk = (await trunks.list(api, { port_id: port.id })).find(({ port_id }) => port_id === port.id);
    if (!trunk || markOf(trunk)) throw error;
    await deleteForeignSubports(trunk, env);
    await deleteLeftover(env, trunks, trunk, 'which was on the port');
    return ports.remove(api, port);
  }
}
