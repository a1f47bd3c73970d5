import { isIPv4, isIPv6 } from 'node:net';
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
  type RecordSet,
  type Store,
} from './store.ts';
import { findZone, refuseDeleting } from './zones.ts';

const changes = z
  .strictObject({
    description: textUpTo(160).nullable(),
    ttl: z.int().min(0).max(2147483647).nullable(),
    records: z.array(z.string()).transform((records) => [...new Set(records)]),
  })
  .partial();

const creation = changes.extend({ name: z.string().regex(/^(\*\.)?([\w-]{1,63}\.)+$/), type: z.string() });

const FILTERS = ['name', 'type', 'ttl', 'status', 'description'];

const endsInHost = (numbers: number) => (record: string) =>
  HOST_NAME.test(new RegExp(String.raw`^(?:\d+ ){${numbers}}(.*)$`).exec(record)?.[1] ?? '');
const isText = (record: string) => /^(".*"|[^\s"]{1,255})$/.test(record);
const hasFields = (record: string) => record.includes(' ');

const IS_RECORD: Record<string, (record: string) => boolean> = {
  A: isIPv4,
  AAAA: isIPv6,
  CNAME: endsInHost(0),
  NS: endsInHost(0),
  PTR: endsInHost(0),
  MX: endsInHost(1),
  SRV: endsInHost(3),
  TXT: isText,
  SPF: isText,
  CAA: hasFields,
  CERT: hasFields,
  NAPTR: hasFields,
  SSHFP: hasFields,
};

const misplaced = (message: string) => fail(400, message, 'invalid_recordset_location');

function check({ recordSets }: Store, { id, name, type, records, zone_id, zone_name }: RecordSet) {
  const isRecord = IS_RECORD[type] ?? invalid(`'${type}' is not a valid record type`);
  for (const record of records) if (!isRecord(record)) invalid(`'${record}' is not a '${type}' Record`);
  if (!`.${name}`.endsWith(`.${zone_name}`)) misplaced("RecordSet is not contained within it's parent zone");
  if (type === 'CNAME' && name === zone_name)
    misplaced('CNAME recordsets may not be created at the zone apex');
  const namesakes = recordSets
    .by('zone', zone_id)
    .filter((each) => each.id !== id && isSameName(each.name, name));
  if (namesakes.some((each) => type === 'CNAME' || each.type === 'CNAME'))
    misplaced('CNAME recordsets may not share a name with any other records');
  if (type === 'CNAME' && records.length > 1)
    fail(400, 'CNAME recordsets may not have more than 1 record', 'bad_request');
  if (namesakes.some((each) => each.type === type)) fail(409, 'Duplicate RecordSet', 'duplicate_recordset');
}

export function recordSetRoutes(store: Store): Routes {
  const { recordSets, zones } = store;

  function find(call: Call, zoneId: string, id: string) {
    requireUuid(id, 'recordset_id');
    findZone(store, call, zoneId);
    return recordSets.get(id, (row) => row.zone_id === zoneId && isSeenBy(call)(row));
  }

  function announce(row: RecordSet, action: string) {
    const zone = zones.get(row.zone_id);
    publish(store, zone, zone.action === 'CREATE' ? 'CREATE' : 'UPDATE');
    publish(store, row, action);
    return accepted(row);
  }

  function changeable(call: Call, zoneId: string, id: string, verb: string) {
    const row = find(call, zoneId, id);
    if (row.type === 'SOA' || (row.type === 'NS' && row.name === row.zone_name))
      fail(400, `Managed records may not be ${verb}`, 'bad_request');
    refuseDeleting(zones.get(zoneId));
    return row;
  }

  return {
    'GET /v2/recordsets': (call) => page(store, call, 'recordsets', recordSets.all(), FILTERS),
    'GET /v2/zones/*/recordsets': (call, zoneId) =>
      page(store, call, 'recordsets', recordSets.by('zone', findZone(store, call, zoneId).id), FILTERS),
    'GET /v2/zones/*/recordsets/*': (call, zoneId, id) => ok(find(call, zoneId, id)),
    'POST /v2/zones/*/recordsets': (call, zoneId) => {
      const given = parse(creation, call.body);
      const zone = findZone(store, call, zoneId);
      refuseDeleting(zone);
      if (zone.type !== 'PRIMARY') fail(403, '', 'forbidden');
      const place = { zone_id: zoneId, zone_name: zone.name };
      const row = { ...newRow(store, call), ...place, id: newId(), records: [], ...given };
      check(store, row);
      return announce(recordSets.save(row), 'CREATE');
    },
    'PUT /v2/zones/*/recordsets/*': (call, zoneId, id) => {
      const row = changeable(call, zoneId, id, 'updated');
      const given = parse(changes, call.body);
      check(store, { ...row, ...given });
      return announce(Object.assign(row, given), 'UPDATE');
    },
    // It is answered as pending, but is gone from the API at once.
    'DELETE /v2/zones/*/recordsets/*': (call, zoneId, id) => {
      const row = changeable(call, zoneId, id, 'deleted');
      recordSets.delete(row);
      return announce(row, 'DELETE');
    },
  };
}
