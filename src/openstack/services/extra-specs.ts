// Flavors and volume types keep their extra specs behind calls of their own.
import { isRecord } from '../../common/json.ts';
import type { Api } from '../api.ts';
import { hasAny, type Attributes, type Resource, type RestCollection } from '../collection.ts';
import { unlessMissing } from '../errors.ts';

export interface WithExtraSpecs extends Resource {
  /** Policy may hide them from a member. */
  extra_specs?: Record<string, string>;
}

/** An update that also takes `extra_specs`, as the whole map. */
export function updateWithExtraSpecs<W extends WithExtraSpecs>(base: RestCollection<W>, segment: string) {
  return async (
    api: Api,
    current: W,
    { extra_specs: wanted, ...changes }: Attributes,
  ): Promise<undefined> => {
    if (hasAny(changes)) await base.update(api, current, changes);
    if (!isRecord(wanted)) return;
    const had = current.extra_specs ?? {};
    const set = Object.entries(wanted).filter(([key, value]) => had[key] !== value);
    if (set.length > 0) {
      await base.call(api, 'POST', [current.id, segment], { extra_specs: Object.fromEntries(set) });
    }
    for (const key of Object.keys(had).filter((known) => !Object.hasOwn(wanted, known))) {
      await unlessMissing(base.call(api, 'DELETE', [current.id, segment, key]));
    }
  };
}
