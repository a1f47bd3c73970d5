// What Octavia's kinds have in common.
import { z } from 'zod';
import { resourceFailed } from '../../causes/index.ts';
import type { Column } from '../../engine/crd.ts';
import { immutable, int32 } from '../../engine/schema.ts';
import type { Attributes } from '../../openstack/collection.ts';
import type { OctaviaResource } from '../../openstack/services/octavia.ts';
import { filterName, name, tagFilters, tags, wantedTags } from '../fields.ts';
import { ref } from '../refs.ts';
import { seenIn } from '../seen.ts';

export const port = int32().min(1).max(65535);

/**
 * It does not guard. Octavia will not delete a part of a load balancer in ERROR, so the load balancer must be
 * able to go first. It waits for its parts by what the cloud shows.
 */
export const loadBalancerRef = immutable(ref('LoadBalancer', { guard: false }));

export const octaviaSpec = {
  name,
  tags,
  adminStateUp: z.boolean().optional().describe('Whether it carries traffic. It does by default.'),
};

export const octaviaAttributes = {
  name: 'name',
  tags: { from: 'tags', unset: [] },
  admin_state_up: { from: 'adminStateUp', unset: true },
} as const;

export const describedOctaviaAttributes = {
  ...octaviaAttributes,
  description: { from: 'description', unset: '' },
} as const;

export const octaviaFilter = { name: filterName, ...tagFilters() };

export function octaviaWanted(filter: Parameters<typeof wantedTags>[0] & { name?: string }): Attributes {
  return { name: filter.name, ...wantedTags(filter) };
}

const seen = seenIn<OctaviaResource>();

export const states = {
  provisioningStatus: seen.text(
    'provisioning_status',
    'ACTIVE, ERROR, PENDING_CREATE, PENDING_UPDATE or PENDING_DELETE.',
  ),
  operatingStatus: seen.text(
    'operating_status',
    'How it fares with traffic, such as ONLINE, DEGRADED, OFFLINE or NO_MONITOR.',
  ),
};

export const octaviaStatus = {
  name: seen.text('name', 'The name, which need not be unique.'),
  tags: seen.set('tags', 'The tags, sorted.'),
  projectID: seen.text('project_id', 'The project that owns it.'),
  adminStateUp: seen.flag('admin_state_up', 'Whether it may carry traffic.'),
  ...states,
  createdAt: seen.time('created_at', 'When it was created.'),
  updatedAt: seen.time('updated_at', 'When it last changed.'),
};

export const operatingColumn: Column = {
  name: 'Operating',
  jsonPath: '.status.resource.operatingStatus',
  description: 'How it fares with traffic.',
};

export const octaviaState = {
  // Traffic flows during a change, and every change to a part is one to its load balancer.
  available: (resource: OctaviaResource) =>
    ['ACTIVE', 'PENDING_UPDATE'].includes(resource.provisioning_status),
  failure: (resource: OctaviaResource) =>
    resource.provisioning_status === 'ERROR'
      ? resourceFailed(
          "Octavia has it in ERROR. Its operator's logs say why. It can be deleted and made again.",
        )
      : undefined,
} as const;
