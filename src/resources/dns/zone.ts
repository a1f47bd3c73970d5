import { z } from 'zod';
import { refuse } from '../../engine/outcome.ts';
import { immutable, rule, text } from '../../engine/schema.ts';
import type { Api } from '../../openstack/api.ts';
import { comesWithZone, dnsZones, recordSets, type Zone } from '../../openstack/services/designate.ts';
import { inLowerCase } from '../attributes.ts';
import type { Blocker } from '../definition.ts';
import { description, filterDescription, resourceName } from '../fields.ts';
import { defineResource } from '../kind.ts';
import { isAnswered, ttl, unpublished } from './fields.ts';

const email = text(0, 255).meta({ format: 'email' });
const masters = z.array(text(0, 255)).max(32);
const type = z.enum(['PRIMARY', 'SECONDARY']);

const RULES = [
  [
    `self.type == 'PRIMARY' ? (has(self.email) && self.email != "") : true`,
    'email is required for PRIMARY zones',
  ],
  [
    "self.type == 'SECONDARY' ? (has(self.masters) && self.masters.size() > 0) : true",
    'masters: required when type is SECONDARY',
  ],
  [
    "self.type == 'PRIMARY' ? !has(self.masters) : true",
    'masters: must not be specified when type is PRIMARY',
  ],
  [
    "self.type == 'SECONDARY' ? !has(self.email) : true",
    'email: must not be specified when type is SECONDARY',
  ],
] as const;

const fields = z.object({
  name: rule(immutable(resourceName), "self.endsWith('.')", 'zone name must end with a period')
    .optional()
    .describe("The domain, with a period at its end. It defaults to the object's name, with a period added."),
  description: description.describe(
    'A description, for people. Designate takes 160 characters, and the mark needs 42 of them.',
  ),
  type: immutable(type).default('PRIMARY').describe('A SECONDARY zone is a copy of what `masters` serve.'),
  email: email.optional().describe('Who answers for a PRIMARY zone, as its SOA record says.'),
  ttl: ttl.optional().describe('For a PRIMARY zone, the seconds for which its records may be cached.'),
  masters: masters
    .optional()
    .describe('For a SECONDARY zone, the servers to copy it from, as `address` or `address:port`.'),
  deleteForeignRecords: z
    .boolean()
    .optional()
    .describe(
      'Whether record sets that no object manages are deleted with the zone. Otherwise its deletion waits for them.',
    ),
});

/** As Designate shows them. */
function withoutUsualPort(servers: string[] | undefined): string[] | undefined {
  return servers?.map((server) => server.replace(/^([^:]+):53$/, '$1'));
}

/** Designate would delete these with the zone, without a word. A secondary zone's are only copies. */
async function recordsIn(zone: Zone, api: Api): Promise<Blocker[]> {
  const all = zone.type === 'PRIMARY' ? await recordSets.find(api, { zone_id: zone.id }) : [];
  return all
    .filter((found) => !comesWithZone(found) && !recordSets.isDeleting?.(found))
    .map((found) => ({
      id: found.recordset_id,
      label: `the ${found.type} record set ${found.name}`,
      command: `recordset delete ${zone.id} ${found.recordset_id}`,
    }));
}

export const dnsZone = defineResource({
  kind: 'DNSZone',
  description: 'A Designate zone: a domain for which the cloud runs the name servers.',
  columns: [{ name: 'Domain', jsonPath: '.status.resource.name', description: 'What it answers for.' }],
  collection: dnsZones,

  spec: RULES.reduce((schema, [cel, message]) => rule(schema, cel, message), fields),
  attributes: {
    name: { from: 'name', value: (spec) => spec.name.replace(/\.?$/, '.'), canonical: inLowerCase },
    description: { from: 'description', unset: '' },
    type: 'type',
    email: 'email',
    ttl: 'ttl',
    masters: { from: 'masters', value: (spec) => withoutUsualPort(spec.masters) },
  },

  importing: {
    filter: z.object({
      name: rule(resourceName, "self.endsWith('.')", 'name must end with a period')
        .optional()
        .describe('Matches this domain exactly.'),
      description: filterDescription,
      type: type.optional().describe('Matches a zone of this type.'),
      email: email.optional().describe('Matches this address.'),
      ttl: ttl.optional().describe('Matches this TTL.'),
      masters: masters
        .optional()
        .describe('Matches a zone that is copied from these servers, in this order.'),
    }),
    wanted: (filter) => ({ ...filter, masters: withoutUsualPort(filter.masters) }),
  },

  status: (seen) => ({
    name: seen.text('name', 'The domain.'),
    description: seen.text('description', 'The description.'),
    type: seen.text('type', 'PRIMARY or SECONDARY.'),
    email: seen.text('email', 'Who answers for it.'),
    ttl: seen.count('ttl', 'The seconds for which its records may be cached.'),
    masters: seen.set('masters', 'The servers that it is copied from.'),
    status: seen.text(
      'status',
      'ACTIVE once the name servers have every change. Otherwise PENDING or ERROR.',
    ),
    transferredAt: seen.time('transferred_at', 'When a secondary zone was last copied.'),
    projectID: seen.text('project_id', 'The project that owns it.'),
  }),

  state: { available: isAnswered, unblockedBy: [recordSets, dnsZones] },
  // A change of any record makes its zone PENDING, which is the record set's news.
  changes: { tend: async (_, found) => (found.status === 'ERROR' ? unpublished(found) : []) },
  deletion: {
    async before(found, { api, object }) {
      if (object.spec.resource?.deleteForeignRecords) return;
      const [first, ...more] = await recordsIn(found, api);
      if (!first) return;
      const what = more.length > 0 ? `${first.label} and ${more.length} more` : first.label;
      refuse({ code: 'ZoneHasRecords', what, command: first.command });
    },
  },

  commands: {
    existing: {
      spec: (found) => (found.type === 'SECONDARY' ? { email: undefined, ttl: undefined } : {}),
      omits: (found) => [Object.keys(found.attributes ?? {}).length > 0 ? 'attributes' : undefined],
    },
    predict: () => ({ status: 'ACTIVE', action: 'NONE' }),
    keptBy: recordsIn,
  },
});
