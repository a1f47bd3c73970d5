import { z } from 'zod';
import { fail } from '../core/http.ts';
import { integer, text, uuid } from '../core/input.ts';
import { kind, named, publicView } from './kind.ts';
import { lacks, refuseOnOvn } from './ovn.ts';
import { invalid, type Pool, type Store } from './store.ts';

const httpOptions = {
  http_method: z.enum(['GET', 'HEAD', 'POST', 'PUT', 'DELETE', 'TRACE', 'OPTIONS', 'PATCH', 'CONNECT']),
  url_path: z.string().startsWith('/'),
  expected_codes: z.string().regex(/^(\d{3}(\s*,\s*\d{3})*)$|^(\d{3}-\d{3})$/),
  http_version: z.number(),
  domain_name: text,
};
const timing = { delay: integer(0), timeout: integer(0), max_retries: integer(1, 10) };
const changes = z
  .strictObject({ ...named, ...httpOptions, ...timing, max_retries_down: integer(1, 10) })
  .partial();

export const nestedMonitor = changes.extend({
  ...timing,
  type: z.enum(['PING', 'TCP', 'HTTP', 'HTTPS', 'TLS-HELLO', 'UDP-CONNECT', 'SCTP']),
});

export const monitorOf = (store: Store, pool: Pool) =>
  store.monitors.by('root', pool.root).filter((monitor) => monitor.pool_id === pool.id);

const speaksHttp = (type: string) => type === 'HTTP' || type === 'HTTPS';

function checkOptions(type: string, input: object) {
  const stray = Object.keys(httpOptions).find((key) => key in input);
  if (stray && !speaksHttp(type))
    fail(400, `${stray} is not a valid option for health monitors of type ${type}`);
}

export const monitors = (store: Store) =>
  kind({
    singular: 'healthmonitor',
    quota: 'health_monitor',
    table: store.monitors,
    creation: nestedMonitor.extend({ pool_id: uuid, project_id: text.optional() }),
    changes,
    rootOf: ({ pool_id }) => store.pools.get(pool_id).root,

    create(input, base) {
      const { type } = input;
      const pool = store.pools.get(input.pool_id);
      const datagrams = ['UDP-CONNECT', 'SCTP'];
      const allowed = ['UDP', 'SCTP'].includes(pool.protocol)
        ? [...datagrams, 'TCP', 'HTTP'].includes(type)
        : !datagrams.includes(type);
      if (!allowed) invalid(`The ${type} type is not supported for pools of type ${pool.protocol}.`);
      checkOptions(type, input);
      if (monitorOf(store, pool).length > 0) fail(409, 'This pool already has a health monitor');
      refuseOnOvn(
        store,
        type !== 'TCP' && type !== 'UDP-CONNECT',
        lacks(`${type} health monitor type. Supported types: UDP-CONNECT, TCP`),
      );
      const http = speaksHttp(type)
        ? { http_method: 'GET', url_path: '/', expected_codes: '200' }
        : { http_method: null, url_path: null, expected_codes: null };
      return {
        ...base,
        ...http,
        max_retries_down: 3,
        http_version: null,
        domain_name: null,
        ...input,
        project_id: base.project_id,
      };
    },

    check: (monitor, input) => checkOptions(monitor.type, input),
    view: (monitor) => ({ ...publicView(monitor), pools: [{ id: monitor.pool_id }] }),
  });
