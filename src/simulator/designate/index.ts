import { ok } from '../core/http.ts';
import { omit } from '../core/input.ts';
import type { Service, World } from '../core/service.ts';
import { recordSetRoutes } from './record-sets.ts';
import { createStore, type Published } from './store.ts';
import { zoneRoutes } from './zones.ts';

const withoutCounters = (row: Published) => ({ ...omit(row, ['serial', 'version']), id: row.id });

/** Zones and record sets. No name server answers for them. */
export function designate(world: World): Service {
  const store = createStore(world);
  return {
    open: {
      'GET ': ({ base }) => {
        const links = [{ rel: 'self', href: `${base}/v2` }];
        const statuses = Object.entries({ v2: 'SUPPORTED', 'v2.0': 'SUPPORTED', 'v2.1': 'CURRENT' });
        return ok({ versions: statuses.map(([id, status]) => ({ id, status, links })) });
      },
    },
    routes: { ...zoneRoutes(store), ...recordSetRoutes(store) },
    explain: ({ kind, attribute, shown }) =>
      kind === 'value'
        ? `Provided object is not valid. Got a ValueError error with message ${shown} is not a valid ${attribute}`
        : `Provided object does not match schema. Keys ['${attribute}'] are ${kind}`,
    errorBody({
      status: code,
      message,
      type = { 400: 'invalid_object', 404: 'not_found' }[code] ?? 'forbidden',
    }) {
      const isListed = type === 'invalid_object' && message.startsWith("'");
      return isListed
        ? { code, type, message: 'Provided object does not match schema', errors: { errors: [{ message }] } }
        : { code, type, ...(message && { message }) };
    },
    inventory: () => ({
      zones: store.zones.all().map(withoutCounters),
      // Those that come with a zone are part of it.
      recordsets: store.recordSets
        .all()
        .filter(({ version }) => version > 0)
        .map(withoutCounters),
    }),
  };
}
