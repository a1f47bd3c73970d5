import type { Kind, KubeObject } from '../../kube/objects.ts';
import * as kinds from '../api/kinds.ts';
import { changedFields } from './changes.ts';
import { clusterChanges, clusterFaults } from './cluster.ts';
import { instanceFaults } from './instance.ts';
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
  /** What may not change between two specs. */
  changes(before: NonNullable<T['spec']>, after: NonNullable<T['spec']>, status: T['status']): string[];
  /** Whether a ClusterClass may try a change out, to learn whether it needs a new object. */
  triedOut?: boolean;
}

const TOPOLOGY_DRY_RUN = 'topology.cluster.x-k8s.io/dry-run';
const ADDRESS_PAIRS = 'ports.*.allowedAddressPairs';
const NEW_TEMPLATE = 'cannot be modified: create a new template instead';

function immutableExcept(mutable: string[], why = 'cannot be modified') {
  return (before: unknown, after: unknown) =>
    changedFields(before, after, mutable).map((field) => `${field}: ${why}`);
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
    const known = rules.faults?.(old.spec) ?? [];
    const trial = rules.triedOut && dryRun && object.metadata.annotations?.[TOPOLOGY_DRY_RUN] !== undefined;
    return [
      ...faults.filter((fault) => !known.includes(fault)),
      ...(trial ? [] : rules.changes(old.spec, object.spec, old.status)),
    ];
  }
  return { kind, check };
}

// A template's spec is not searched for faults: a ClusterClass patches it before anything is made from it.
const admitted = [
  rulesFor(kinds.openStackClusters, { faults: clusterFaults, changes: clusterChanges }),
  rulesFor(kinds.openStackClusterTemplates, {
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
    changes: immutableExcept([`template.spec.${ADDRESS_PAIRS}`], NEW_TEMPLATE),
    triedOut: true,
  }),
  rulesFor(kinds.openStackServers, {
    faults: (spec) => instanceFaults(spec, 'spec'),
    // A server follows its machine, so what can change there can change here.
    changes: immutableExcept(['identityRef', ADDRESS_PAIRS]),
    triedOut: true,
  }),
];

/** The kinds whose creates and updates must come to `admit`. Their status updates need not. */
export const admittedKinds: Kind[] = admitted.map(({ kind }) => kind);

/** The reasons to refuse a write, each beginning with its field. None means that it is allowed. */
export function admit(request: AdmissionRequest): string[] {
  return admitted.flatMap(({ check }) => check(request));
}
