// Signing in through OpenID Connect, as keystoneauth does: an access token from the identity provider buys an
// unscoped token from Keystone. The provider is dialled as the cloud is, under the same rules for addresses.
import { CloudError } from '../errors.ts';
import type { Entry } from './clouds-entry.ts';
import { exchange, type Call, type Line } from './exchange.ts';
import type { Reply } from './faults.ts';
import { fieldsOf, httpUrl, textOf } from './untrusted.ts';

interface Grant {
  /** One of the two is set, and the first wins. */
  tokenEndpoint?: string;
  discoveryEndpoint?: string;
  clientId: string;
  clientSecret?: string;
  form: Record<string, string>;
  /** The member of the provider's reply that Keystone takes. */
  tokenType: string;
}

export type Oidc = { provider: string; protocol: string } & ({ accessToken: string } | { grant: Grant });

export const OIDC_TYPES = ['oidcclientcredentials', 'oidcpassword', 'oidcaccesstoken'];

export function oidcOf(entry: Entry, type: string): Oidc {
  const required = (key: string, read: 'text' | 'secret' = 'text') =>
    entry[read](key) ?? entry.refuse(`auth has no ${key}, which v3${type} needs`);
  const url = (key: string) => {
    const written = entry.text(key);
    return written && !httpUrl(written)
      ? entry.refuse(`auth.${key} is not an http:// or https:// URL`)
      : written;
  };
  const federation = { provider: required('identity_provider'), protocol: required('protocol') };
  if (type === 'oidcaccesstoken') return { ...federation, accessToken: required('access_token') };

  const [tokenEndpoint, discoveryEndpoint] = [url('access_token_endpoint'), url('discovery_endpoint')];
  if (!tokenEndpoint && !discoveryEndpoint)
    entry.refuse('auth has no discovery_endpoint or access_token_endpoint');
  const clientId = required('client_id');
  const clientSecret = entry.secret('client_secret');
  const isPassword = type === 'oidcpassword';
  const form = {
    grant_type: isPassword ? 'password' : 'client_credentials',
    scope: entry.text('openid_scope') ?? 'openid profile',
    ...(isPassword && { username: required('username'), password: required('password', 'secret') }),
    ...((isPassword || !clientSecret) && { client_id: clientId }),
  };
  const tokenType = entry.text('access_token_type') ?? 'access_token';
  return {
    ...federation,
    grant: { tokenEndpoint, discoveryEndpoint, clientId, clientSecret, form, tokenType },
  };
}

/** The call that trades an access token for Keystone's. */
export async function federationCall(line: Line, authUrl: string, oidc: Oidc): Promise<Call> {
  const accessToken = 'accessToken' in oidc ? oidc.accessToken : await accessTokenFor(line, oidc.grant);
  if (!/^[\w.~+/=-]+$/.test(accessToken))
    throw new CloudError('misconfigured', 'the access token has characters that no bearer token has');
  const path = ['OS-FEDERATION', 'identity_providers', oidc.provider, 'protocols', oidc.protocol, 'auth'];
  return {
    service: 'identity',
    resource: 'tokens',
    endpoint: authUrl.replace(/\/v3$/, ''),
    method: 'POST',
    url: new URL(`${authUrl}/${path.map(encodeURIComponent).join('/')}`),
    headers: { authorization: `Bearer ${accessToken}` },
  };
}

async function accessTokenFor(line: Line, grant: Grant): Promise<string> {
  const { clientId, clientSecret, form, tokenType } = grant;
  const url = await tokenEndpointOf(line, grant);
  const basic = clientSecret && Buffer.from(`${clientId}:${clientSecret}`).toString('base64');
  const headers = basic ? { authorization: `Basic ${basic}` } : undefined;
  const token = textOf((await ask(line, url, { method: 'POST', headers, form }))[tokenType]);
  return token || refuse(url, 'its reply lacks the token that access_token_type names');
}

async function tokenEndpointOf(line: Line, { tokenEndpoint, discoveryEndpoint = '' }: Grant): Promise<URL> {
  if (tokenEndpoint) return new URL(tokenEndpoint);
  const url = new URL(discoveryEndpoint);
  const found = httpUrl(textOf((await ask(line, url, { method: 'GET' })).token_endpoint));
  if (!found)
    return refuse(
      url,
      'it names no token_endpoint; discovery_endpoint ends in /.well-known/openid-configuration',
    );
  return url.protocol === 'https:' && found.protocol !== 'https:'
    ? refuse(url, 'its token_endpoint is not https')
    : found;
}

async function ask(line: Line, url: URL, request: Pick<Call, 'method' | 'headers' | 'form'>) {
  const target = {
    service: 'identity',
    resource: 'tokens',
    peer: 'the identity provider',
    endpoint: url.origin,
    url,
  } as const;
  const reply = await exchange(line, { ...target, ...request });
  if (reply.status >= 300) throw providerError(url, reply);
  return fieldsOf(reply.json);
}

/** A Secret chooses the URL, so nothing of the reply is repeated but OAuth's code for the error. */
function providerError({ origin }: URL, { status, json, retryAfterMs }: Reply): CloudError {
  const code = /^[a-z_]{1,40}$/.exec(textOf(fieldsOf(json).error))?.[0];
  const isRefusal = status === 401 || (status === 400 && code !== undefined);
  const fault = isRefusal
    ? 'unauthorized'
    : status === 429
      ? 'throttled'
      : status >= 500
        ? 'unreachable'
        : 'misconfigured';
  const hint = isRefusal ? '; check the client, its secret, the user and openid_scope' : '';
  const message = `cannot sign in: the identity provider at ${origin} answered ${status}${code ? ` ${code}` : ''}${hint}`;
  return new CloudError(fault, message, { status, retryAfterMs });
}

function refuse({ origin }: URL, problem: string): never {
  throw new CloudError('misconfigured', `cannot sign in with the identity provider at ${origin}: ${problem}`);
}
