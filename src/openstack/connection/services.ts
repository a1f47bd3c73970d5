import type { Service } from '../api.ts';
import { httpUrl } from './untrusted.ts';

interface ServiceFacts {
  name: string;
  /** Catalog types, the preferred one first. They are also the prefixes of its settings in clouds.yaml. */
  types: readonly string[];
  version: string;
  below?: string;
  /** Whether its URLs may hold the project's ID, and whether older releases insist on that. */
  project?: 'optional' | 'expected';
  /** The headers that ask for a microversion, where it has them. */
  microversionHeaders?: (version: string) => Record<string, string>;
}

/** In the order in which their endpoints settle the region, where the credentials name none. */
export const SERVICES: Record<Service, ServiceFacts> = {
  compute: {
    name: 'Nova',
    types: ['compute'],
    version: 'v2.1',
    project: 'optional',
    microversionHeaders: (version) => ({
      'openstack-api-version': `compute ${version}`,
      'x-openstack-nova-api-version': version,
    }),
  },
  network: { name: 'Neutron', types: ['network'], version: 'v2.0' },
  volume: {
    name: 'Cinder',
    types: ['block-storage', 'volumev3', 'block-store', 'volume', 'volumev2'],
    version: 'v3',
    project: 'expected',
    microversionHeaders: (version) => ({ 'openstack-api-version': `volume ${version}` }),
  },
  image: { name: 'Glance', types: ['image'], version: 'v2' },
  loadbalancer: { name: 'Octavia', types: ['load-balancer'], version: 'v2', below: 'lbaas' },
  share: {
    name: 'Manila',
    types: ['shared-file-system', 'sharev2', 'share'],
    version: 'v2',
    project: 'expected',
    microversionHeaders: (version) => ({ 'x-openstack-manila-api-version': version }),
  },
  identity: { name: 'Keystone', types: ['identity'], version: 'v3' },
};

export const ALL_SERVICES = Object.keys(SERVICES) as Service[];

export interface Endpoint {
  /** Where the service lives, with its path prefix but no version. */
  base: string;
  /** What a request's path is appended to. */
  root: string;
}

const PROJECT_PLACEHOLDER = /[%$]\((?:project|tenant)_id\)s|\{(?:project|tenant)_id\}/;
const SOME_ID = /^[\da-f]{8}(-?[\da-f]{4}){3}-?[\da-f]{12}$/i;

/** Makes sense of a URL with or without version and project. Undefined if it is not an http(s) URL. */
export function endpointAt(service: Service, address: string, projectId = ''): Endpoint | undefined {
  const { version, below, project } = SERVICES[service];
  const ownProject = encodeURIComponent(projectId);
  const url = httpUrl(address.replace(PROJECT_PLACEHOLDER, ownProject));
  if (!url) return undefined;

  const path = url.pathname.split('/').filter(Boolean);
  const take = (matches: (segment: string) => boolean) =>
    matches(path.at(-1) ?? '/') ? path.pop() : undefined;
  take((segment) => segment === below);
  const named = project && take((segment) => segment === ownProject || SOME_ID.test(segment));
  const versioned = take((segment) => /^v\d+(\.\d+)?$/.test(segment));

  const base = [url.origin, ...path].join('/');
  const projectSegment = named ?? (project === 'expected' && !versioned ? ownProject : undefined);
  return { base, root: [base, version, below, projectSegment].filter(Boolean).join('/') };
}
