import { z } from 'zod';
import { editOnly, text } from '../../engine/schema.ts';
import { endpoints } from '../../openstack/services/keystone.ts';
import { description } from '../fields.ts';
import { defineResource } from '../kind.ts';
import { ref } from '../refs.ts';
import { keystoneId } from './fields.ts';

const audience = z.enum(['admin', 'internal', 'public']);
const url = text(0, 1024);

export const endpoint = defineResource({
  kind: 'Endpoint',
  description: "An address of a service in Keystone's catalog.",
  columns: [{ name: 'URL', jsonPath: '.status.resource.url', description: 'Where the service is reached.' }],
  collection: endpoints,

  spec: z.object({
    serviceRef: editOnly(ref('Service')).describe('The service that it leads to.'),
    regionRef: editOnly(ref('Region'))
      .optional()
      .describe('The region that it is in. Without it, the endpoint keeps any region that it has.'),
    interface: audience.describe('Who it is meant for.'),
    url: url.describe('Where the service is reached.'),
    description,
    enabled: z
      .boolean()
      .optional()
      .describe('Whether the catalog lists it. A new endpoint is listed by default.'),
  }),
  attributes: {
    service_id: 'serviceRef',
    region_id: 'regionRef',
    interface: 'interface',
    url: 'url',
    description: { from: 'description', unset: '' },
    enabled: 'enabled',
  },

  importing: {
    filter: z.object({
      serviceRef: ref('Service').optional().describe('Matches an endpoint of this service.'),
      regionRef: ref('Region').optional().describe('Matches an endpoint in this region.'),
      interface: audience.optional().describe('Matches an endpoint that is meant for these callers.'),
      url: url.optional().describe('Matches this URL exactly.'),
    }),
    wanted: (filter) => ({
      service_id: filter.serviceRef?.id,
      region_id: filter.regionRef?.id,
      interface: filter.interface,
      url: filter.url || undefined,
    }),
    id: keystoneId,
  },

  status: (seen) => ({
    serviceID: seen.text('service_id', 'The service that it leads to.'),
    region: seen.text('region_id', 'The region that it is in.'),
    interface: seen.text('interface', 'Who it is meant for.'),
    url: seen.text('url', 'Where the service is reached.'),
    description: seen.text('description', 'The description.'),
    enabled: seen.flag('enabled', 'Whether the catalog lists it.'),
  }),

  creation: {
    namesake: (spec) => ({
      service_id: spec.serviceRef.id,
      region_id: spec.regionRef?.id,
      interface: spec.interface,
      url: spec.url,
    }),
  },
  deletion: {
    goesWith: { Service: 'serviceID' },
  },
});
