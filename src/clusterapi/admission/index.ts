import type { Kind, KubeObject } from '../../kube/objects.ts';
import * as kinds from '../api/kinds.ts';
import { inNewSpelling } from '../api/port-security.ts';
import { changedFields } from './changes.ts';
import { clusterChanges, clusterFaults } from './cluster.ts';
import { instanceFaults, serverFaults } from './instance.ts';
import { poolFaults } from './pool.ts';
import { refuseIf } from './refusals.ts';

/** The objects are in the stored version, and have passed their schema. */
export interface AdmissionRequest<T extends KubeObject = KubeObject> {
  operation: 'CREATE' | 'UPDATE';
  object: T;
  oldObject?: T;
  dryRun: boolean;
}

interface Rules<T extends KubeObject & { spec?: unknown }> {
  /** What is wrong with a spec in itself. */
  faults?(spec: NonNullable<T['spec']>): string[];
  /** What is wrong with the objects that would be made from a template, unless a ClusterClass patches it first. */
  doubts?(spec: NonNullable<T['spec']>): string[];
  /** What may not change between two specs. */
  changes(before: NonNullable<T['spec']>, after: NonNullable<T['spec']>, status: T['status']): string[];
  /** Whether a ClusterClass may try a change out, to learn whether it needs a new object. */
  triedOut?: boolean;
}

const TOPOLOGY_DRY_RUN = 'topology.cluster.x-k8s.io/dry-run';
const ADDRESS_PAIRS = 'ports.*.allowedAddressPairs';
const TEMPLATED = 'spec.template.spec';
const NEW_TEMPLATE = 'cannot be modified: create a new template instead';

function correctableIn({ correctableFields = [] }: { correctableFields?: string[] } = {}): string[] {
  return correctableFields;
}

function immutableExcept(mutable: string[], why = 'cannot be modified') {
  return (before: unknown, after: unknown, status?: object) =>
    changedFields(before, after, [...mutable, ...correctableIn(status)]).map((field) => `${field}: ${why}`);
}

function rulesFor<T extends KubeObject & { spec?: unknown }>(kind: Kind<T>, rules: Rules<T>) {
  const isOurs = (object: KubeObject | undefined): object is T => object?.kind === kind.kind;

  function check({ operation, object, oldObject, dryRun }: AdmissionRequest): string[] {
    if (!isOurs(object)) return [];
    const old = operation === 'UPDATE' && isOurs(oldObject) ? oldObject : undefined;
    if (!object.spec) return refuseIf(old?.spec, 'spec', 'cannot be removed');
    const faults = rules.faults?.(object.spec) ?? [];
    if (!old?.spec) return faults;

    // A fault that is stored already must not stand in the way of anything, least of all of removing a finalizer.
    const known = (rules.faults?.(old.spec) ?? []).map(withoutIndexes);
    const trial = rules.triedOut && dryRun && object.metadata.annotations?.[TOPOLOGY_DRY_RUN] !== undefined;
    return [
      ...faults.filter((fault) => !known.includes(withoutIndexes(fault))),
      ...(trial ? [] : rules.changes(old.spec, object.spec, old.status)),
    ];
  }
  function flaws(object: KubeObject): string[] {
    if (!isOurs(object) || !object.spec) return [];
    return [...(rules.faults?.(object.spec) ?? []), ...(rules.doubts?.(object.spec) ?? [])];
  }
  return { kind, check, flaws };
}

/** An item that only moves within its list is no new fault. */
function withoutIndexes(fault: string): string {
  return fault.replace(/\[\d+\]/g, '[]');
}

const admitted = [
  rulesFor(kinds.openStackClusters, { faults: clusterFaults, changes: clusterChanges }),
  rulesFor(kinds.openStackClusterTemplates, {
    doubts: ({ template }) => clusterFaults(template.spec, TEMPLATED),
    changes: immutableExcept(['template.metadata'], NEW_TEMPLATE),
    triedOut: true,
  }),
  rulesFor(kinds.openStackMachines, {
    faults: (spec) => instanceFaults(spec, 'spec'),
    changes: immutableExcept(['providerID', 'identityRef', ADDRESS_PAIRS]),
  }),
  rulesFor(kinds.openStackMachineTemplates, {
    faults: ({ template }) =>
      refuseIf(template.spec.providerID, 'spec.template.spec.providerID', 'cannot be set in templates'),
    doubts: ({ template }) => instanceFaults(template.spec, TEMPLATED),
    changes: immutableExcept([`template.spec.${ADDRESS_PAIRS}`], NEW_TEMPLATE),
    triedOut: true,
  }),
  rulesFor(kinds.openStackServers, {
    faults: serverFaults,
    // A server follows its machine, so what can change there can change here. So can its cluster's tags.
    changes: (before, after, status) =>
      immutableExcept(['identityRef', 'tags', ADDRESS_PAIRS])(
        inNewSpelling(before),
        inNewSpelling(after),
        status,
      ),
    triedOut: true,
  }),
  rulesFor(kinds.openStackFloatingIPPools, { faults: poolFaults, changes: () => [] }),
];

/** The kinds whose creates and updates must come to `admit`. Their status updates need not. */
export const admittedKinds: Kind[] = admitted.map(({ kind }) => kind);

/** The reasons to refuse a write, each beginning with its field. None means that it is allowed. */
export function admit(request: AdmissionRequest): string[] {
  return admitted.flatMap(({ check }) => check(request));
}

/** What is wrong with an object that was admitted all the same: a template, or one that was stored earlier. */
export function warningsAbout(object: KubeObject): string[] {
  return admitted.flatMap(({ flaws }) => flaws(object));
}
