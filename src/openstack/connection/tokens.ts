import { backoff } from '../../common/clock.ts';
import type { Scope } from '../api.ts';
import { CloudError, isFault, type Fault } from '../errors.ts';
import { readCatalog, type Catalog } from './catalog.ts';
import type { Credentials, Identity } from './credentials.ts';
import { exchange, type Call, type Line } from './exchange.ts';
import { replyError, unexpectedReply, type Reply } from './faults.ts';
import { federationCall, type Oidc } from './oidc.ts';
import { fieldsOf, recordsOf, textOf } from './untrusted.ts';

export interface Token {
  id: string;
  scope: Scope;
  catalog: Catalog;
  /** Whether its application credential may make only certain requests. */
  hasAccessRules: boolean;
  /** Both on the monotonic clock. */
  renewAt: number;
  expiresAt: number;
}

const RENEW_BEFORE_MS = 300_000;
const LIFETIME_IF_UNSAID_MS = 3_600_000;

/** Keystone may lock an account after a few wrong passwords, so a refusal is left alone for longer than an outage. */
const HOLD_OFF_MS = { refused: [5000, 600_000], outage: [250, 15_000] } as const;

/** The one token of a set of credentials. */
export class Tokens {
  readonly #line: Line;
  readonly #credentials: Credentials;
  #token: Token | undefined;
  #signingIn: Promise<Token> | undefined;
  #failure: { error: CloudError; count: number; until: number } | undefined;

  constructor(line: Line, credentials: Credentials) {
    this.#line = line;
    this.#credentials = credentials;
  }

  async current(): Promise<Token> {
    const { clock } = this.#line;
    if (this.#token && clock.elapsed() < this.#token.renewAt) return this.#token;
    try {
      return await (this.#signingIn ??= this.#renew().finally(() => (this.#signingIn = undefined)));
    } catch (error) {
      // Keystone being away need not stop the other services while the old token lasts.
      if (this.#token && clock.elapsed() < this.#token.expiresAt) return this.#token;
      throw error;
    }
  }

  /** Whether Keystone still takes the token. */
  async isValid(): Promise<boolean> {
    const headers = aboutItself((await this.current()).id);
    const call = { ...tokensAt(this.#credentials), method: 'HEAD', headers, isSweep: true };
    return (await exchange(this.#line, call)).status < 300;
  }

  /** A late 401 for an older token leaves the new one alone. */
  discard(token: Token): void {
    if (this.#token === token) this.#token = undefined;
  }

  async #renew(): Promise<Token> {
    const { clock } = this.#line;
    if (!this.#failure || clock.elapsed() >= this.#failure.until) {
      try {
        this.#token = await signIn(this.#line, this.#credentials);
        this.#failure = undefined;
        return this.#token;
      } catch (error) {
        if (!(error instanceof CloudError)) throw error;
        const [first, cap] = HOLD_OFF_MS[isOutage(error) ? 'outage' : 'refused'];
        const count = this.#failure?.error.fault === error.fault ? this.#failure.count + 1 : 1;
        const holdOff = Math.max(backoff(count, first, cap), error.details.retryAfterMs ?? 0);
        this.#failure = { error, count, until: clock.elapsed() + holdOff };
      }
    }
    const { error, until } = this.#failure;
    const retryAfterMs = Math.ceil(until - clock.elapsed());
    throw new CloudError(error.fault, error.message, { ...error.details, retryAfterMs });
  }
}

function isOutage(error: CloudError): boolean {
  return isFault(error, 'unreachable', 'throttled');
}

async function signIn(line: Line, credentials: Credentials): Promise<Token> {
  const { authUrl, identity } = credentials;
  const call = signInCall(
    credentials,
    'oidc' in identity ? await federated(line, authUrl, identity.oidc) : identity,
  );
  const reply = await exchange(line, call);
  if (reply.status >= 300) throw signInError(call, reply);

  const token = fieldsOf(fieldsOf(reply.json).token);
  const id = reply.subjectToken ?? call.headers?.['x-subject-token'];
  const userId = textOf(fieldsOf(token.user).id);
  if (!id || !userId) throw unexpectedReply('identity', 'a token; check auth_url');
  if (!token.project && !token.domain && !token.system) {
    throw new CloudError('misconfigured', 'the token has no scope: set auth.project_name or auth.project_id');
  }

  const projectId = textOf(fieldsOf(token.project).id);
  const catalog = readCatalog(token.catalog, credentials, projectId);
  const roles = recordsOf(token.roles).map((role) => textOf(role.name));
  const left = Date.parse(textOf(token.expires_at)) - reply.date;
  const lifetime = left > 0 ? left : LIFETIME_IF_UNSAID_MS;
  const expiresAt = line.clock.elapsed() + lifetime;
  return {
    id,
    scope: {
      projectId,
      domainId: textOf(fieldsOf(token.domain).id) || undefined,
      userId,
      region: catalog.region,
      roles,
      isRestricted: fieldsOf(token.application_credential).restricted === true || undefined,
    },
    catalog,
    hasAccessRules: recordsOf(fieldsOf(token.application_credential).access_rules).length > 0,
    renewAt: expiresAt - Math.min(RENEW_BEFORE_MS, lifetime / 4),
    expiresAt,
  };
}

/** The unscoped token that Keystone gives for an identity provider's. */
async function federated(line: Line, authUrl: string, oidc: Oidc): Promise<Identity> {
  const call = await federationCall(line, authUrl, oidc);
  const reply = await exchange(line, call);
  if (reply.status >= 300)
    throw signInError(
      call,
      reply,
      "identity_provider, protocol, and that the cloud takes this client's tokens",
    );
  if (!reply.subjectToken) throw unexpectedReply('identity', 'a token; check auth_url');
  return { methods: ['token'], token: { id: reply.subjectToken } };
}

function tokensAt({ authUrl }: Credentials) {
  return {
    service: 'identity',
    resource: 'tokens',
    endpoint: authUrl.replace(/\/v3$/, ''),
    url: new URL(`${authUrl}/auth/tokens`),
  } as const;
}

const aboutItself = (id: string) => ({ 'x-auth-token': id, 'x-subject-token': id });

function signInCall(credentials: Credentials, identity: Identity): Call {
  const { scope } = credentials;
  const target = tokensAt(credentials);
  if (!('token' in identity) || scope)
    return { ...target, method: 'POST', body: { auth: { identity, scope } } };
  // Trading a token for another would lose its scope, so it is only looked up, for its catalog.
  return { ...target, method: 'GET', headers: aboutItself(identity.token.id) };
}

/** Whatever Keystone finds wrong here is wrong with the credentials, not with the resource that was asked for. */
function signInError(
  call: Call,
  reply: Reply,
  suspects = 'the user, the secret, the project and their domains',
): CloudError {
  const error = replyError(call, reply);
  const failed = (fault: Fault, hint = '') =>
    new CloudError(fault, `cannot sign in at ${call.endpoint}: ${error.message}${hint}`, error.details);
  // The web server in front of a federated sign-in sends a stranger to the provider's page.
  if (reply.status === 401 || (call.headers?.authorization && reply.status < 500 && reply.status !== 429))
    return failed('unauthorized', `; check ${suspects}`);
  // An application credential or a trust that has been deleted.
  if (error.fault === 'missing') return failed('unauthorized');
  return failed(
    isOutage(error) ? error.fault : 'misconfigured',
    reply.status === 404 ? '; check auth_url' : '',
  );
}
