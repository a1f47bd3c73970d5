// Rules and causes speak of the stored version's fields. Most users write the other.
import { isList, isRecord } from '../../common/json.ts';
import type { KubeObject } from '../../kube/objects.ts';
import { convertedKinds, convertSpec } from './index.ts';

type Typed = Pick<KubeObject, 'kind' | 'apiVersion'>;

/** A spec that has only this field. */
function fragmentAt([step, ...rest]: string[]): unknown {
  if (step === undefined) return true;
  return /^\d+$/.test(step) ? Object.assign([], { [step]: fragmentAt(rest) }) : { [step]: fragmentAt(rest) };
}

function leafOf(value: unknown, path: string): string | undefined {
  if (!isList(value) && !isRecord(value)) return typeof value === 'boolean' ? path : undefined;
  return Object.entries(value)
    .map(([key, inner]) => leafOf(inner, isList(value) ? `${path}[${key}]` : `${path}.${key}`))
    .find(Boolean);
}

/** The conversion itself says where a field goes. One that has no single counterpart keeps its path. */
function inV1beta1(kind: string, field: string): string {
  if (!convertedKinds.some((each) => each.kind === kind)) return field;
  const [, ...steps] = field.match(/[^.[\]]+/g) ?? [];
  return leafOf(convertSpec(kind, fragmentAt(steps), 'v1beta1'), 'spec') ?? field;
}

/** A refusal, with its paths as they are in the version that was written. */
export function inVersionOf({ kind, apiVersion }: Typed, refusal: string): string {
  if (!apiVersion.endsWith('/v1beta1')) return refusal;
  return refusal.replace(
    /(?<![\w.])(spec\.|(?=apiServer\.|managed(Network|Router)\.|enableExternalNetwork))\w+(\.\w+|\[\d+\])*/g,
    (path, lead) => (lead ? inV1beta1(kind, path) : inV1beta1(kind, `spec.${path}`).slice('spec.'.length)),
  );
}

/** For where the version that was written is not known. */
export function inBothVersions({ kind }: Typed, field: string): string {
  const older = inV1beta1(kind, field);
  return older === field ? field : `${field} (in v1beta1, ${older})`;
}
