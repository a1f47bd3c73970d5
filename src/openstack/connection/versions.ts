import type { Microversion, Service } from '../api.ts';
import { SERVICES } from '../descriptors/index.ts';
import { CloudError } from '../errors.ts';
import { type Endpoint } from './endpoints.ts';
import { unexpectedReply } from './faults.ts';
import { fieldsOf, recordsOf, textOf } from './untrusted.ts';

export interface VersionRange {
  min: string;
  max: string;
}

const VERSION = /^\d+\.\d+$/;

export function compareVersions(a: string, b: string): number {
  const [aMajor = 0, aMinor = 0] = a.split('.').map(Number);
  const [bMajor = 0, bMinor = 0] = b.split('.').map(Number);
  return aMajor - bMajor || aMinor - bMinor;
}

/** Services with microversions state a range under their version. The others list each minor version at the top. */
export function versionsUrl(service: Service, { base }: Endpoint): string {
  const { version, microversionHeaders } = SERVICES[service];
  return microversionHeaders ? `${base}/${version}/` : `${base}/`;
}

export function readVersions(service: Service, document: unknown): VersionRange {
  const { version, versions } = fieldsOf(document);
  const major = `${parseInt(SERVICES[service].version.slice(1))}.`;
  // Keystone wraps its list in `values`.
  const listed = recordsOf(Array.isArray(versions) ? versions : (fieldsOf(versions).values ?? [version]))
    .map((entry) => {
      // Barbican's has no minor part.
      const id = textOf(entry.id).slice(1).replace(/^\d+$/, '$&.0');
      return {
        min: textOf(entry.min_version) || `${major}0`,
        max: textOf(entry.version ?? entry.max_version) || id,
      };
    })
    .filter(({ min, max }) => VERSION.test(min) && VERSION.test(max) && max.startsWith(major))
    .sort((a, b) => compareVersions(b.max, a.max));
  if (!listed[0]) throw unexpectedReply(service, 'its API versions');
  return listed[0];
}

/** The headers that ask for the best version that both sides know. */
export function negotiate(
  service: Service,
  { want, need }: Microversion,
  range: VersionRange,
): Record<string, string> {
  const { name, microversionHeaders } = SERVICES[service];
  if (need && compareVersions(range.max, need.version) < 0) {
    throw new CloudError(
      'unsupported',
      `${need.for} needs ${name} API version ${need.version}, and this cloud's newest is ${range.max}`,
    );
  }
  const floor = [want, need?.version ?? want, range.min].sort(compareVersions).at(-1) ?? want;
  return microversionHeaders?.(compareVersions(floor, range.max) < 0 ? floor : range.max) ?? {};
}
