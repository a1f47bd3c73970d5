import { canonicalJson, defined, mergePatch, sameJson } from '../../common/json.ts';
import { apiVersionOf, type KubeObject, type Metadata } from '../../kube/objects.ts';
import * as kinds from '../api/kinds.ts';
import { valueAt, without } from '../api/paths.ts';
import { type Converter, type Version } from './moves.ts';
import * as specs from './spec.ts';
import * as statuses from './status.ts';

/**
 * Holds the parts of a spec that only the other version can express, if any. The name and layout are CAPO's, so
 * that each reads what the other stored, and Cluster API knows to overlook it when it compares objects.
 */
export const CONVERSION_DATA = 'cluster.x-k8s.io/conversion-data';

const VERSIONS: Version[] = ['v1beta1', 'v1beta2'];

const conversions = [
  { kind: kinds.openStackClusters, spec: specs.clusterSpec, status: statuses.clusterStatus },
  { kind: kinds.openStackMachines, spec: specs.machineSpec, status: statuses.machineStatus },
  { kind: kinds.openStackClusterTemplates, spec: specs.clusterTemplateSpec },
  {
    kind: kinds.openStackMachineTemplates,
    spec: specs.machineTemplateSpec,
    status: statuses.machineTemplateStatus,
  },
];

/** The kinds whose CRDs need the conversion webhook. */
export const convertedKinds = conversions.map(({ kind }) => kind);

export interface Convertible extends KubeObject {
  spec?: unknown;
}

/** The object in another version. Throws only for a kind or version that is not served. */
export function convert(object: Convertible, toApiVersion: string): Convertible {
  if (object.apiVersion === toApiVersion) return object;
  const conversion = conversions.find(({ kind }) => kind.kind === object.kind);
  const [from, to] = [object.apiVersion, toApiVersion].map((apiVersion) =>
    VERSIONS.find((version) => conversion && apiVersionOf({ ...conversion.kind, version }) === apiVersion),
  );
  if (!conversion || !from || !to) {
    throw new Error(`Cannot convert ${object.kind} from ${object.apiVersion} to ${toApiVersion}.`);
  }

  const saved = readSaved(object.metadata);
  const converted = conversion.spec.convert(object.spec, to);
  const spec = conversion.spec.restore(converted, valueAt(saved, 'spec'), to);
  const status = convertStatus(conversion.status, object.status, valueAt(saved, 'status'), to);

  const lost = lostIn(conversion.spec, object.spec, conversion.spec.convert(spec, from));
  return {
    ...object,
    apiVersion: toApiVersion,
    metadata: withSaved(object.metadata, lost ? { spec: lost } : undefined),
    ...defined({ spec, status }),
  };
}

export function convertSpec(kind: string, spec: unknown, to: Version): unknown {
  return conversions.find((each) => each.kind.kind === kind)?.spec.convert(spec, to);
}

/** No more than is needed, or an edit in one version would make the next idle write in the other a change. */
function lostIn({ alsoSaved }: specs.SpecConversion, spec: unknown, roundTrip: unknown): unknown {
  return sameJson(roundTrip, spec) ? undefined : mergePatch(without(roundTrip, alsoSaved), spec);
}

function convertStatus(converter: Converter | undefined, status: unknown, saved: unknown, to: Version) {
  if (!converter) return status;
  return to === 'v1beta2'
    ? statuses.statusToV1beta2(converter, status)
    : statuses.statusToV1beta1(converter, status, saved);
}

/** An annotation that is not JSON counts as none: one object that fails to convert would fail every list of its kind. */
function readSaved(metadata: Metadata | undefined): unknown {
  try {
    return JSON.parse(metadata?.annotations?.[CONVERSION_DATA] ?? 'null');
  } catch {
    return undefined;
  }
}

function withSaved(metadata: Metadata, toSave: object | undefined): Metadata {
  const { annotations: { [CONVERSION_DATA]: previous, ...others } = {}, ...rest } = { ...metadata };
  if (toSave) return { ...rest, annotations: { ...others, [CONVERSION_DATA]: canonicalJson(toSave) } };
  if (previous === undefined) return metadata;
  return Object.keys(others).length > 0 ? { ...rest, annotations: others } : rest;
}
