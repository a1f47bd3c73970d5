import { X509Certificate, createHmac, randomBytes } from 'node:crypto';
import type { Service } from '../api.ts';
import { ALL_SERVICES, SERVICES } from '../descriptors/index.ts';
import { clientCertificateOf, type ClientCertificate } from './client-certificate.ts';
import { entryOf, type Entry } from './clouds-entry.ts';
import { noSuchCloud, overlay, quoted, readClouds, settingsOf } from './clouds-file.ts';
import { endpointAt } from './endpoints.ts';
import { OIDC_TYPES, oidcOf, type Oidc } from './oidc.ts';
import { httpUrl, type Fields } from './untrusted.ts';

type IdOrName = { id: string } | { name: string };
type InDomain = { id: string } | { name: string; domain: IdOrName };

/** Who signs in, in Keystone's own shape. */
export type Identity =
  | { methods: ['password']; password: { user: InDomain & { password: string } } }
  | {
      methods: ['application_credential'];
      application_credential: ({ id: string } | { name: string; user: InDomain }) & { secret: string };
    }
  | { methods: ['token']; token: { id: string } };

export type RequestedScope =
  | { project: InDomain }
  | { domain: IdOrName }
  | { system: { all: true } }
  | { 'OS-TRUST:trust': { id: string } };

/** One entry of a clouds.yaml in a single spelling. It holds secrets: never log it. */
export interface Credentials {
  /** Keystone's v3 root. */
  authUrl: string;
  identity: Identity | { oidc: Oidc };
  scope?: RequestedScope;
  region?: string;
  /** For each service, the catalog's interface to use, or the URL that replaces the catalog's. */
  endpoints: Partial<Record<Service, { interface: string; override?: string }>>;
  verify: boolean;
  /** PEM. */
  cacert?: string;
  client?: ClientCertificate;
  /** What was passed over in reading them. */
  warning?: string;
}

/** What an entry names by path, in PEM, and under the keys that a Secret has it by. The paths themselves are never read. */
export const PEM_KEYS = ['cacert', 'cert', 'key'] as const;

export type PemFiles = Partial<Record<(typeof PEM_KEYS)[number], string>>;

export interface CredentialsSource extends PemFiles {
  cloudsYaml: string;
  cloudName: string;
  /** Wins over the entry's own region. */
  region?: string;
}

export function parseCredentials(source: CredentialsSource): Credentials {
  const { cloudsYaml, cloudName, cacert, cert, key, region } = source;
  const clouds = readClouds(cloudsYaml, 'clouds.yaml');
  if (!clouds.has(cloudName)) throw noSuchCloud(cloudName, 'clouds.yaml', [...clouds.keys()]);
  const entry = entryOf(cloudName, inRegion(settingsOf(clouds.get(cloudName)), region));

  const authUrl = authUrlOf(entry);
  const identity = identityOf(entry);
  const verify = (flag(entry, 'verify') ?? true) && !flag(entry, 'insecure');
  return {
    authUrl,
    identity,
    // An application credential carries its scope, and Keystone refuses a second one.
    scope: 'application_credential' in identity ? undefined : scopeOf(entry),
    region: entry.text('region_name'),
    endpoints: Object.fromEntries(ALL_SERVICES.map((service) => [service, endpointOf(entry, service)])),
    verify,
    ...(verify && cacert?.trim() && certificatesIn(cacert, 'cacert')),
    ...(cert?.trim() && { client: clientCertificateOf(cert, key?.trim() ? key : undefined) }),
  };
}

/** Keyed, so that a fingerprint in a log is no help in guessing the password. */
const FINGERPRINT_KEY = randomBytes(32);

/** Equal for equal credentials, within this process only: do not store it. */
export function fingerprint(credentials: Credentials): string {
  return createHmac('sha256', FINGERPRINT_KEY).update(JSON.stringify(credentials)).digest('hex').slice(0, 32);
}

/**
 * The certificates of a PEM bundle, without the comments and line endings around them. What cannot be read is passed
 * over, as ORC and CAPO do: their templates fill an unused `cacert` with a placeholder.
 */
export function certificatesIn(pem: string, source: string): Pick<Credentials, 'cacert' | 'warning'> {
  const blocks = pem.match(/-----BEGIN CERTIFICATE-----[^-]*-----END CERTIFICATE-----/g) ?? [];
  const read = blocks.map((block) => {
    try {
      return new X509Certificate(block.replace(/\s*[\r\n]\s*/g, '\n')).toString();
    } catch {
      return '';
    }
  });
  const cacert = read.join('');
  if (!cacert)
    return { warning: `${source} holds no PEM certificate, so the default authorities are trusted` };
  const damaged = read.indexOf('') + 1;
  return {
    cacert,
    ...(damaged && { warning: `certificate ${damaged} in ${source} is damaged, and is not trusted` }),
  };
}

/** The settings with the region chosen, and with what `regions` lists for that one laid over them. */
function inRegion(settings: Fields, asked: string | undefined): Fields {
  const listed = [settings.regions ?? []]
    .flat()
    .map((region) => (typeof region === 'string' ? { name: region } : settingsOf(region)));
  const name = asked || (settings.region_name ?? listed[0]?.name);
  return { ...overlay(settings, listed.find((region) => region.name === name)?.values), region_name: name };
}

