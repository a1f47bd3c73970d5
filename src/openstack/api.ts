import type { Readable } from 'node:stream';
import type { Service } from './descriptors/index.ts';

export type { Service };

/** A list repeats its key; undefined is left out. */
export type Query = Record<string, string | number | boolean | readonly string[] | undefined>;

/** The newest microversion that the cloud has, up to `want`. A cloud without `need` is refused by name. */
export interface Microversion {
  want: string;
  need?: { version: string; for: string };
}

export interface Request {
  service: Service;
  method: 'GET' | 'HEAD' | 'POST' | 'PUT' | 'PATCH' | 'DELETE';
  /** Segments below the service's versioned root, such as `['ports', id]`. Each is escaped. */
  path: readonly string[];
  query?: Query;
  microversion?: Microversion;
  /** Neutron refuses the request unless the resource is still at this revision. */
  ifRevision?: number;
  /** Sent as JSON. */
  body?: unknown;
  /** Sent as it is, under a deadline on progress rather than on the whole. */
  upload?: Readable;
  contentType?: string;
  /** For a service that speaks in headers: those to send, and whether the result is the reply's. */
  headers?: Record<string, string>;
  reads?: 'headers';
  /** Under a budget, it goes after everything else. */
  isSweep?: boolean;
}

/** Who a token is, and where it acts. */
export interface Scope {
  /** Empty under a domain or system scope. */
  projectId: string;
  /** Only under a domain scope. */
  domainId?: string;
  userId: string;
  /** The region named by the credentials, or else the one that the catalog gives. */
  region: string;
  roles: readonly string[];
  /** Set for an application credential that may neither make nor delete others. */
  isRestricted?: boolean;
}

/** One set of credentials' way to one region. Every failure is a `CloudError`. */
export interface Api {
  scope(): Promise<Scope>;
  /** One object for all credentials that are known to read the same, for use as a key. */
  viewpoint(): Promise<object>;
  /** Asks Keystone whether the token still holds. Any failure is a no. */
  isSignedIn(): Promise<boolean>;
  /** Sends one request, and never repeats it except after a 401. An empty reply is undefined. */
  request<Reply = void>(request: Request): Promise<Reply>;
  /** Every item under `key`, through all pages. */
  list<Item>(request: Omit<Request, 'method'>, key: string): Promise<Item[]>;
  firstPage<Item>(request: Omit<Request, 'method'>, key: string): Promise<{ items: Item[]; isAll: boolean }>;
  hasMicroversion(service: Service, version: string): Promise<boolean>;
  /** Whether Neutron has the extension with this alias. */
  hasExtension(alias: string): Promise<boolean>;
  /** Streams a URL that a tenant chose, under the same address rules and proxies, without credentials. */
  download(url: string): Promise<Readable>;
}
