// Growing a volume, and giving it another type. Cinder does both in the background, also while it is attached.
import { cloudAtWork } from '../../causes/index.ts';
import type { Api } from '../../openstack/api.ts';
import { volumeTypes } from '../../openstack/services/volume-types.ts';
import { isChanging, type Volume } from '../../openstack/services/volumes.ts';
import type { Operation, Step } from '../operation.ts';
import type { Ref } from '../refs.ts';

/** From this version on, Cinder extends a volume that is attached. */
export const EXTENDS_ATTACHED = '3.42';

function act(api: Api, { id }: Volume, body: Record<string, unknown>): Promise<void> {
  const microversion = { want: EXTENDS_ATTACHED };
  return api.request({
    service: 'volume',
    method: 'POST',
    path: ['volumes', id, 'action'],
    microversion,
    body,
  });
}

function stepFor(volume: Volume, hasReached: boolean, call: () => Promise<void>): Step {
  if (isChanging(volume))
    return { is: 'waiting', cause: cloudAtWork(`Waiting for the volume, which is ${volume.status}`) };
  if (hasReached) return { is: 'done' };
  if (volume.status.startsWith('error'))
    return { is: 'failed', said: `the volume's status is ${volume.status}` };
  return { is: 'first', call };
}

export const extend: Operation<{ size: number }, Volume> = {
  name: 'Extend',
  field: 'size',
  limit: [
    '!has(oldSelf.status.resource) || !has(oldSelf.status.resource.size) || ' +
      'self.spec.resource.size == oldSelf.spec.resource.size || self.spec.resource.size >= oldSelf.status.resource.size',
    'size cannot be less than the volume has, which is in status.resource.size',
  ],
  goal: async ({ size }) => ({ size: String(size) }),
  growth: async (goal, { size }) => ({ volume: { gigabytes: Number(goal.size) - size } }),
  async next(goal, volume, { api }) {
    const new_size = Number(goal.size);
    return stepFor(volume, volume.size >= new_size, () => act(api, volume, { 'os-extend': { new_size } }));
  },
};

export const retype: Operation<{ volumeTypeRef?: Ref }, Volume> = {
  name: 'Retype',
  field: 'volumeTypeRef',
  async goal({ volumeTypeRef: type }, _, env) {
    return { id: type?.id ?? '', name: (type && (await env.read(volumeTypes, type.id))?.name) ?? '' };
  },
  async next({ id, name }, volume, { api }) {
    // Cinder tells a volume's type by name. A spec that no longer names one leaves it as it is.
    const hasReached = !id || volume.volume_type === name || volume.volume_type === id;
    const body = { 'os-retype': { new_type: id, migration_policy: 'on-demand' } };
    return stepFor(volume, hasReached, () => act(api, volume, body));
  },
};
