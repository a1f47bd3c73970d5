/** What the scheduler and the compute host do after the API has answered. */
import { createVolume } from '../cinder/volumes.ts';
import { fail, Fault } from '../core/http.ts';
import { advance, release, reserve } from './disks.ts';
import { plug, portsOf, refreshAddresses, unplug, type Nic } from './interfaces.ts';
import { change, hasHost, type Disk, type Server, type Store } from './store.ts';

export interface BuildPlan {
  nics: Nic[];
  securityGroups: string[];
  /** The volumes that Nova itself makes. */
  newVolumes: {
    volume: Parameters<typeof createVolume>[2];
    disk: Pick<Disk, 'tag' | 'boot' | 'deleteOnTermination'>;
  }[];
}

/** Whether a zone's host has room for this many more cores. */
export function hasRoom({ servers, profile }: Store, zone: string, cores: number) {
  if (profile.hostCores === undefined) return cores <= 100_000;
  return servers.by('zone', zone).reduce((sum, { flavor }) => sum + flavor.vcpus, cores) <= profile.hostCores;
}

function fits(store: Store, server: Server, zone: string) {
  const { servers, groups } = store;
  const group = groups.find(server.groupId);
  const peers = (group ? servers.by('group', group.id) : []).flatMap((peer) => peer.zone ?? []);
  const here = peers.filter((other) => other === zone).length;
  const hinted = (hint: string) =>
    [server.hints[hint] ?? []].flat().map((id) => servers.find(typeof id === 'string' ? id : '')?.zone);
  return (
    (group?.policy !== 'anti-affinity' || here < (group.rules.max_server_per_host ?? 1)) &&
    (group?.policy !== 'affinity' || here === peers.length) &&
    (hinted('same_host').length === 0 || hinted('same_host').includes(zone)) &&
    !hinted('different_host').includes(zone) &&
    hasRoom(store, zone, server.flavor.vcpus)
  );
}

function unplugAll(store: Store, server: Server) {
  for (const port of portsOf(store, server)) unplug(store, server, port);
}

function failBuild(store: Store, server: Server, message: string) {
  unplugAll(store, server);
  for (const disk of server.disks) advance(store, server, disk, 'reserved');
  change(store, server, {
    state: 'error',
    task: null,
    zone: null,
    fault: { code: 500, message, created: store.time.seconds() },
  });
}

export function build(store: Store, server: Server, plan: BuildPlan) {
  /** Runs a step of the build, unless a deletion or an earlier failure has ended it. */
  const step = (name: 'schedule' | 'claim' | 'spawn', work: () => void) =>
    store.time.after(name, () => {
      if (server.state !== 'building' || server.task === 'deleting') return;
      try {
        work();
      } catch (error) {
        if (!(error instanceof Fault)) throw error;
        failBuild(store, server, `Build of instance ${server.id} aborted: ${error.message}`);
      }
    });

  step('schedule', () => {
    const zone = (server.requestedZone ? [server.requestedZone] : store.zones).find((candidate) =>
      fits(store, server, candidate),
    );
    if (!zone)
      return failBuild(store, server, 'No valid host was found. There are not enough hosts available.');
    // The row is new, and has yet to be updated.
    store.servers.save(Object.assign(server, { zone }));
    step('claim', claim);
  });

  function claim() {
    change(store, server, { task: 'spawning' });
    for (const nic of plan.nics) plug(store, server, nic, plan.securityGroups);
    const made = plan.newVolumes.map(({ volume, disk }) => ({
      ...disk,
      volumeId: createVolume(store.volumes, server.owner, volume).id,
    }));
    for (const disk of server.disks) advance(store, server, disk, 'attaching');
    const isReady = ({ volumeId }: { volumeId: string }) =>
      store.volumes.volumes.find(volumeId)?.status === 'available';
    // Claimed even if a deletion has begun, so that they go with the server.
    store.time.after('volume', () => made.filter(isReady).forEach((disk) => reserve(store, server, disk)));

    step('spawn', () => {
      const lost = made.find(({ volumeId }) => !server.disks.some((disk) => disk.volumeId === volumeId));
      if (lost) fail(500, `Volume ${lost.volumeId} did not finish being created.`);
      for (const disk of server.disks) advance(store, server, disk, 'attached');
      refreshAddresses(store, server);
      change(store, server, { state: 'active', task: null, launched: store.time.micros() });
    });
  }
}

export function destroy(store: Store, server: Server) {
  const shutDown = () => {
    unplugAll(store, server);
    for (const disk of server.disks) release(store, server, disk, true);
    change(store, server, { state: 'deleted', task: null, addresses: {} });
  };
  const purge = () => change(store, server, { purged: true, metadata: {}, tags: [] });
  // With no host, the API does the work itself.
  if (!hasHost(server)) {
    shutDown();
    purge();
  } else if (server.state !== 'deleted') {
    change(store, server, { task: 'deleting' });
    store.time.after('destroy', () => {
      if (server.state === 'deleted') return;
      shutDown();
      store.time.after('purge', purge);
    });
  }
}

/** Starts a task, and ends it in the given state unless another has taken its place. */
export function transition(store: Store, server: Server, task: string, state: Server['state']) {
  change(store, server, { task });
  store.time.after('power', () => server.task === task && change(store, server, { task: null, state }));
}

export function softDelete(store: Store, server: Server) {
  transition(store, server, 'soft-deleting', 'soft-delete');
  store.time.after('reclaim', () => server.state === 'soft-delete' && destroy(store, server));
}
