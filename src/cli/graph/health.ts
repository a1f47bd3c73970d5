// What an object's status says of it, read alike for every kind.
import { isIP } from 'node:net';
import { awaitsFinalizer, sentenceOf, type Cause } from '../../causes/index.ts';
import { parentKinds } from '../../clusterapi/family/pause.ts';
import { unique } from '../../common/collections.ts';
import { isList, isRecord } from '../../common/json.ts';
import type { Condition } from '../../engine/conditions.ts';
import { publishedBy } from '../../engine/published-causes.ts';
import { apiVersionOf, isDeleting, type KubeObject } from '../../kube/objects.ts';
import { resourceKinds } from '../../resources/index.ts';
import type { ResourceKind } from '../../resources/kind.ts';
import { inferCauses } from './without-causes.ts';

/** `inert` is for what reports nothing, such as a template. `missing` is for what is named and is not there. */
export type State = 'available' | 'waiting' | 'retrying' | 'failed' | 'missing' | 'inert';

export interface Health {
  state: State;
  reason?: string;
  /** One wait or failure to a line. */
  message?: string;
  causes: Cause[];
}

interface Status {
  conditions?: Partial<Condition>[];
  id?: string;
  instanceID?: string;
}

const statusOf = (object: KubeObject): Status => (isRecord(object.status) ? object.status : {});

export function resourceKindOf({ kind, apiVersion }: KubeObject): ResourceKind | undefined {
  return resourceKinds.find((each) => each.kind === kind && apiVersionOf(each) === apiVersion);
}

export function healthOf(object: KubeObject): Health {
  const { conditions = [] } = statusOf(object);
  const current = conditions.filter(
    ({ observedGeneration = Infinity }) => observedGeneration >= (object.metadata.generation ?? 0),
  );
  const isOurs = resourceKindOf(object) ?? parentKinds.some(({ kind }) => kind === object.kind);
  const health = resourceKindOf(object) ? byProgress(current) : byReadiness(current);
  if (isDeleting(object) && (!health || health.state === 'available')) {
    return waitingOn((object.metadata.finalizers ?? []).map(awaitsFinalizer));
  }
  if (!health) return isOurs ? waitingOn([{ code: 'NotSeen' }]) : { state: 'inert', causes: [] };
  if (health.state === 'available') return { ...health, causes: [] };
  const published = publishedBy(object);
  return { causes: published.length > 0 ? published : inferCauses(health), ...health };
}

/** What conditions alone can say. */
type Summary = Omit<Health, 'causes'>;

function waitingOn(causes: Cause[]): Health {
  return { state: 'waiting', message: causes.map(sentenceOf).join('\n'), causes };
}

function byProgress(conditions: Partial<Condition>[]): Summary | undefined {
  const progress = conditions.find(({ type }) => type === 'Progressing');
  if (!progress) return undefined;
  const { reason, message, status } = progress;
  if (reason === 'Success') return { state: 'available' };
  if (reason === 'Progressing') return { state: 'waiting', reason, message };
  return { state: status === 'True' ? 'retrying' : 'failed', reason, message };
}

/** Cluster API's conditions do not say whether another try will follow. Their reasons hint at it. */
function byReadiness(conditions: Partial<Condition>[]): Summary | undefined {
  const [summary] = [/^Ready$/, /^Available$/, /Ready(Condition)?$/].flatMap((pattern) =>
    conditions.filter(({ type = '' }) => pattern.test(type)),
  );
  if (summary?.status === 'True') return { state: 'available' };
  const paused = conditions.find(({ type, status }) => type === 'Paused' && status === 'True');
  if (paused) return { ...waitingOn([{ code: 'Paused' }]), reason: 'Paused' };
  if (!summary) return undefined;
  const reason = summary.reason ?? '';
  const message = summary.message || reason;
  if (/Invalid|Unrecoverable|Instance(Deleted|NotFound|StateError)/.test(reason))
    return { state: 'failed', reason, message };
  return { state: /Fail|Error/.test(reason) ? 'retrying' : 'waiting', reason, message };
}

export function cloudIdOf(object: KubeObject): string | undefined {
  const { id, instanceID } = statusOf(object);
  return id ?? instanceID;
}

const ADDRESS_FIELD = /^(ip|cidr|address|floatingIP|ipAddress|vipAddress)$/i;

/** The addresses and ranges that are the object's own. One that has no status is all spec. */
export function addressesOf({ status, spec }: KubeObject & { spec?: unknown }): string[] {
  const within = (value: unknown, field = ''): string[] => {
    if (isList(value)) return field === 'allowedAddressPairs' ? [] : value.flatMap((item) => within(item));
    if (isRecord(value)) return Object.entries(value).flatMap(([key, inner]) => within(inner, key));
    return typeof value === 'string' && ADDRESS_FIELD.test(field) && isIP(value.replace(/\/\d+$/, ''))
      ? [value]
      : [];
  };
  return unique(within(status ?? { address: isRecord(spec) && spec.address }));
}
