import { z } from 'zod';
import { immutable, text } from '../../engine/schema.ts';
import { endpoints } from '../../openstack/services/keystone.ts';
import { description, seen } from '../fields.ts';
import { defineResource } from '../kind.ts';
import { ref } from '../refs.ts';
import { keystoneId } from './fields.ts';

const audience = z.enum(['admin', 'internal', 'public']);
const url = text(0, 1024);

export const endpoint = defineResource({
  kind: 'Endpoint',
  description: "An address of a service in Keystone's catalog.",
  collection: endpoints,
  importId: keystoneId,
  columns: [{ name: 'URL', jsonPath: '.status.resource.url', description: 'Where the service is reached.' }],

  spec: z.object({
    serviceRef: immutable(ref('Service')).describe('The service that it leads to.'),
    interface: audience.describe('Who it is meant for.'),
    url: url.describe('Where the service is reached.'),
    description: immutable(description),
    enabled: z
      .boolean()
      .optional()
      .describe('Whether the catalog lists it. A new endpoint is listed by default.'),
  }),
  create: (spec) => ({ service_id: spec.serviceRef.id }),
  desired: (spec) => ({
    interface: spec.interface,
    url: spec.url,
    description: spec.description,
    enabled: spec.enabled,
  }),
  namesake: (spec) => ({ service_id: spec.serviceRef.id, interface: spec.interface, url: spec.url }),

  filter: z.object({
    serviceRef: ref('Service').optional().describe('Matches an endpoint of this service.'),
    interface: audience.optional().describe('Matches an endpoint that is meant for these callers.'),
    url: url.optional().describe('Matches this URL exactly.'),
  }),
  wanted: (filter) => ({
    service_id: filter.serviceRef?.id,
    interface: filter.interface,
    url: filter.url || undefined,
  }),

  status: z.object({
    serviceID: seen.text('The service that it leads to.'),
    interface: seen.text('Who it is meant for.'),
    url: seen.text('Where the service is reached.'),
    description: seen.text('The description.'),
    enabled: seen.flag('Whether the catalog lists it.'),
  }),
  observed: (found) => ({
    serviceID: found.service_id,
    interface: found.interface,
    url: found.url,
    description: found.description,
    enabled: found.enabled,
  }),
});
