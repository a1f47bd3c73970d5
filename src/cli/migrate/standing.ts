// How an object stands, read in the same way whichever operator wrote its status.
import { openStackFloatingIPPools } from '../../clusterapi/api/kinds.ts';
import { isList, isRecord } from '../../common/json.ts';
import type { Condition } from '../../engine/conditions.ts';
import { isDeleting, type KubeObject } from '../../kube/objects.ts';

type Reporting = KubeObject & {
  spec?: { providerID?: string };
  status?: { ready?: boolean; conditions?: Condition[] };
};

export function labelOf({ kind, metadata: { namespace, name } }: KubeObject): string {
  return [kind, namespace, name].filter(Boolean).join('/');
}

function verdictOf(object: KubeObject): Condition | undefined {
  const { conditions = [] } = (object as Reporting).status ?? {};
  const isPool = object.kind === openStackFloatingIPPools.kind;
  return conditions.find(({ type }) =>
    isPool ? /PoolReady/.test(type) : type === 'Available' || type === 'Ready',
  );
}

export function isWell(object: KubeObject): boolean {
  const verdict = verdictOf(object);
  return (
    !isDeleting(object) &&
    (verdict ? verdict.status === 'True' : (object as Reporting).status?.ready === true)
  );
}

export function complaintOf(object: KubeObject): string | undefined {
  return verdictOf(object)?.message;
}

const IDENTIFYING = new Set(['id', 'instanceID', 'claimedIPs', 'ip']);
/** Where status repeats what the cloud or the spec says of other resources. */
const DERIVED = new Set(['resource', 'resolved', 'ownership', 'rules', 'causes']);

function identifiersIn(value: unknown, key = ''): string[] {
  if (typeof value === 'string') return IDENTIFYING.has(key) && value ? [value] : [];
  if (isList(value)) return value.flatMap((item) => identifiersIn(item, key));
  const fields = Object.entries(isRecord(value) ? value : {});
  return fields.flatMap(([name, inner]) => (DERIVED.has(name) ? [] : identifiersIn(inner, name)));
}

/** The IDs and addresses of an object's resources, in whichever version it is. */
function idsOf(object: KubeObject): string[] {
  const { providerID } = (object as Reporting).spec ?? {};
  return [...(providerID ? [providerID] : []), ...identifiersIn(object.status)];
}

export interface Tally {
  kept: KubeObject[];
  deleted: KubeObject[];
  changed: { object: KubeObject; lost: string[] }[];
}

/** What has become of each object that had a resource. Cluster API goes on deleting machines during a switch. */
export function tally(before: readonly KubeObject[], after: readonly KubeObject[]): Tally {
  const present = new Map(after.map((object) => [object.metadata.uid, object]));
  const result: Tally = { kept: [], deleted: [], changed: [] };
  for (const object of before.filter((each) => idsOf(each).length > 0)) {
    const now = present.get(object.metadata.uid);
    const lost = now ? idsOf(object).filter((id) => !idsOf(now).includes(id)) : [];
    if (!now || isDeleting(now)) result.deleted.push(object);
    else if (lost.length > 0) result.changed.push({ object, lost });
    else result.kept.push(object);
  }
  return result;
}
