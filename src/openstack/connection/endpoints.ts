import { SERVICES, type Service } from '../descriptors/index.ts';
import { httpUrl } from './untrusted.ts';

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
  const { version, below, project, account } = SERVICES[service];
  const ownProject = encodeURIComponent(projectId);
  const url = httpUrl(address.replace(PROJECT_PLACEHOLDER, ownProject));
  if (!url) return undefined;
  if (account) {
    const root = url.origin + url.pathname.replace(/\/+$/, '');
    return { base: root.replace(/\/v1(\.0)?(\/[^/]+)?$/, ''), root };
  }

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
