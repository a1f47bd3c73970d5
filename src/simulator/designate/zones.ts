import { z } from 'zod';
import { accepted, fail, ok, type Call, type Routes } from '../core/http.ts';
import { parse, textUpTo } from '../core/input.ts';
import { newId } from '../core/table.ts';
import {
  HOST_NAME,
  invalid,
  isSameName,
  isSeenBy,
  newRow,
  page,
  publish,
  requireUuid,
  type Store,
  type Zone,
} from './store.ts';

const changes = z
  .strictObject({
    email: z.string().regex(/^[^@\s]+@[^@\s]+$/),
    description: textUpTo(160).nullable(),
    ttl: z.int().min(0).max(2147483647),
    masters: z.array(z.string().transform((master) => master.replace(/:53$/, ''))),
  })
  .partial();

const creation = changes.extend({
  name: z.string().regex(HOST_NAME),
  type: z.enum(['PRIMARY', 'SECONDARY']).default('PRIMARY'),
  attributes: z.record(z.string(), z.string()).optional(),
});

const isBelow = (name: string, parent: string) => name.toLowerCase().endsWith(`.${parent.toLowerCase()}`);

export function findZone({ zones }: Store, call: Call, id: string): Zone {
  requireUuid(id, 'zone_id');
  return zones.get(id, isSeenBy(call));
}

export function refuseDeleting({ action }: Zone) {
  if (action === 'DELETE') fail(400, 'Can not update a deleting zone', 'bad_request');
}

function check({ type, email, masters = [] }: Partial<Zone>, given: object) {
  if (type === 'PRIMARY' && masters.length > 0) invalid("'masters' has more items than allowed");
  if (type === 'PRIMARY' && !email) invalid("'email' is a required property");
  if (type === 'PRIMARY') return;
  if (masters.length === 0) invalid("'masters' is a required property");
  for (const field of ['email', 'ttl'])
    if (field in given) invalid(`'${field}' can't be specified when type is SECONDARY`);
}

function create(store: Store, call: Call): Zone {
  const given = parse(creation, call.body);
  const { name } = given;
  check(given, given);
  if (name.split('.').length < 3) fail(400, 'More than one label is required', 'invalid_zone_name');
  for (const other of store.zones.all()) {
    if (isSameName(other.name, name)) fail(409, 'Duplicate Zone', 'duplicate_zone');
    if (other.project_id === call.caller.projectId) continue;
    if (isBelow(name, other.name))
      fail(403, 'Unable to create subzone in another tenants zone', 'illegal_child');
    if (isBelow(other.name, name))
      fail(403, 'Unable to create zone because another tenant owns a subzone of the zone', 'illegal_parent');
  }
  const zone = store.zones.save({
    ...newRow(store, call),
    id: newId(),
    email: 'hostmaster@example.com',
    ttl: 3600,
    masters: [],
    serial: Math.floor(store.time.now() / 1000),
    attributes: {},
    transferred_at: null,
    ...given,
  });
  publish(store, zone, 'CREATE');
  const soa = `ns.lab.test. ${zone.email.replace('@', '.')}. ${zone.serial} 3600 600 86400 3600`;
  for (const [type, record] of Object.entries({
    SOA: soa,
    ...(zone.type === 'PRIMARY' && { NS: 'ns.lab.test.' }),
  })) {
    const place = { zone_id: zone.id, zone_name: name, name };
    store.recordSets.save({ ...newRow(store, call), ...place, id: newId(), type, records: [record] });
  }
  return zone;
}

export function zoneRoutes(store: Store): Routes {
  const { zones, recordSets } = store;
  return {
    'GET /v2/zones': (call) => {
      // Unless an admin asks, it puts a filter of its own in the place of one on the type.
      const query = new URLSearchParams(
        [...call.query].filter(([name]) => name !== 'type' || call.caller.admin),
      );
      return page(store, { ...call, query }, 'zones', zones.all(), [
        'name',
        'type',
        'email',
        'status',
        'description',
        'ttl',
      ]);
    },
    'GET /v2/zones/*': (call, id) => ok(findZone(store, call, id)),
    'POST /v2/zones': (call) => accepted(create(store, call)),
    'PATCH /v2/zones/*': (call, id) => {
      const zone = findZone(store, call, id);
      refuseDeleting(zone);
      const given = parse(changes, call.body);
      check({ ...zone, ...given }, given);
      publish(store, Object.assign(zone, given), 'UPDATE');
      return accepted(zone);
    },
    'DELETE /v2/zones/*': (call, id) => {
      const zone = findZone(store, call, id);
      if (zones.all().some(({ name }) => isBelow(name, zone.name)))
        fail(400, 'Please delete any subzones before deleting this zone', 'zone_has_sub_zone');
      publish(store, zone, 'DELETE');
      store.time.after('reconfigure', () => {
        recordSets.delete(...recordSets.by('zone', id));
        zones.delete(zone);
      });
      return accepted(zone);
    },
  };
}
