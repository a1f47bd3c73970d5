// A status update cannot change annotations, so a status is never saved in one: what v1beta2 cannot say of a
// v1beta1 status is kept in the status itself, under `deprecated`. The other way, nothing needs keeping.
import { sortBy } from '../../common/collections.ts';
import { defined, isList, isRecord, sameJson } from '../../common/json.ts';
import { recordsIn, setAt, updateAt, valueAt, without, type Fields } from '../api/paths.ts';
import { conditionsToV1beta1, conditionsToV1beta2, failureIn } from './conditions.ts';
import { distinct, inTurn, moving, only, ports, within, type Converter } from './moves.ts';

const PROVISIONED = 'initialization.provisioned';
const KEPT = 'deprecated.v1beta1';

function isProvisioned(status: unknown): boolean {
  return valueAt(status, PROVISIONED) === true;
}

/** v1beta1's `ready`, which a machine loses only with its server. */
function isReady(status: unknown): boolean {
  return isProvisioned(status) && valueAt(status, 'instanceState') !== 'DELETED';
}

const conditions: Converter = (status, to) =>
  updateAt(status, 'conditions', (list) =>
    to === 'v1beta2' ? conditionsToV1beta2(list) : conditionsToV1beta1(list, isProvisioned(status)),
  );

/** `ready` is `initialization.provisioned` by its older name, not the Ready condition, which comes and goes. */
const readiness: Converter = (status, to) => {
  if (!isRecord(status)) return status;
  if (to === 'v1beta1') {
    return { ...status, ready: isReady(status), ...failureIn(status.conditions, isProvisioned(status)) };
  }
  const rest = without(status, ['ready', 'failureReason', 'failureMessage']);
  return status.ready === true ? setAt(rest, PROVISIONED, true) : rest;
};

/** The order of the list means nothing, and comes back by name. */
const failureDomains: Converter = (domains, to) => {
  if (to === 'v1beta1') {
    if (!isList(domains)) return domains;
    return Object.fromEntries(recordsIn(domains).map(({ name, ...domain }) => [String(name), domain]));
  }
  if (!isRecord(domains)) return domains;
  return sortBy(Object.entries(domains), ([name]) => name).map(([name, domain]) =>
    setAt(domain, 'name', name),
  );
};

/** Lists in v1beta1 that are sets in v1beta2. */
const SETS = [
  'network.tags',
  'network.subnets.*.tags',
  'externalNetwork.tags',
  'router.tags',
  'router.ips',
  'apiServerLoadBalancer.tags',
  'apiServerLoadBalancer.allowedCIDRs',
  'apiServerLoadBalancer.loadBalancerNetwork.tags',
  'apiServerLoadBalancer.loadBalancerNetwork.subnets.*.tags',
];

export const machineTemplateStatus = conditions;
export const machineStatus = inTurn(readiness, conditions, within('resolved', ports));

export const clusterStatus = inTurn(
  readiness,
  conditions,
  only('v1beta2', (status) => SETS.reduce((result, path) => updateAt(result, path, distinct), status)),
  moving({ v1beta1: 'apiServerLoadBalancer', v1beta2: 'apiServerManagedLoadBalancer' }),
  within('failureDomains', failureDomains),
  within('bastion.resolved', ports),
);

export function statusToV1beta2(convert: Converter, status: unknown): unknown {
  const converted = convert(status, 'v1beta2');
  return sameJson(convert(converted, 'v1beta1'), status) ? converted : setAt(converted, KEPT, status);
}

export function statusToV1beta1(convert: Converter, status: unknown, saved: unknown): unknown {
  const current = without(status, ['deprecated']);
  const kept = valueAt(status, KEPT);
  if (isRecord(kept) && sameJson(convert(kept, 'v1beta2'), current)) {
    return isReady(current) ? { ...kept, ready: true } : kept;
  }
  const converted = convert(current, 'v1beta1');
  return isRecord(converted) && isRecord(saved) ? withSavedByCapo(converted, saved) : converted;
}

/** CAPO does save the status. It still holds for as long as no condition has changed. */
function withSavedByCapo(status: Fields, saved: Fields): Fields {
  const history = ({ conditions }: Fields) =>
    recordsIn(conditions).map((condition) => [
      condition.type,
      condition.status,
      condition.lastTransitionTime,
    ]);
  if (!('ready' in status) || !sameJson(history(status), history(saved))) return status;

  const text = (value: unknown) => (typeof value === 'string' ? value : undefined);
  return {
    ...status,
    ready: status.ready === true || saved.ready === true,
    ...defined({ failureReason: text(saved.failureReason), failureMessage: text(saved.failureMessage) }),
  };
}
