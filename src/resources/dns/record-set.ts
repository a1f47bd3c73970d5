import { z } from 'zod';
import { awaitsObject, invalidSpec } from '../../causes/index.ts';
import { unique } from '../../common/collections.ts';
import { refuse, waitFor } from '../../engine/outcome.ts';
import { immutable, rule, setOf, text } from '../../engine/schema.ts';
import { comesWithZone, dnsZones, recordSets } from '../../openstack/services/designate.ts';
import { mismatch } from '../attributes.ts';
import { filterDescription } from '../fields.ts';
import { defineResource } from '../kind.ts';
import { ref } from '../refs.ts';
import { addressesOf, addressSource } from './addresses.ts';
import { isAnswered, ttl, unpublished } from './fields.ts';

const name = text(1, 255).regex(/^(@|(\*|[\w-]+)(\.[\w-]+)*\.?)$/);
const type = z.enum('A AAAA CAA CERT CNAME HTTPS MX NAPTR NS PTR SPF SRV SSHFP SVCB TLSA TXT'.split(' '));

const isWhole = (written: string) => written.endsWith('.');

function wholeName(written: string, zone: string): string {
  return isWhole(written) ? written : written === '@' ? zone : `${written}.${zone}`;
}

function named(written: string | undefined) {
  return { [written && isWhole(written) ? 'domain' : 'label']: written?.toLowerCase() };
}

const fields = z.object({
  zoneRef: immutable(ref('DNSZone')).describe('The zone.'),
  name: immutable(name)
    .optional()
    .describe(
      "A name within the zone, such as `www` or `*.apps`; `@` for the zone's own; or a whole name that ends " +
        "with a period. It defaults to the object's. Designate cannot rename a record set.",
    ),
  type: immutable(type).describe('The type of its records, which Designate cannot change.'),
  description: text(1, 118).optional().describe('A description, for people.'),
  records: setOf(text(1, 4096))
    .max(100)
    .optional()
    .describe('The records as a zone file has them, such as `10 mail.example.org.` or `"some text"`.'),
  addressesFrom: z
    .array(addressSource)
    .max(32)
    .optional()
    .describe(
      'For A and AAAA: resources whose addresses of that IP version are records too. They are followed.',
    ),
  ttl: ttl.optional().describe("The seconds for which it may be cached. The default is the zone's."),
});

export const recordSet = defineResource({
  kind: 'RecordSet',
  group: 'openstack.moorage.dev',
  description: 'The DNS records of one name and type, in a Designate zone.',
  columns: [
    { name: 'Domain', jsonPath: '.status.resource.name', description: 'The whole name.' },
    { name: 'Type', jsonPath: '.status.resource.type', description: 'The type of its records.' },
  ],
  collection: recordSets,

  spec: rule(
    rule(
      fields,
      '(has(self.records) && self.records.size() > 0) || (has(self.addressesFrom) && self.addressesFrom.size() > 0)',
      'records or addressesFrom must be specified',
    ),
    "!has(self.addressesFrom) || self.type in ['A', 'AAAA']",
    'addressesFrom is only for the types A and AAAA',
  ),
  attributes: {
    zone_id: 'zoneRef',
    type: 'type',
    description: { from: 'description', unset: '' },
    ttl: { from: 'ttl', unset: null },
    records: {
      from: ['records', 'addressesFrom'],
      value(spec) {
        const followed = spec.addressesFrom?.flatMap((source) => addressesOf(source, spec.type));
        const records = unique([...(spec.records ?? []), ...(followed ?? [])]);
        const version = spec.type === 'AAAA' ? 'IPv6' : 'IPv4';
        return followed && records.length === 0 ? waitFor({ code: 'NoAddressToFollow', version }) : records;
      },
    },
  },

  importing: {
    filter: z.object({
      zoneRef: ref('DNSZone').optional().describe('Matches a record set of this zone.'),
      name: name.optional().describe('Matches this name, which is written as in `resource`.'),
      type: type.optional().describe('Matches this type.'),
      description: filterDescription,
    }),
    wanted: ({ zoneRef, name: written, ...same }) => ({ ...same, ...named(written), zone_id: zoneRef?.id }),
  },

  status: (seen) => ({
    name: seen.text('name', 'The whole name.'),
    zoneID: seen.text('zone_id', 'The zone.'),
    type: seen.text('type', 'The type of its records.'),
    description: seen.text('description', 'The description.'),
    records: seen.set('records', 'The records.'),
    ttl: seen.count('ttl', "The seconds for which it may be cached, unless that is the zone's."),
    status: seen.text('status', 'ACTIVE once the name servers have it. Otherwise PENDING or ERROR.'),
    projectID: seen.text('project_id', 'The project that owns it.'),
  }),

  state: { id: (found) => found.recordset_id, available: isAnswered, unblockedBy: [recordSets] },
  creation: {
    async request(spec, env) {
      const zone =
        (await env.read(dnsZones, spec.zoneRef.id)) ??
        waitFor(awaitsObject('DNSZone', spec.zoneRef.name, 'created'));
      if (`.${spec.name}.`.toLowerCase().endsWith(`.${zone.name.toLowerCase()}`)) {
        const problem = `${spec.name} would become ${wholeName(spec.name, zone.name)} Set the name to ${spec.name}. with the period`;
        refuse(invalidSpec(problem, 'spec.resource.name'));
      }
      return { name: wholeName(spec.name, zone.name) };
    },
    compare: (spec, found) =>
      mismatch('name', {
        field: 'name',
        desired: wholeName(spec.name, found.zone_name).toLowerCase(),
        actual: found.name.toLowerCase(),
      }),
    namesake: (spec) => ({ ...named(spec.name), type: spec.type, zone_id: spec.zoneRef.id }),
  },
  changes: { tend: async (_, found) => unpublished(found) },
  deletion: { goesWith: { DNSZone: 'zoneID' } },

  commands: {
    existing: {
      spec: (found) => ({ name: found.label }),
      isBuiltIn: comesWithZone,
      obstacle: (found) => (found.records.length === 0 ? 'it has no records' : undefined),
    },
    predict: (_, unknown) => ({ status: 'ACTIVE', action: 'NONE', recordset_id: unknown.id, zone_name: '' }),
    deletion: (found) => [['recordset delete', found.zone_id, found.recordset_id]],
  },
});
