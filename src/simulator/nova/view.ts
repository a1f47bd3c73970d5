import { createHash } from 'node:crypto';
import { newerThan, omit } from '../core/input.ts';
import { selfLinks } from '../core/wsgi.ts';
import { portsOf } from './interfaces.ts';
import { hasHost, hostOf, type Server, type Store } from './store.ts';

const statuses = {
  building: 'BUILD',
  active: 'ACTIVE',
  stopped: 'SHUTOFF',
  resized: 'VERIFY_RESIZE',
  error: 'ERROR',
  'soft-delete': 'SOFT_DELETED',
  deleted: 'DELETED',
};

const byTask: Record<string, string> = {
  rebuilding: 'REBUILD',
  rebooting: 'REBOOT',
  rebooting_hard: 'HARD_REBOOT',
  resize_prep: 'RESIZE',
  resize_migrating: 'RESIZE',
  resize_reverting: 'REVERT_RESIZE',
};

export const statusOf = ({ state, task }: Server) => byTask[task ?? ''] ?? statuses[state];

const since = {
  locked: 9,
  description: 19,
  tags: 26,
  server_groups: 71,
  locked_reason: 73,
  trusted_image_certificates: 63,
  pinned_availability_zone: 96,
  scheduler_hints: 100,
};

export interface Audience {
  version: number;
  base: string;
  admin: boolean;
}

export const briefView = ({ id, name }: Server, { base }: Audience) => ({
  id,
  name,
  links: selfLinks(base, 'v2.1', `servers/${id}`),
});

function adminAttributes({ zone, serial, userData }: Server, version: number) {
  return {
    'OS-EXT-SRV-ATTR:host': zone && hostOf(zone),
    'OS-EXT-SRV-ATTR:hypervisor_hostname': zone && hostOf(zone),
    'OS-EXT-SRV-ATTR:instance_name': `instance-${serial.toString(16).padStart(8, '0')}`,
    ...(version >= 3 && {
      'OS-EXT-SRV-ATTR:user_data': userData,
      'OS-EXT-SRV-ATTR:root_device_name': '/dev/sda',
    }),
  };
}

export function serverView(store: Store, server: Server, audience: Audience) {
  const { version, base, admin } = audience;
  const { flavor, imageId, state, zone, owner } = server;
  const bookmark = (collection: string, id: string) => ({
    id,
    links: [{ rel: 'bookmark', href: `${base}/${collection}/${id}` }],
  });
  const groups = portsOf(store, server).flatMap((port) => port.security_groups);
  const { vcpus, ram, disk, ephemeral, swap, extra_specs } = flavor;
  const whole = {
    status: statusOf(server),
    tenant_id: owner.projectId,
    user_id: owner.userId,
    metadata: server.metadata,
    hostId:
      zone && hasHost(server)
        ? createHash('sha224')
            .update(owner.projectId + hostOf(zone))
            .digest('hex')
        : '',
    image: imageId && bookmark('images', imageId),
    flavor:
      version < 47
        ? bookmark('flavors', flavor.id)
        : { vcpus, ram, disk, ephemeral, swap, extra_specs, original_name: flavor.name },
    created: server.created,
    updated: server.updated ?? store.time.seconds(),
    addresses: state === 'building' ? {} : server.addresses,
    accessIPv4: '',
    accessIPv6: '',
    config_drive: server.configDrive ? 'True' : '',
    key_name: server.keyName,
    locked: server.locked,
    locked_reason: null,
    description: server.description,
    tags: server.tags,
    trusted_image_certificates: null,
    server_groups: server.groupId && store.groups.find(server.groupId) ? [server.groupId] : [],
    pinned_availability_zone: server.requestedZone,
    scheduler_hints: Object.fromEntries(
      Object.entries(server.hints).map(([key, value]) => [key, [value].flat()]),
    ),
    'OS-DCF:diskConfig': 'MANUAL',
    'OS-EXT-AZ:availability_zone': zone ?? server.requestedZone ?? '',
    'OS-SRV-USG:launched_at': server.launched,
    'OS-SRV-USG:terminated_at': null,
    'OS-EXT-STS:task_state': server.task,
    'OS-EXT-STS:vm_state': state,
    'OS-EXT-STS:power_state': state === 'active' ? 1 : state === 'stopped' || state === 'soft-delete' ? 4 : 0,
    'os-extended-volumes:volumes_attached': server.disks.map(({ volumeId, deleteOnTermination }) => ({
      id: volumeId,
      ...(version >= 3 && { delete_on_termination: deleteOnTermination }),
    })),
    ...((state === 'active' || state === 'building') && { progress: 0 }),
    ...(groups.length > 0 && {
      security_groups: groups.map((id) => ({ name: store.networking.securityGroups.get(id).name })),
    }),
    ...(server.fault && { fault: server.fault }),
    ...(version >= (admin ? 3 : 90) && { 'OS-EXT-SRV-ATTR:hostname': server.hostname }),
    ...(admin && adminAttributes(server, version)),
  };
  return { ...briefView(server, audience), ...omit(whole, newerThan(version, since)) };
}
