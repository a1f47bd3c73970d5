// Attaching and detaching. The cloud shows most of these only some time after the call returns.
import { cloudAtWork } from '../../causes/index.ts';
import { waitFor } from '../../engine/outcome.ts';
import { devicePorts, ports } from '../../openstack/services/ports.ts';
import {
  attachPort,
  attachVolume,
  detachPort,
  detachVolume,
} from '../../openstack/services/server-actions.ts';
import { servers, volumesOf, type Server } from '../../openstack/services/servers.ts';
import { isAttachedTo, isChanging, volumes } from '../../openstack/services/volumes.ts';
import type { Change } from '../definition.ts';
import type { Env } from '../env.ts';
import type { HoldKind } from '../holds.ts';
import type { Ref } from '../refs.ts';
import { attachedPorts, bootVolumeRefs, portHold, portRefs, requireObtainable, volumeHold } from './holds.ts';
import type { ServerSpec } from './server-spec.ts';
import { requireSurvivesDetach } from './sparing.ts';

function attaching(field: string, id: string, apply: () => Promise<void>): Change {
  return { differences: [{ field, desired: id, actual: undefined }], apply };
}

function detaching(field: string, id: string, apply: () => Promise<void>): Change {
  return { differences: [{ field, desired: undefined, actual: id }], apply };
}

/** Keeps on record what is wanted and attached, and forgets what is neither. */
function bookkeeping(env: Env, kind: HoldKind, wanted: string[], attached: string[]): Change {
  const had = wanted.filter((id) => attached.includes(id));
  const stays = (id: string) => wanted.includes(id) || attached.includes(id);
  return {
    differences: [],
    apply: () => env.recordHolds({ [kind]: [...env.held(kind).filter(stays), ...had] }),
  };
}

export async function portChanges(spec: ServerSpec, server: Server, env: Env): Promise<Change[]> {
  if (server.status === 'BUILD' || server.status === 'ERROR') return [];
  const wanted = portRefs(spec);
  const wantedIds = wanted.map(({ id }) => id);
  const attached = (await attachedPorts(server, env)).map(({ id }) => id);
  const surplus = attached.filter(
    (id) => !wantedIds.includes(id) && (!env.keepsForeign || env.held('port').includes(id)),
  );
  const missing = wanted.filter(({ id }) => !attached.includes(id));
  const replacements = () => requireObtainable(env, missing, (ref) => portHold(env, ref, server.id));
  return [
    ...missing.map((port) => attaching('ports', port.id, () => plug(env, server, port))),
    ...surplus.map((id) => detaching('ports', id, () => replacements().then(() => unplug(env, server, id)))),
    bookkeeping(env, 'port', wantedIds, attached),
  ];
}

async function plug(env: Env, server: Server, port: Ref): Promise<void> {
  const { api, cloud, reader } = env;
  await env.hold([await portHold(env, port, server.id)]);
  try {
    if ((await env.read(ports, port.id))?.device_id !== server.id) await attachPort(api, server, port.id);
  } finally {
    await Promise.all([cloud.refresh(ports, port.id, reader), cloud.refresh(devicePorts, server.id, reader)]);
  }
}

async function unplug(env: Env, server: Server, portId: string): Promise<void> {
  const { api, cloud } = env;
  const label = `detach port ${portId}`;
  const port = await env.read(ports, portId);
  if (!cloud.mirror(devicePorts).isExpecting(server.id, label)) {
    if (port) await requireSurvivesDetach(server, port, env);
    // A call that fails may still have taken effect.
    await detachPort(api, server, portId).finally(() =>
      cloud.expect(ports, portId, { label, until: (now) => now?.device_id !== server.id }),
    );
    env.event({ type: 'Normal', reason: 'Detaching', message: `Detaching port ${portId}` });
    cloud.expect(devicePorts, server.id, { label, until: (all) => !all?.some(({ id }) => id === portId) });
  }
  waitFor(cloudAtWork(`Waiting for port ${portId} to be detached`));
}

export async function volumeChanges(spec: ServerSpec, server: Server, env: Env): Promise<Change[]> {
  if (server.status === 'BUILD' || server.status === 'ERROR') return [];
  const wanted = spec.volumes ?? [];
  const boot = bootVolumeRefs(spec).map(({ knownId }) => knownId);
  const wantedIds = [...wanted.map(({ volumeRef }) => volumeRef.id), ...boot.flatMap((id) => id ?? [])];
  const mayDetach = (id: string) =>
    !boot.includes(undefined) && (!env.keepsForeign || env.held('volume').includes(id));
  // Nova lists a volume as soon as it is asked for, and Cinder only once it is attached.
  const states = await Promise.all(wanted.map(({ volumeRef }) => env.read(volumes, volumeRef.id)));
  const missing = wanted.filter((_, n) => !isAttachedTo(states[n], server.id));
  const surplus = volumesOf(server).filter((id) => !wantedIds.includes(id) && mayDetach(id));
  const replacements = () =>
    requireObtainable(
      env,
      missing.map(({ volumeRef }) => volumeRef),
      (ref) => volumeHold(env, ref, server.id),
    );
  return [
    ...missing.map(({ volumeRef, device }) =>
      attaching('volumes', volumeRef.id, () => mount(env, server, volumeRef, device)),
    ),
    ...surplus.map((id) =>
      detaching('volumes', id, () => replacements().then(() => unmount(env, server, id))),
    ),
    bookkeeping(env, 'volume', wantedIds, volumesOf(server)),
  ];
}

async function mount(env: Env, server: Server, ref: Ref, device: string | undefined): Promise<void> {
  const { api, cloud, reader } = env;
  const { id } = ref;
  await env.hold([await volumeHold(env, ref, server.id)]);
  const label = `attach to ${server.id}`;
  const volume = await env.read(volumes, id);
  // If the attach fails in the background, the expectation runs out and it is asked for again.
  if (!cloud.mirror(volumes).isExpecting(id, label) && !(volume && isChanging(volume))) {
    try {
      await attachVolume(api, server, id, device || undefined);
    } finally {
      await Promise.all([cloud.refresh(volumes, id, reader), cloud.refresh(servers, server.id, reader)]);
    }
    env.event({ type: 'Normal', reason: 'Attaching', message: `Attaching volume ${id}` });
    cloud.expect(volumes, id, { label, until: (now) => !now || isAttachedTo(now, server.id) });
  }
  if (!isAttachedTo(await env.read(volumes, id), server.id))
    waitFor(cloudAtWork(`Waiting for Volume/${ref.name} to be attached`));
}

async function unmount(env: Env, server: Server, id: string): Promise<void> {
  const { api, cloud } = env;
  const label = `detach volume ${id}`;
  const volume = await env.read(volumes, id);
  if (!cloud.mirror(servers).isExpecting(server.id, label)) {
    try {
      if (volume?.status !== 'detaching') await detachVolume(api, server, id);
    } finally {
      cloud.expect(volumes, id, { label, until: (now) => !isAttachedTo(now, server.id) });
    }
    env.event({ type: 'Normal', reason: 'Detaching', message: `Detaching volume ${id}` });
    cloud.expect(servers, server.id, { label, until: (now) => !now || !volumesOf(now).includes(id) });
  }
  waitFor(cloudAtWork(`Waiting for volume ${id} to be detached`));
}
