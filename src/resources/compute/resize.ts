// Resizing a server. Nova stops it, moves its disks, starts it if it was running, and waits to be told that all is well.
import { cloudAtWork } from '../../causes/index.ts';
import { isFault } from '../../openstack/errors.ts';
import { flavors } from '../../openstack/services/flavors.ts';
import { act, failureOf, lastAction } from '../../openstack/services/server-actions.ts';
import { isBusy, servers, type Server } from '../../openstack/services/servers.ts';
import type { Env } from '../env.ts';
import type { Goal, Operation, Step } from '../operation.ts';
import type { ServerSpec } from './server-spec.ts';

/** A server shows its flavor by name and size. A flavor that was deleted may have had the same name. */
function describe({
  name,
  vcpus,
  ram,
  disk,
}: {
  name?: string;
  vcpus?: number;
  ram?: number;
  disk?: number;
}): string {
  return JSON.stringify([name, vcpus, ram, disk]);
}

function hasReached({ flavor = {} }: Server, goal: Goal): boolean {
  return flavor.id
    ? flavor.id === goal.flavorID
    : describe({ ...flavor, name: flavor.original_name }) === goal.flavor;
}

const isAtRest = (server: Server) => !isBusy(server) && !server.status.endsWith('RESIZE');
const RESIZING: Step = { is: 'waiting', cause: cloudAtWork('Waiting for Nova to resize the server') };

export const resize: Operation<ServerSpec, Server> = {
  name: 'Resize',
  field: 'flavorRef',

  async goal({ flavorRef }, server, env) {
    const flavor = describe((await env.read(flavors, flavorRef.id)) ?? {});
    // A resize that fails leaves the server as it was. Only Nova's log tells that from one that was never asked for.
    const after = (await lastAction(env.api, server, 'resize'))?.request_id ?? '';
    return { flavorID: flavorRef.id, flavor, after };
  },

  async growth({ flavorID = '' }, { flavor: had = {} }, env) {
    const { vcpus = 0, ram = 0 } = (await env.read(flavors, flavorID)) ?? {};
    return { compute: { cores: vcpus - (had.vcpus ?? vcpus), ram: ram - (had.ram ?? ram) } };
  },

  async next(goal, server, env) {
    if (server.status === 'VERIFY_RESIZE' && !isBusy(server)) {
      if (hasReached(server, goal)) return confirmation(server, env);
      return { is: 'waiting', cause: { code: 'SomebodysResize', id: server.id } };
    }
    if (!isAtRest(server)) return RESIZING;
    if (server.status === 'ERROR')
      return { is: 'failed', said: server.fault?.message ?? 'the server is in ERROR' };
    if (hasReached(server, goal)) return { is: 'done' };

    const logged = await lastAction(env.api, server, 'resize');
    if (!logged || logged.request_id === goal.after) {
      return { is: 'first', call: () => act(env.api, server, { resize: { flavorRef: goal.flavorID } }) };
    }
    // What the mirror had may be from before that request.
    const now = await env.cloud.refresh(servers, server.id, env.reader);
    if (!now || !isAtRest(now)) return RESIZING;
    return hasReached(now, goal)
      ? { is: 'done' }
      : { is: 'failed', said: await failureOf(env.api, server, logged) };
  },
};

/** Nova goes on showing VERIFY_RESIZE, with no task, for a while after it has accepted the confirmation. */
function confirmation(server: Server, { api, cloud }: Env): Step {
  const label = 'confirm resize';
  if (cloud.mirror(servers).isExpecting(server.id, label)) return RESIZING;
  async function call() {
    await act(api, server, { confirmResize: null }).catch((error: unknown) => {
      // The cloud, or a call of ours whose reply was lost, has confirmed it already.
      if (!isFault(error, 'invalid', 'conflict')) throw error;
    });
    cloud.expect(servers, server.id, { label, until: (now) => now?.status !== 'VERIFY_RESIZE' });
  }
  return { is: 'next', call };
}
