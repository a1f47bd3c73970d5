import { fail, noContent, ok, type Call, type Reply } from '../core/http.ts';
import type { Service, World } from '../core/service.ts';
import { Table } from '../core/table.ts';

interface Container {
  id: string;
  account: string;
  name: string;
  /** As a HEAD shows them. */
  headers: Record<string, string>;
  /** The size of each, by name. What they hold is not kept. */
  objects: Map<string, number>;
  versions: number;
}

const page = (title: string, text: string) => `<html><h1>${title}</h1><p>${text}</p></html>`;
const notFound = () => fail(404, page('Not Found', 'The resource could not be found.'));
const conflict = () =>
  fail(409, page('Conflict', 'There was a conflict when trying to complete your request.'));

const POLICY = 'standard';
const STORED = /^x-(container-(read|write|meta-.+)|versions-enabled)$/;

function cleanAcl(header: string, acl: string): string {
  const entries = acl.split(',').flatMap((entry) => entry.trim() || []);
  return entries
    .map((entry) => {
      const [, designator, minus, host] = /^(\.[^:]*):(-?)(.*)$/.exec(entry) ?? [];
      if (designator === undefined || host === undefined) return entry;
      if (!/^\.(r|ref|referr?er)$/.test(designator))
        fail(400, `Unknown designator '${designator}' in ACL: '${entry}'`);
      if (header.endsWith('write')) fail(400, `Referrers not allowed in write ACL: '${entry}'`);
      return `.r:${minus}${host.replace(/^\*(?=.)/, '')}`;
    })
    .join(',');
}

function withChanges(had: Record<string, string>, { headers }: Call): Record<string, string> {
  const result = new Map(Object.entries(had));
  for (const [sent, given = ''] of Object.entries(headers)) {
    const header = sent.replace(/^x-remove-/, 'x-');
    if (!STORED.test(header)) continue;
    if (header.startsWith('x-container-meta-') && given.length > 256)
      fail(400, `Metadata value longer than 256: ${header.slice('x-container-meta-'.length)}`);
    let value = header === sent ? given : '';
    if (/^x-container-(read|write)$/.test(header)) value = cleanAcl(header, value);
    if (header === 'x-versions-enabled') value = /^true$/i.test(value) ? 'True' : had[header] ? 'False' : '';
    if (value) result.set(header, value);
    else result.delete(header);
  }
  return Object.fromEntries(result);
}

const bytesIn = ({ objects }: Container) => [...objects.values()].reduce((sum, size) => sum + size, 0);

/** Containers, and as much of objects as keeps one from being deleted. No ACL lets another project in. */
export function swift({ profile }: World): Service {
  const containers = new Table<Container>(notFound, { account: (row) => row.account });

  function idOf({ caller }: Call, account: string, name = '') {
    if (account !== `AUTH_${caller.projectId}`)
      fail(403, page('Forbidden', 'Access was denied to this resource.'));
    return `${account}/${name}`;
  }
  const find = (call: Call, account: string, name: string) => containers.get(idOf(call, account, name));

  function put(call: Call, account: string, name: string): Reply {
    const id = idOf(call, account, name);
    const policy = call.headers['x-storage-policy'] ?? POLICY;
    if (policy.toLowerCase() !== POLICY) fail(400, `Invalid X-Storage-Policy '${policy}'`);
    const had = containers.find(id);
    const headers = withChanges(had?.headers ?? {}, call);
    containers.save({ id, account, name, objects: new Map(), versions: 0, ...had, headers });
    return { status: had ? 202 : 201 };
  }

  return {
    open: {},
    routes: {
      'GET /v1/*': (call, account) => {
        idOf(call, account);
        const rows = containers
          .by('account', account)
          .filter(({ name }) => name > (call.query.get('marker') ?? ''));
        const listed = rows.sort((a, b) => (a.name < b.name ? -1 : 1)).slice(0, profile.pageSize ?? 10_000);
        return ok(listed.map((row) => ({ name: row.name, count: row.objects.size, bytes: bytesIn(row) })));
      },
      'GET /v1/*/*': (call, account, name) => {
        const row = find(call, account, name);
        const headers = {
          ...row.headers,
          'x-container-object-count': String(row.objects.size),
          'x-container-bytes-used': String(bytesIn(row)),
          'x-storage-policy': POLICY,
        };
        const objects = [...row.objects].map(([key, bytes]) => ({ name: key, bytes }));
        return { ...(call.method === 'HEAD' ? noContent : ok(objects)), headers };
      },
      'PUT /v1/*/*': put,
      'POST /v1/*/*': (call, account, name) => {
        const row = find(call, account, name);
        row.headers = withChanges(row.headers, call);
        return noContent;
      },
      'DELETE /v1/*/*': (call, account, name) => {
        const row = find(call, account, name);
        if (row.versions > 0) fail(409, 'Delete all versions before deleting container.');
        if (row.objects.size > 0) conflict();
        containers.delete(row);
        return noContent;
      },
      'PUT /v1/*/*/*': async (call, account, name, key) => {
        const row = find(call, account, name);
        let size = 0;
        for await (const chunk of call.data ?? []) size += chunk.length;
        row.objects.set(key, size);
        if (row.headers['x-versions-enabled'] === 'True') row.versions++;
        return { status: 201 };
      },
      'DELETE /v1/*/*/*': (call, account, name, key) =>
        find(call, account, name).objects.delete(key) ? noContent : notFound(),
    },
    explain: ({ message }) => message,
    errorBody: ({ message }, { method }) => (method === 'HEAD' ? undefined : message),
    inventory: () => ({
      containers: containers.all().map(({ name, headers, objects }) => {
        const metadata = Object.entries(headers).flatMap(([header, value]) => {
          const key = /^x-container-meta-(.+)$/.exec(header)?.[1];
          return key ? [[key, value] as const] : [];
        });
        return { id: name, name, headers, metadata: Object.fromEntries(metadata), objects: objects.size };
      }),
    }),
  };
}
