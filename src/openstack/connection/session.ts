import type { Api, Query, Request, Scope, Service } from '../api.ts';
import { SERVICES } from '../descriptors/index.ts';
import { CloudError, isFault } from '../errors.ts';
import type { Answers } from './caches.ts';
import type { Credentials } from './credentials.ts';
import type { Endpoint } from './endpoints.ts';
import { exchange, type Call, type Line } from './exchange.ts';
import { replyError, unexpectedReply, type Reply } from './faults.ts';
import { allPages, pageOf } from './paging.ts';
import { Tokens, type Token } from './tokens.ts';
import { printable, textOf } from './untrusted.ts';
import { compareVersions, negotiate, readVersions, versionsUrl, type VersionRange } from './versions.ts';

/** What is true of an endpoint whoever asks, by its base URL. */
export interface Discoveries {
  versions: Answers<VersionRange>;
  extensions: Answers<Set<string>>;
}

export interface Discoverer {
  /** Where a service is, and the newest version of its API. */
  discover(service: Service): Promise<{ url: string; newest: string }>;
}

const VERSIONS = 'versions';

/** The requests of one set of credentials. */
export function openSession(
  line: Line,
  credentials: Credentials,
  discoveries: Discoveries,
  viewpointOf: (token: Token) => object,
): Omit<Api, 'download'> & Discoverer {
  const tokens = new Tokens(line, credentials);

  async function endpointOf(service: Service): Promise<Endpoint> {
    return (await tokens.current()).catalog.endpoint(service);
  }

  async function withToken(call: Call, mayRepeat = true): Promise<Reply> {
    const token = await tokens.current();
    const signed = { ...call, headers: { ...call.headers, 'x-auth-token': token.id } };
    const reply = await exchange(line, signed);
    if (reply.status === 401 && mayRepeat) {
      tokens.discard(token);
      // An upload's stream is spent: its caller starts again, and then gets a new token.
      if (!call.upload) return withToken(call, false);
    }
    // A list of versions comes as "300 Multiple Choices".
    if (reply.status < 300 || (reply.status === 300 && call.resource === VERSIONS)) return reply;
    throw replyError(signed, reply);
  }

  async function versionsOf(service: Service): Promise<VersionRange> {
    const endpoint = await endpointOf(service);
    const url = new URL(versionsUrl(service, endpoint));
    return discoveries.versions.get(`${service} ${endpoint.base}`, async () => {
      const call = { service, resource: VERSIONS, endpoint: endpoint.base, method: 'GET', url };
      return readVersions(service, (await withToken(call).catch(discoveryFailed)).json);
    });
  }

  async function request<Result>({
    path,
    query,
    microversion,
    ifRevision,
    reads,
    ...rest
  }: Request): Promise<Result> {
    const { service, method, upload } = rest;
    // The source may fail while the upload waits its turn. Reading it then brings the error up again.
    upload?.on('error', () => {});
    try {
      const target = `${path.map(escapeSegment).join('/')}${queryString(query)}`;
      const { base, root } = await endpointOf(service);
      const headers = {
        ...rest.headers,
        ...(microversion && negotiate(service, microversion, await versionsOf(service))),
        ...(ifRevision !== undefined && { 'if-match': `revision_number=${ifRevision}` }),
      };
      const url = new URL(`${root}/${target}`);
      const reply = await withToken({ ...rest, ...labelsOf(service, path), endpoint: base, url, headers });
      if (reads === 'headers') return reply.headers as Result;
      // Some actions answer with a line of text, but a read that brings no JSON did not reach the service.
      if (method === 'GET' && reply.status === 200 && reply.json === undefined)
        throw unexpectedReply(service, 'JSON');
      return reply.json as Result;
    } finally {
      upload?.destroy();
    }
  }

  function list<Item>(what: Omit<Request, 'method'>, key: string): Promise<Item[]> {
    return allPages<Item>(what, key, (query) => request({ ...what, method: 'GET', query }));
  }

  return {
    scope: async (): Promise<Scope> => (await tokens.current()).scope,
    viewpoint: async () => viewpointOf(await tokens.current()),
    isSignedIn: () => tokens.isValid().catch(() => false),
    request,
    list,
    firstPage: async (what, key) => pageOf(what.service, key, await request({ ...what, method: 'GET' })),
    discover: async (service) => ({
      url: (await endpointOf(service)).base,
      // An account has no document of versions.
      newest: SERVICES[service].account
        ? SERVICES[service].version.slice(1)
        : (await versionsOf(service)).max,
    }),
    hasMicroversion: async (service, version) =>
      compareVersions((await versionsOf(service)).max, version) >= 0,
    async hasExtension(alias) {
      const aliases = await discoveries.extensions.get((await endpointOf('network')).base, async () => {
        const listing = list<{ alias?: unknown }>({ service: 'network', path: ['extensions'] }, 'extensions');
        return new Set((await listing.catch(discoveryFailed)).map((extension) => textOf(extension.alias)));
      });
      return aliases.has(alias);
    },
  };
}

/** For metrics, so no user's name may be among them. */
function labelsOf(service: Service, path: readonly string[]): Pick<Call, 'resource' | 'isList'> {
  const { account } = SERVICES[service];
  if (account) return { resource: account.holds, isList: path.length === 0 };
  return { resource: path[0] ?? '', isList: path.length % 2 === 1 || path.at(-1) === 'detail' };
}

/** The caller asked about a resource, and must not take discovery's 404 or 400 for the answer. */
function discoveryFailed(error: unknown): never {
  if (!isFault(error, 'missing', 'invalid', 'unsupported')) throw error;
  throw new CloudError(
    'unreachable',
    `cannot discover what the cloud supports: ${error.message}`,
    error.details,
  );
}

function escapeSegment(segment: string): string {
  // Servers decode %2F before they route, so what stands between slashes counts too.
  const climbs = segment.split('/').some((part) => part === '.' || part === '..');
  if (climbs || /^\/*$|\p{Surrogate}/u.test(segment)) {
    throw new CloudError('invalid', `"${printable(segment)}" cannot be an ID or a name in a URL`);
  }
  return encodeURIComponent(segment);
}

function queryString(query: Query = {}): string {
  const parameters = new URLSearchParams();
  for (const [name, value] of Object.entries(query)) {
    for (const item of [value ?? []].flat()) parameters.append(name, String(item));
  }
  return parameters.size > 0 ? `?${parameters.toString()}` : '';
}
