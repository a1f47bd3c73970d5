import type { Api, Microversion, Query, Request, Scope, Service } from './api.ts';
import { unlessMissing } from './errors.ts';
import type { Carried, Slot } from './marks.ts';
import type { Source } from './source.ts';

/** Fields under the API's own names. An undefined one is not sent. */
export type Attributes = Record<string, unknown>;

export interface Resource extends Carried {
  id: string;
  name?: string | null;
}

/** Where a collection's marks go, and how they are found again. */
export interface Marking<W> {
  /** The first with room is used. With none, the resource is known by a recorded intent. */
  atCreation: readonly Slot[] | ((api: Api) => Promise<readonly Slot[]>);
  /** Where the mark of an existing resource belongs. None means that it cannot be changed. */
  afterwards(api: Api, resource: Carried): readonly Slot[] | Promise<readonly Slot[]>;
  /** At least the resources of the project that carry these marks. */
  search(api: Api, marks: string[], project: string, when: Occasion): Promise<W[]>;
}

export interface Occasion {
  now: number;
  /** Whether we may have just made one of them. */
  afterAttempt: boolean;
  /** The names that their objects ask for, where a resource can have no other. */
  names: string[];
}

/** One kind of resource in one service, keyed by ID. Only this knows how the service spells things. */
export interface Collection<W extends Resource = Resource> extends Source<W> {
  /** As the `openstack` client calls it, such as `floating ip`. */
  noun: string;
  /** At least the resources that have these attributes. The caller filters them exactly. */
  find(api: Api, wanted: Attributes): Promise<W[]>;
  /** Whether `find` gives each resource just as `get` would. */
  findsWhole?(api: Api): boolean | Promise<boolean>;
  /** At least all that a project has, where `find` would leave some out. */
  all?(api: Api, project: string | undefined): Promise<W[]>;
  /** The resource, or its ID where the reply says little more. */
  create(api: Api, attributes: Attributes): Promise<W | string>;
  /** In the order given. It need not be atomic. */
  createMany?(api: Api, each: Attributes[]): Promise<W[]>;
  /** Sends the changed attributes, tags and metadata too. Undefined where no reply shows the result. */
  update(api: Api, current: W, changes: Attributes): Promise<W | undefined>;
  /** `going` where the service deletes in the background. */
  remove(api: Api, resource: W): Promise<'gone' | 'going'>;
  marking?: Marking<W>;
  /** For what is only a relation: the key that its ends make. */
  idFromEnds?(attributes: Attributes): string;
  /** Absent where resources belong to no project. */
  projectOf?(resource: W): string | undefined;
  /** Where a domain or a user stands in for the project: the one that these attributes would create it in. */
  homeOf?(attributes: Attributes, scope: Scope): string;
  /** Whether the service refuses a second resource of one name. */
  uniqueNames?: boolean;
  /** Whether users choose the IDs, so that under other credentials one may mean another resource. */
  hasChosenIds?: boolean;
  /** With chosen IDs: whether other edits leave the mark, so that a resource without it was made by somebody else. */
  keepsMark?: boolean;
  isDeleting?(resource: W): boolean;
  /** Whether something depends on it. A twin in use is never deleted. */
  isUsed?(resource: W): boolean;
  /** Whether it may hold what cannot be made again. */
  holdsData?: boolean;
}

export type RelationCollection<W extends Resource> = Collection<W> &
  Required<Pick<Collection<W>, 'idFromEnds'>>;

export interface Endpoint {
  noun: string;
  service: Service;
  path: readonly string[];
  /** The keys that wrap one resource, unless it stands bare, and a list of them. */
  one?: string;
  many: string;
  /** Below `path`, where the full list is, as in `servers/detail`. */
  listPath?: string;
  updateMethod?: 'PUT' | 'PATCH';
  microversion?: Microversion;
  deletion?: 'gone' | 'going';
}

export interface RestCollection<W extends Resource> extends Collection<W> {
  list(api: Api, query?: Query): Promise<W[]>;
  /** A request to a path below the collection's. */
  call<Reply = void>(
    api: Api,
    method: Request['method'],
    below: readonly string[],
    body?: unknown,
  ): Promise<Reply>;
}

/** The calls that most collections have in common. Spread it, and replace what differs. */
export function rest<W extends Resource>(endpoint: Endpoint): RestCollection<W> {
  const { noun, service, path, one, many, listPath, microversion } = endpoint;
  const call: RestCollection<W>['call'] = (api, method, below, body) =>
    api.request({ service, method, path: [...path, ...below], microversion, body });
  const callForOne = async (api: Api, method: Request['method'], below: string[], attributes?: Attributes) =>
    one === undefined
      ? call<W>(api, method, below, attributes)
      : ((await call<Record<string, W>>(api, method, below, attributes && { [one]: attributes }))[one] as W);
  const list: RestCollection<W>['list'] = (api, query) =>
    api.list({ service, path: listPath ? [...path, listPath] : path, query, microversion }, many);
  return {
    noun,
    call,
    list,
    get: (api, id) => unlessMissing(callForOne(api, 'GET', [id])),
    find: (api, wanted) => list(api, toQuery(wanted)),
    create: (api, attributes) => callForOne(api, 'POST', [], attributes),
    update: (api, { id }, changes) => callForOne(api, endpoint.updateMethod ?? 'PUT', [id], changes),
    async remove(api, { id }) {
      await call(api, 'DELETE', [id]);
      return endpoint.deletion ?? 'gone';
    },
  };
}

/** The plain values among the attributes, or among those named. */
export function toQuery(attributes: Attributes, only: readonly string[] = Object.keys(attributes)): Query {
  const query: Query = {};
  for (const key of only) {
    const value = attributes[key];
    if (typeof value === 'string' || typeof value === 'number' || typeof value === 'boolean')
      query[key] = value;
  }
  return query;
}

/** The project, or the user, for whom a collection's IDs mean what they do. */
export function tenantOf({ isPerUser }: Collection, scope: Scope): string {
  return isPerUser ? scope.userId : scope.projectId;
}

export function pluralOf(noun: string): string {
  return `${noun.replace(/cy$/, 'cie')}s`;
}

export function byId<W extends { id: string }>(resources: W[]): Map<string, W> {
  return new Map(resources.map((resource) => [resource.id, resource]));
}

export function hasAny(attributes: Attributes): boolean {
  return Object.values(attributes).some((value) => value !== undefined);
}
