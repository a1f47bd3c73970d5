import { expect } from 'vitest';
import { parse } from 'yaml';

const services = {
  identity: { types: ['identity'], root: '' },
  network: { types: ['network'], root: '/v2.0' },
  compute: { types: ['compute'], root: '' },
  volume: { types: ['block-storage', 'volumev3'], root: '' },
  image: { types: ['image'], root: '/v2' },
  loadbalancer: { types: ['load-balancer'], root: '/v2/lbaas' },
  keymanager: { types: ['key-manager'], root: '/v1' },
  dns: { types: ['dns'], root: '/v2' },
  objectstore: { types: ['object-store'], root: '' },
  share: { types: ['sharev2'], root: '' },
};

export async function send(method, url, body?, headers = {}) {
  const binary = body instanceof Uint8Array;
  const response = await fetch(url, {
    method,
    body: binary ? body : JSON.stringify(body),
    headers: {
      accept: 'application/json',
      'content-type': binary ? 'application/octet-stream' : 'application/json',
      ...headers,
    },
  });
  const text = await response.text();
  const isJson = text !== '' && response.headers.get('content-type')?.includes('json');
  return { status: response.status, headers: response.headers, body: isJson ? JSON.parse(text) : text };
}

export const byPassword = (name, password, domain: object = { id: 'default' }) => ({
  methods: ['password'],
  password: { user: { name, password, domain } },
});

/** A raw HTTP client. Paths start with the service, as in `network/ports`, and may end in a microversion after a space. */
export async function connect(authUrl, auth, region = 'RegionOne') {
  const issued = await send('POST', `${authUrl}/auth/tokens`, { auth });
  expect(issued.status).toBe(201);
  const { token } = issued.body;
  const tokenId = issued.headers.get('x-subject-token');

  const endpoint = (service) =>
    token.catalog
      .find(({ type }) => services[service].types.includes(type))
      ?.endpoints.find((entry) => entry.interface === 'public' && entry.region === region)
      .url.replace(/\/$/, '');

  function call(method, target, body?, headers = {}) {
    const [, service, path, version] = /^(\w+)(\S*) ?(.*)$/.exec(target);
    const versioned = version && {
      'openstack-api-version': `${service} ${version}`,
      'x-openstack-manila-api-version': version,
    };
    return send(method, endpoint(service) + services[service].root + path, body, {
      'x-auth-token': tokenId,
      ...versioned,
      ...headers,
    });
  }

  /** Expects success, and unwraps `{"port": …}` and the like. */
  async function ok(method, target, body?, headers?) {
    const reply = await call(method, target, body, headers);
    expect(reply.status, `${method} ${target}: ${JSON.stringify(reply.body)}`).toBeLessThan(300);
    const keys = Object.keys(reply.body ?? {}).filter((key) => !/links$|^(first|next|schema)$/.test(key));
    return keys.length === 1 ? reply.body[keys[0]] : reply.body;
  }

  /** The status and the words of a reply, on one line. */
  async function refusal(method, target, body?, headers?) {
    const reply = await call(method, target, body, headers);
    return `${reply.status} ${JSON.stringify(reply.body)}`;
  }

  return {
    authUrl,
    token,
    tokenId,
    projectId: token.project?.id,
    endpoint,
    call,
    ok,
    refusal,
    get: (target) => ok('GET', target),
  };
}

export function connectTo(cloudsYaml, name, region?) {
  const { auth, region_name } = parse(cloudsYaml).clouds[name];
  const domain = (prefix) =>
    auth[`${prefix}_domain_name`]
      ? { name: auth[`${prefix}_domain_name`] }
      : { id: auth[`${prefix}_domain_id`] };
  return connect(
    auth.auth_url.replace(/(\/v3)?\/?$/, '/v3'),
    {
      identity: byPassword(auth.username, auth.password, domain('user')),
      scope: { project: { name: auth.project_name, domain: domain('project') } },
    },
    region ?? region_name,
  );
}

export const ids = (rows) => rows.map(({ id }) => id).sort((a, b) => a.localeCompare(b));
export const nowhere = '11111111-1111-4111-8111-111111111111';
