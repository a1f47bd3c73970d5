/** What Nova, Cinder and Manila inherit from their common ancestor. */
import { fail, type Call, type CloudRequest, type Fault } from './http.ts';
import type { Microversions } from './service.ts';

const faultNames: Record<number, string> = {
  400: 'badRequest',
  403: 'forbidden',
  404: 'itemNotFound',
  405: 'badMethod',
  409: 'conflictingRequest',
  413: 'overLimit',
};

export const faultBody = ({ status, message }: Fault) => ({
  [faultNames[status] ?? 'computeFault']: { code: status, message },
});

export const forbid = (rule: string) => fail(403, `Policy doesn't allow ${rule} to be performed.`);

export function requireAdmin({ caller }: Call, rule: string) {
  if (!caller.admin) forbid(rule);
}

/** A call that a microversion introduced does not exist before it. */
export function requireVersion({ version }: Call, first: number) {
  if (version < first) fail(404, 'The resource could not be found.');
}

/** Drops the project ID that may follow the version in a path. */
export function withoutProjectId(
  path: string,
  projectId: string,
  complaint: (named: string) => string = () => 'Malformed request url',
) {
  return path.replace(/^(\/v[\d.]+)\/([\da-f]{32})(?=\/|$)/, (_, version: string, named: string) =>
    named === projectId ? version : fail(400, complaint(named)),
  );
}

export function negotiate({ headers }: CloudRequest, { name, header, major, min, max }: Microversions) {
  const common =
    name &&
    new RegExp(`(?:^|,)\\s*${name} (\\S+?)\\s*(?:,|$)`, 'i').exec(
      headers['openstack-api-version'] ?? '',
    )?.[1];
  const asked = common || headers[header ?? ''] || `${major}.${min}`;
  const [, askedMajor, minor] =
    /^(\d+)\.(\d+)$/.exec(asked === 'latest' ? `${major}.${max}` : asked) ??
    fail(400, `API Version String ${asked} is of invalid format. Must be of format MajorNum.MinorNum.`);
  const version = Number(minor);
  if (Number(askedMajor) !== major || version < min || version > max) {
    fail(
      406,
      `Version ${asked} is not supported by the API. Minimum is ${major}.${min} and maximum is ${major}.${max}.`,
    );
  }
  const chosen = `${major}.${version}`;
  return {
    version,
    headers: {
      ...(name && { 'openstack-api-version': `${name} ${chosen}` }),
      ...(header && { [header]: chosen }),
    },
  };
}

export const versionEntry = ({ major, min, max }: Microversions, href: string) => ({
  id: `v${major}.${min}`,
  status: 'CURRENT',
  version: `${major}.${max}`,
  min_version: `${major}.${min}`,
  links: [{ rel: 'self', href }],
});

export const selfLinks = (base: string, version: string, path: string) => [
  { rel: 'self', href: `${base}/${version}/${path}` },
  { rel: 'bookmark', href: `${base}/${path}` },
];

export const zoneList = (zones: string[], extra = {}) => ({
  availabilityZoneInfo: zones.map((zoneName) => ({ zoneName, zoneState: { available: true }, ...extra })),
});
