// The volumes that the Cinder CSI driver made for the cluster. Only a PersistentVolume can say that one may go.
import { snapshots, type Snapshot } from '../../openstack/services/snapshots.ts';
import { isChanging, volumes, type Volume } from '../../openstack/services/volumes.ts';
import { deleteLeftover, type Deleter, type Fate } from '../../resources/leftovers.ts';
import { recorded, type Evidence, type Finding } from './evidence.ts';
import type { Leftover, Reason } from './record.ts';
import { isMadeByCsi, isMarkedToKeep } from './signatures.ts';

/** What the cluster's API says, or last said, and the driver's volumes on its machines of which it has said nothing. */
export async function findVolumes(evidence: Evidence): Promise<Finding[]> {
  const { cloud, known, machines, workload } = evidence;
  const told = workload ? await toldOf(evidence) : known.items.filter(({ type }) => type === 'Volume');
  const untold = machines.volumeIds.filter((id) => !told.some((item) => item.id === id));
  // What the API has just said must be recorded, whether or not Cinder answers.
  const attached = await Promise.all(untold.map((id) => volumes.get(cloud.api, id).catch(() => undefined)));
  const others = attached.flatMap((volume): Leftover[] =>
    volume && isMadeByCsi(volume)
      ? [{ type: 'Volume', id: volume.id, name: volume.name ?? '', keep: 'Unknown' }]
      : [],
  );
  return [...told, ...others];
}

async function toldOf({ cloud, workload }: Evidence): Promise<Leftover[]> {
  const { volumes: all = [], retainedSnapshotIds = [] } = workload ?? {};
  const listed = retainedSnapshotIds.length > 0 ? await snapshots.list(cloud.api).catch(() => undefined) : [];
  const hasRetainedSnapshot = (id: string) =>
    listed?.some((snapshot) => snapshot.volume_id === id && retainedSnapshotIds.includes(snapshot.id)) ??
    true;
  const items = new Map<string, Leftover>();
  for (const { id, name, isProvisioned, isRetained } of all) {
    const keep = isRetained
      ? 'Asked'
      : !isProvisioned
        ? 'Brought'
        : hasRetainedSnapshot(id)
          ? 'Snapshot'
          : undefined;
    // Two PersistentVolumes may name one volume, and either may keep it.
    if (!items.get(id)?.keep) items.set(id, { type: 'Volume', id, name, keep });
  }
  return [...items.values()];
}

/** Holds each recorded volume against what Cinder shows, just before it is deleted. */
export async function checkVolumes(evidence: Evidence): Promise<Finding[]> {
  const { cloud, known } = evidence;
  const items = known.items.filter(({ type }) => type === 'Volume');
  if (items.every(({ keep }) => keep)) return items;
  const [all, allSnapshots] = await Promise.all([volumes.list(cloud.api), snapshots.list(cloud.api)]);
  const isDoomed = ({ id }: Volume) => items.some((item) => item.id === id && !item.keep);
  const mustStay = (snapshot: Snapshot) =>
    !isMadeByCsi(snapshot) ||
    isMarkedToKeep(snapshot) ||
    all.some((clone) => clone.snapshot_id === snapshot.id && !isDoomed(clone));

  const checked = all.map(async (volume): Promise<Finding[]> => {
    const item = recorded(evidence, 'Volume', volume.id);
    if (!item || item.keep) return item ? [item] : [];
    const own = allSnapshots.filter(({ volume_id }) => volume_id === volume.id);
    const isInDoubt = own.length > 0 && !known.knowsSnapshots;
    const keep =
      (await whyVolumeStays(evidence, item, volume)) ??
      (own.some(mustStay) ? 'Snapshot' : isInDoubt ? 'Unknown' : undefined);
    return [{ ...item, keep, remove: (by) => remove(by, volume, own) }];
  });
  return (await Promise.all(checked)).flat();
}

async function whyVolumeStays(
  evidence: Evidence,
  { name }: Leftover,
  volume: Volume,
): Promise<Reason | undefined> {
  if (isMarkedToKeep(volume)) return 'Asked';
  // The driver names a volume after the PersistentVolume that it is made for.
  if (!isMadeByCsi(volume) || !name || !volume.name?.startsWith(name)) return 'Brought';
  const isInUse = volume.attachments.length > 0 && volume.status !== 'detaching';
  return isInUse || (await evidence.hasRival(volume.id)) ? 'Shared' : undefined;
}

async function remove(by: Deleter, volume: Volume, itsSnapshots: Snapshot[]): Promise<Fate> {
  const why = `which the CSI driver made for the PersistentVolume ${volume.name}`;
  if (isChanging(volume) && !volumes.isDeleting?.(volume)) {
    const now = await by.cloud.refresh(volumes, volume.id, by.reader);
    // It is judged anew once it is at rest.
    if (now && !isChanging(now)) by.reader.wake();
    return now ? 'going' : 'gone';
  }
  const fates = [];
  for (const snapshot of itsSnapshots) fates.push(await deleteLeftover(by, snapshots, snapshot, why));
  return fates.includes('going') ? 'going' : deleteLeftover(by, volumes, volume, why);
}
