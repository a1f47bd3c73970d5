import type { Service } from '../api.ts';
import { ALL_SERVICES, SERVICES } from '../descriptors/index.ts';
import { CloudError } from '../errors.ts';
import type { Credentials } from './credentials.ts';
import { endpointAt, type Endpoint } from './endpoints.ts';
import { printable, recordsOf, textOf } from './untrusted.ts';

/** Where one set of credentials finds each service. */
export interface Catalog {
  region: string;
  endpoint(service: Service): Endpoint;
}

interface Listing {
  interface: string;
  /** Empty if it serves every region. */
  region: string;
  url: string;
}

export function readCatalog(catalog: unknown, credentials: Credentials, projectId: string): Catalog {
  const listings = new Map(ALL_SERVICES.map((service) => [service, listingsOf(catalog, service)]));
  const regions = [...new Set([...listings.values()].flat().map(({ region }) => region))].filter(Boolean);
  const region = chooseRegion(credentials.region, regions);

  function locate(service: Service): string {
    const { interface: wanted = 'public', override } = credentials.endpoints[service] ?? {};
    if (override) return override;
    const here = listings.get(service)?.filter((listing) => [region, ''].includes(listing.region)) ?? [];
    const found = here.find((listing) => listing.interface === wanted);
    if (found) return found.url;
    if (service === 'identity') return credentials.authUrl;

    const { name, types } = SERVICES[service];
    const what = `${name} (${types[0]})${region && ` in region ${printable(region)}`}`;
    if (here.length === 0) throw new CloudError('unsupported', `the cloud's catalog has no ${what}`);
    const offered = printable([...new Set(here.map((listing) => listing.interface))].join(', '));
    throw new CloudError(
      'misconfigured',
      `the catalog has no ${wanted} interface for ${what}, only ${offered}`,
    );
  }

  return {
    region,
    endpoint(service) {
      const endpoint = endpointAt(service, locate(service), projectId);
      if (endpoint) return endpoint;
      throw new CloudError(
        'misconfigured',
        `the catalog's URL for ${SERVICES[service].name} is not http or https`,
      );
    },
  };
}

function listingsOf(catalog: unknown, service: Service): Listing[] {
  return SERVICES[service].types
    .flatMap((type) => recordsOf(catalog).filter((entry) => entry.type === type))
    .flatMap((entry) => recordsOf(entry.endpoints))
    .map((endpoint) => ({
      interface: textOf(endpoint.interface),
      region: textOf(endpoint.region_id ?? endpoint.region),
      url: textOf(endpoint.url),
    }));
}

/** One region serves all services, so that a port and its server are never made in different ones. */
function chooseRegion(named: string | undefined, regions: string[]): string {
  if (!named) return regions[0] ?? '';
  if (regions.length === 0 || regions.includes(named)) return named;
  throw new CloudError(
    'misconfigured',
    `the cloud has no region "${printable(named)}": it has ${printable(regions.join(', '))}`,
  );
}
