// From what the controllers foresaw to what the user is told.
import { describe } from '../../../engine/outcome.ts';
import { controllerOf, type KubeObject } from '../../../kube/objects.ts';
import { show, type Difference } from '../../../resources/diff.ts';
import type { ResourceObject } from '../../../resources/envelope.ts';
import { UNKNOWN, type Forecast } from '../../../resources/lifecycle/foresee.ts';
import { labelOf } from '../../shared/apply.ts';

export type Action =
  | 'create'
  | 'adopt'
  | 'import'
  | 'update'
  | 'delete'
  | 'detach'
  | 'replace'
  | 'stray'
  | 'store'
  | 'wait'
  | 'refuse'
  | 'none';

export interface Step {
  kind: string;
  namespace: string | undefined;
  name: string;
  partOf: string | undefined;
  /** `store` changes the object and nothing in the cloud. A `stray` is no longer in the files, and stays. */
  action: Action;
  id?: string;
  cloudName?: string;
  changes: FieldChange[];
  /** Differences that applying would leave. */
  drift: FieldChange[];
  /** The operations that would interrupt a workload, such as `Resize`. */
  disruptions?: string[];
  messages: string[];
}

export interface FieldChange {
  field: string;
  from: string;
  to: string;
}

export function stepFor(object: KubeObject, action: Action, messages: string[] = []): Step {
  const { namespace, name } = object.metadata;
  const owner = controllerOf(object);
  const partOf = owner && `${owner.kind}/${owner.name}`;
  return { kind: object.kind, namespace, name, partOf, action, changes: [], drift: [], messages };
}

export function removalOf(object: KubeObject): Step {
  const { spec, status } = object as Partial<ResourceObject>;
  const detaches = spec?.managedOptions?.onDelete === 'detach' || spec?.managementPolicy === 'unmanaged';
  return { ...stepFor(object, detaches ? 'detach' : 'delete'), id: status?.id };
}

export const changesNothing = ({ action }: Step): boolean => action === 'none' || action === 'stray';

export function isDestructive({ action, disruptions }: Step): boolean {
  return action === 'delete' || action === 'replace' || disruptions !== undefined;
}

/** Puts words in place of the values that the cloud has yet to choose. */
export function wordsForUnknowns(forecasts: readonly (readonly [KubeObject, Forecast])[]) {
  const labels = new Map(forecasts.map(([object, { resource }]) => [resource?.id, `<${labelOf(object)}>`]));
  return (text: string) =>
    text.replace(UNKNOWN.id, (id) => labels.get(id) ?? '<new ID>').replace(UNKNOWN.address, '<new address>');
}

export function stepOf(
  object: KubeObject,
  forecast: Forecast,
  isEdited: boolean,
  inWords: (text: string) => string,
): Step {
  const { gains, changes, drift, outcome, resource } = forecast;
  const shown = ({ field, actual, desired }: Difference) => ({
    field,
    from: inWords(show(actual)),
    to: inWords(show(desired)),
  });
  const otherwise = outcome.state === 'waiting' ? 'wait' : isEdited ? 'store' : 'none';
  const action =
    outcome.state === 'failed' ? 'refuse' : (gains ?? (changes.length > 0 ? 'update' : otherwise));
  return {
    ...stepFor(object, action, inWords(describe(outcome)).split('\n').filter(Boolean)),
    id: gains === 'create' ? undefined : (forecast.renews ?? resource?.id),
    cloudName: resource?.name ? inWords(resource.name) : undefined,
    changes: changes.map(shown),
    drift: drift.map(shown),
    disruptions: forecast.disruptions,
  };
}
