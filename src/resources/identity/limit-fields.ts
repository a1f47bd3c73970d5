// What a registered limit and a limit have in common: the resource that they are for.
import { immutable, int32, text } from '../../engine/schema.ts';
import type { Limited } from '../../openstack/services/limits.ts';
import { description, filterDescription } from '../fields.ts';
import { ref, type Ref } from '../refs.ts';
import { seenIn } from '../seen.ts';

export const amount = int32().min(-1);

const STAYS = 'It stays, since a change would lift one limit and impose another.';

export const limitedFields = {
  description,
  serviceRef: immutable(ref('Service')).describe(`The service that enforces it. ${STAYS}`),
  resourceName: immutable(text(1, 255)).describe(
    `The service's name for what is limited, such as \`servers\`. ${STAYS}`,
  ),
  regionRef: immutable(ref('Region')).optional().describe(`The region that it holds in. ${STAYS}`),
};

export const limitedAttributes = {
  description: { from: 'description', unset: '' },
  service_id: 'serviceRef',
  resource_name: 'resourceName',
  region_id: { from: 'regionRef', unset: null },
} as const;

export const limitedFilter = {
  description: filterDescription,
  serviceRef: ref('Service').optional().describe('Matches a limit of this service.'),
  resourceName: text(1, 255).optional().describe('Matches a limit on this resource.'),
  regionRef: ref('Region').optional().describe('Matches a limit in this region.'),
};

export function limitedWanted(filter: {
  description?: string;
  serviceRef?: Ref;
  resourceName?: string;
  regionRef?: Ref;
}) {
  return {
    description: filter.description,
    service_id: filter.serviceRef?.id,
    resource_name: filter.resourceName,
    region_id: filter.regionRef?.id,
  };
}

/** No two registered limits have the same of these, and a limit has those of its registered limit. */
export function limitedResource(spec: { serviceRef: Ref; resourceName: string; regionRef?: Ref }) {
  return {
    service_id: spec.serviceRef.id,
    resource_name: spec.resourceName,
    region_id: spec.regionRef?.id ?? null,
  };
}

const seen = seenIn<Limited>();

export const limitedStatus = {
  description: seen.text('description', 'The description.'),
  serviceID: seen.text('service_id', 'The service that enforces it.'),
  resourceName: seen.text('resource_name', 'What is limited.'),
  regionID: seen.text('region_id', 'The region that it holds in.'),
};
