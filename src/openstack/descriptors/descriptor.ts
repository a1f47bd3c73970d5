// All that sets one service apart from the others. The connection, `plan` and `doctor` know a service only by this.
import type { Fault } from '../errors.ts';
import type { Complaint, ErrorFormat } from './error-formats.ts';

export interface Descriptor {
  /** What users call it. */
  name: string;
  /** Catalog types, the preferred one first. They are also the prefixes of its settings in clouds.yaml. */
  types: readonly string[];
  /** The path segment of its API's major version, and one more that every path begins with. */
  version: string;
  below?: string;
  /** Whether its URLs may hold the project's ID, and whether older releases insist on that. */
  project?: 'optional' | 'expected';
  /** Set where the catalog's URL is the project's own account, and paths begin with users' names for what it holds. */
  account?: { holds: string };
  /** The headers that ask for a microversion, where it has them. Its version document then states a range. */
  microversionHeaders?: (version: string) => Record<string, string>;
  /** Where its lists differ from pages that link to the next. */
  paging?: {
    /** `limit` is where the list ends, and not the size of a page. */
    limitEndsList?: boolean;
    /** Collections that give no link, and do not say how long a page may be. */
    byOffset?: readonly string[];
  };
  errors: {
    /** The formats in which it says that a resource is missing. A 404 in any other may be a proxy's. */
    missingIn: readonly ErrorFormat[];
    /** Reads a body in a format that this service alone has, which it calls `own`. The common ones are tried after it. */
    read?(body: Record<string, unknown>): Complaint | undefined;
    /** Reads a body that is not JSON. It is asked only where a request ID shows that the service itself answered. */
    readText?(body: string): Complaint;
    /** Replies that do not mean what their status usually does. The first that matches counts. */
    exceptions?: readonly Exception[];
  };
  quotas?: (ask: QuotaRequests, project: string) => Promise<Amount[]>;
}

export interface Exception {
  status: number;
  method?: string;
  /** Patterns for the request's path, and for the reply's message and the name that it gives the error. */
  path?: RegExp;
  says?: RegExp;
  type?: RegExp;
  means: Fault;
  /** Added to a message that would leave the user guessing. */
  hint?: string;
}

/** One limit, under the service's own name. A negative one is none. */
export interface Amount {
  name: string;
  used: number;
  limit: number;
}

/** Reads from the descriptor's own service. */
export interface QuotaRequests {
  /** The name of a limit that is not wanted. */
  except: string;
  /** What the reply has under its one key. */
  fields(path: string[], query?: Record<string, string>): Promise<Record<string, unknown>>;
  count(
    path: string[],
    key: string,
    options?: { query?: Record<string, string>; microversion?: { want: string } },
  ): Promise<number>;
}
