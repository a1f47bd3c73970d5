// What all of Octavia's collections have in common.
import type { Api, Query } from '../api.ts';
import { byId, rest, toQuery, type Attributes, type Resource, type RestCollection } from '../collection.ts';
import { inTags, markOf } from '../marks.ts';
import { tagQuery } from '../searches.ts';
import { listByMarks } from './listing.ts';

export interface OctaviaResource extends Resource {
  provisioning_status: string;
  operating_status: string;
  admin_state_up: boolean;
  project_id: string;
  created_at?: string;
  updated_at?: string | null;
}

export const slots = [inTags()];

export function isPending(resource: OctaviaResource | undefined): boolean {
  return resource?.provisioning_status.startsWith('PENDING_') ?? false;
}

export function isDeleting(resource: OctaviaResource): boolean {
  return resource.provisioning_status === 'PENDING_DELETE';
}

/**
 * The OVN provider needs the administrative state in each update of a part. Without it a pool's listeners stay
 * pending, a member forgets its health, and a monitor that was disabled is reported as online.
 */
export function withAdminState({ admin_state_up }: OctaviaResource, changes: Attributes): Attributes {
  return { admin_state_up, ...changes };
}

export function octavia<W extends OctaviaResource>(names: {
  noun: string;
  one: string;
  many?: string;
  /** The attribute that says where a resource lives: its project, or its load balancer. */
  home: keyof W & string;
  needsAdminState?: boolean;
  /** Adds what the service leaves to be worked out. */
  complete?: (resource: W) => W;
}): RestCollection<W> {
  const { noun, one, many = `${one}s`, home, needsAdminState, complete = (resource) => resource } = names;
  const base = rest<W>({ noun, service: 'loadbalancer', path: [many], one, many, deletion: 'going' });
  const list = async (api: Api, query?: Query) => (await base.list(api, query)).map(complete);
  const marked = (api: Api, marks: string[], query?: Query) =>
    listByMarks(marks, (tags) => list(api, { ...query, ...tags }));
  const whole = <T extends string | undefined>(reply: W | T) =>
    typeof reply === 'object' ? complete(reply) : reply;

  return {
    ...base,
    list,
    isDeleting,
    projectOf: (resource) => String(resource[home]),
    create: async (api, attributes) => whole<string>(await base.create(api, attributes)),
    update: async (api, current, changes) =>
      whole<undefined>(
        await base.update(api, current, needsAdminState ? withAdminState(current, changes) : changes),
      ),
    find: (api, wanted) => list(api, { ...toQuery(wanted, ['name', home]), ...tagQuery(wanted) }),

    async get(api, id) {
      const found = await base.get(api, id);
      // Older releases go on showing what they have deleted.
      return found && found.provisioning_status !== 'DELETED' ? complete(found) : undefined;
    },

    // There is no filter for several IDs, and there is one for several tags.
    async gather(api, ids, look) {
      return byId(
        await marked(
          api,
          ids.flatMap((id) => markOf(look.known(id) ?? {}) ?? look.expectedMark?.(id) ?? []),
        ),
      );
    },

    marking: {
      atCreation: slots,
      afterwards: () => slots,
      search: (api, marks, where) => marked(api, marks, { [home]: where }),
    },
  };
}
