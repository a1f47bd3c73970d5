// Starting and stopping a server.
import { cloudAtWork } from '../../causes/index.ts';
import { waitFor } from '../../engine/outcome.ts';
import { act } from '../../openstack/services/server-actions.ts';
import { servers, type Server } from '../../openstack/services/servers.ts';
import type { Change } from '../definition.ts';
import type { Env } from '../env.ts';
import type { ServerSpec } from './server-spec.ts';

const STATES: Record<string, ServerSpec['powerState']> = { ACTIVE: 'On', SHUTOFF: 'Off' };

/** Undefined for one that is paused, shelved or in any other state that somebody chose for it. */
const powerStateOf = ({ status }: Server) => STATES[status];

export function powerChanges({ powerState: desired }: ServerSpec, server: Server, env: Env): Change[] {
  const actual = powerStateOf(server);
  if (!desired || !actual || desired === actual) return [];
  const verb = desired === 'On' ? 'start' : 'stop';
  async function apply() {
    // Another change of this run may have made it busy.
    const now = await env.cloud.refresh(servers, server.id, env.reader);
    if (now && powerStateOf(now) === actual && !now['OS-EXT-STS:task_state'])
      await act(env.api, server, { [`os-${verb}`]: null });
    const after = await env.cloud.refresh(servers, server.id, env.reader);
    if (after && powerStateOf(after) !== desired)
      waitFor(cloudAtWork(`Waiting for Nova to ${verb} the server`));
  }
  return [
    {
      differences: [{ field: 'power_state', desired, actual }],
      disruption: desired === 'Off' ? 'Stop' : undefined,
      apply,
    },
  ];
}
