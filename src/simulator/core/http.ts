import { unescape } from 'node:querystring';

/** Each service's name is also its path prefix. */
export const serviceTypes = [
  'identity',
  'network',
  'compute',
  'volume',
  'image',
  'loadbalancer',
  'share',
  'dns',
  'objectstore',
  'keymanager',
] as const;
export type ServiceType = (typeof serviceTypes)[number];

export interface CloudRequest {
  service: ServiceType;
  region: string;
  method: string;
  /** The path within the service, such as `/v2.0/ports`. */
  path: string;
  query: URLSearchParams;
  /** Names are in lower case. */
  headers: Record<string, string | undefined>;
  /** The parsed JSON body, if there is one. */
  body?: unknown;
  /** Image data, which is never held in memory. */
  data?: AsyncIterable<Uint8Array>;
}

export interface Reply {
  status: number;
  headers?: Record<string, string>;
  /** A string is sent as it is, and anything else as JSON. */
  body?: unknown;
}

/** Whom a token speaks for. */
export interface Caller {
  userId: string;
  /** Empty unless the token is scoped to a project. */
  projectId: string;
  domainId?: string;
  roles: string[];
  admin: boolean;
  /** Whether the token came from an application credential that may not make others. */
  restricted?: boolean;
}

export interface Call extends CloudRequest {
  caller: Caller;
  /** The minor part of the negotiated microversion. */
  version: number;
  /** The URL that `path` is relative to. */
  base: string;
}

/** Gets one argument for each `*` in its route. */
export type Handler = (call: Call, ...segments: string[]) => Reply | Promise<Reply>;

/** Keyed by method and path, such as `GET /v2.0/ports/*`. The first match wins. */
export type Routes = Record<string, Handler>;

/** An API error. Each service words the body in its own way. */
export class Fault extends Error {
  readonly status: number;
  /** The exception's class name, which only Neutron reveals. */
  readonly type: string | undefined;

  constructor(status: number, message: string, type?: string) {
    super(message);
    this.status = status;
    this.type = type;
  }
}

export function fail(status: number, message: string, type?: string): never {
  throw new Fault(status, message, type);
}

export const ok = (body: unknown): Reply => ({ status: 200, body });
export const created = (body?: unknown): Reply => ({ status: 201, body });
export const accepted = (body?: unknown): Reply => ({ status: 202, body });
export const noContent: Reply = { status: 204 };

/** Whether a query parameter holds one of Python's spellings of true. */
export const isTrue = (text: string | null) => /^(1|t|true|on|y|yes)$/i.test(text ?? '');

export const owns = (caller: Caller, projectId: string) => caller.admin || caller.projectId === projectId;

/** Finds the handler for a request, and the decoded segments that its wildcards matched. */
export function router(routes: Routes) {
  const compiled = Object.entries(routes).map(([route, handler]) => ({
    pattern: new RegExp(`^${route.replaceAll('.', '\\.').replaceAll('*', '([^/]+)')}/?$`),
    handler,
  }));
  return (method: string, path: string) => {
    const line = `${method} ${path}`;
    for (const { pattern, handler } of compiled) {
      const match = pattern.exec(line);
      if (match) return (call: Call) => handler(call, ...match.slice(1).map((text) => unescape(text)));
    }
    return undefined;
  };
}