function authUrlOf(entry: Entry): string {
  const written =
    entry.text('auth_url') ??
    entry.refuse(
      `auth.auth_url is missing${entry.text('profile', 'cloud') ? '; vendor profiles are not read' : ''}`,
    );
  const url = written.replace('{region_name}', () => entry.text('region_name') ?? '');
  return (
    endpointAt('identity', url.replace(/\/auth\/tokens\/?$/, ''))?.root ??
    entry.refuse('auth.auth_url is not an http:// or https:// URL')
  );
}

const SECRET_KEYS = {
  applicationcredential: 'application_credential_secret',
  password: 'password',
  token: 'token',
};
type Method = keyof typeof SECRET_KEYS;
const METHODS = Object.keys(SECRET_KEYS) as Method[];

function identityOf(entry: Entry): Credentials['identity'] {
  const type = entry.text('auth_type');
  const plain = type?.toLowerCase().replace(/^v3|[-_ ]/g, '') ?? '';
  if (OIDC_TYPES.includes(plain)) return { oidc: oidcOf(entry, plain) };
  const declared = METHODS.find((method) => method === plain);
  if (type && !declared) {
    entry.refuse(
      `auth_type ${quoted(type)} is not supported; use password, v3applicationcredential, token, v3oidcclientcredentials, v3oidcpassword or v3oidcaccesstoken`,
    );
  }
  // Gophercloud goes by the secret that is there, so working files exist whose auth_type says otherwise.
  const method = [declared, ...METHODS].find(
    (candidate) => candidate && entry.secret(SECRET_KEYS[candidate]),
  );
  if (!method) {
    const wanted = declared ? SECRET_KEYS[declared] : 'password, application_credential_secret or token';
    return entry.refuse(`auth has no ${wanted}`);
  }
  const secret = entry.secret(SECRET_KEYS[method]) ?? '';

  if (method === 'token') return { methods: ['token'], token: { id: secret.trim() } };
  if (method === 'password') {
    return { methods: ['password'], password: { user: { ...userOf(entry), password: secret } } };
  }
  const which =
    idOrName(entry, 'application_credential') ??
    entry.refuse('auth has no application_credential_id or application_credential_name');
  return {
    methods: ['application_credential'],
    application_credential: { ...which, ...('name' in which && { user: userOf(entry) }), secret },
  } as Identity;
}

function idOrName(entry: Entry, ...prefixes: string[]): IdOrName | undefined {
  for (const prefix of prefixes) {
    const id = entry.text(`${prefix}_id`);
    if (id) return { id };
    const name = entry.text(`${prefix}_name`);
    if (name) return { name };
  }
  return undefined;
}

function inDomain(entry: Entry, who: IdOrName, domainPrefix: string): InDomain {
  if ('id' in who) return who;
  const domain = idOrName(entry, domainPrefix, 'domain', 'default_domain');
  return { ...who, domain: domain ?? { id: entry.text('default_domain') ?? 'default' } };
}

function userOf(entry: Entry): InDomain {
  const name = entry.text('username');
  const user = idOrName(entry, 'user') ?? { name: name ?? entry.refuse('auth has no username or user_id') };
  return inDomain(entry, user, 'user_domain');
}

function scopeOf(entry: Entry): RequestedScope | undefined {
  const trust = entry.text('trust_id');
  if (trust) return { 'OS-TRUST:trust': { id: trust } };
  const system = entry.text('system_scope');
  if (system && !/^(all|true)$/i.test(system)) entry.refuse('auth.system_scope can only be "all"');
  if (system) return { system: { all: true } };
  const project = idOrName(entry, 'project', 'tenant');
  if (project) return { project: inDomain(entry, project, 'project_domain') };
  const domain = idOrName(entry, 'domain');
  return domain && { domain };
}

function endpointOf(entry: Entry, service: Service): Credentials['endpoints'][Service] {
  const keys = (suffix: string) =>
    SERVICES[service].types.map((type) => `${type.replaceAll('-', '_')}_${suffix}`);
  const written =
    entry.text(...keys('interface'), ...keys('endpoint_type'), 'interface', 'endpoint_type') ?? 'public';
  const kind =
    /^(public|internal|admin)(url)?$/.exec(written.toLowerCase())?.[1] ??
    entry.refuse(`interface ${quoted(written)} is not public, internal or admin`);

  const overrideKey = keys('endpoint_override').find((key) => entry.text(key));
  const override = overrideKey && entry.text(overrideKey);
  if (override && !httpUrl(override)) entry.refuse(`${overrideKey} is not an http:// or https:// URL`);
  return { interface: kind, override };
}

function flag(entry: Entry, key: string): boolean | undefined {
  const value = entry.text(key);
  if (value === undefined) return undefined;
  if (/^(true|yes|y|on|1)$/i.test(value)) return true;
  if (/^(false|no|n|off|0)$/i.test(value)) return false;
  // Python's clients take the path of a CA bundle for `verify`.
  return key === 'verify' && value.includes('/') ? true : entry.refuse(`${key} is neither true nor false`);
}
