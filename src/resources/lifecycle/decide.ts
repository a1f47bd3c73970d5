// What an object's resource needs. This is pure: the lifecycle carries the decision out, and `moorage plan` prints it.
import { NOT_READY, type Cause } from '../../causes/index.ts';
import type { Resource } from '../../openstack/collection.ts';
import type { Mismatch } from '../attributes.ts';
import type { Change } from '../definition.ts';
import { summarize } from '../diff.ts';
import type { Step } from '../operation.ts';
import type { OperationRecord } from '../ownership.ts';

/** The fields of the spec whose differences are to be closed now. */
export interface Due {
  edited: readonly string[];
  /** At the first repair of a resource that is new to the object, and at a resync. */
  isEverything: boolean;
  isFirst: boolean;
}

/** The record names a resource that the cloud no longer has. */
export interface Lost {
  is: 'lost';
  mayRecreate: boolean;
  /** Whether an edit, a resync, the adopt annotation or self-repair asks for another. */
  isAskedFor: boolean;
}

/** The record names no resource. Each search is made only if those before it found nothing. */
export interface Absent {
  is: 'absent';
  noun: string;
  /** What the adopt annotation names by ID. */
  named?: { id: string; resource: Resource | undefined };
  /** The resources that are this object's by mark, by recorded intent or by their ends, the one to keep first. */
  ours?: readonly Resource[];
  /** How the first of those cannot have been made from this spec. */
  conflicts?: readonly Mismatch[];
  waits?: readonly Cause[];
  /** What could be adopted by name, where that has been asked for. */
  namesakes?: readonly Resource[];
}

export interface PartChange extends Change {
  from: readonly string[];
}

export interface Present {
  is: 'present';
  hasFailed: boolean;
  isBusy: boolean;
  due: Due;
  /** What the refs wait for, each with the field that it stands in. */
  waits: readonly { field: string; cause: Cause }[];
  /** Differences in the attributes that can be changed, in the parts, and in what cannot. */
  attributes: readonly Mismatch[];
  parts: readonly PartChange[];
  fixed: readonly Mismatch[];
  /** The operation that is under way, or that an edit asks for and the object allows. */
  operation?: { record: OperationRecord; field: string; step: Step };
}

export type Situation = Lost | Absent | Present;

type Refuse = { to: 'refuse'; cause: Cause };
type Wait = { to: 'wait'; causes: readonly Cause[] };

export type AboutLost = { to: 'forget' } | Refuse;

export type AboutAbsent =
  | { to: 'create' }
  | { to: 'adopt'; id: string; resource: Resource }
  | { to: 'recover'; resource: Resource; twins: readonly Resource[] }
  | Wait
  | Refuse;

export type ToChange = { to: 'change'; due: Due; attributes: Mismatch[]; parts: PartChange[] };
export type ToOperate = { to: 'operate'; changes: Mismatch[] } & NonNullable<Present['operation']>;

/** `drift` is what differs and is to stay so. */
export type AboutPresent = (ToChange | ToOperate | Wait | { to: 'rest' }) & { drift: Mismatch[] };

export function decide(situation: Lost): AboutLost;
export function decide(situation: Absent): AboutAbsent;
export function decide(situation: Present): AboutPresent;
export function decide(situation: Situation): AboutLost | AboutAbsent | AboutPresent {
  switch (situation.is) {
    case 'lost':
      return situation.mayRecreate && situation.isAskedFor
        ? { to: 'forget' }
        : refusing({ code: 'Vanished' });
    case 'absent':
      return aboutAbsent(situation);
    case 'present':
      return aboutPresent(situation);
  }
}

function refusing(cause: Cause): Refuse {
  return { to: 'refuse', cause };
}

function aboutAbsent({
  noun,
  named,
  ours = [],
  conflicts = [],
  waits = [],
  namesakes = [],
}: Absent): AboutAbsent {
  if (named) {
    const { id, resource } = named;
    return resource ? { to: 'adopt', id, resource } : refusing({ code: 'NothingToAdopt' });
  }
  const [own, ...twins] = ours;
  if (own && conflicts.length > 0) {
    return refusing({ code: 'MadeFromAnotherSpec', noun, id: own.id, differences: summarize(conflicts) });
  }
  if (own) return { to: 'recover', resource: own, twins };
  if (waits.length > 0) return { to: 'wait', causes: waits };
  const [namesake, another] = namesakes;
  if (another)
    return refusing({ code: 'AmbiguousAdoption', noun, ids: namesakes.map(({ id }) => id).join(', ') });
  return namesake ? { to: 'adopt', id: namesake.id, resource: namesake } : { to: 'create' };
}

/** A resync stops no workload. */
export function isDue(
  { edited, isEverything, isFirst }: Due,
  { from, disruption }: Pick<PartChange, 'from' | 'disruption'>,
): boolean {
  return (disruption ? isFirst : isEverything) || from.some((field) => edited.includes(field));
}

export function mismatchesOf(parts: readonly PartChange[]): Mismatch[] {
  return parts.flatMap(({ from, differences }) => differences.map((difference) => ({ ...difference, from })));
}

/** Every difference that the cloud shows. */
export function differencesIn({ attributes, parts, fixed }: Pick<Present, 'attributes' | 'parts' | 'fixed'>) {
  return [...attributes.filter(({ isUnseen }) => !isUnseen), ...mismatchesOf(parts), ...fixed];
}

function aboutPresent(situation: Present): AboutPresent {
  const { due, operation, attributes, parts, fixed } = situation;
  const notDue = (change: Pick<PartChange, 'from' | 'disruption'>) => !isDue(due, change);
  const isOperated = ({ from }: Mismatch) => operation !== undefined && from.includes(operation.field);
  // What is on its way to the spec has not drifted from it.
  const drift = differencesIn({
    attributes: attributes.filter(notDue),
    parts: parts.filter(notDue),
    fixed: fixed.filter((each) => !isOperated(each)),
  });

  // An operation goes first, and other edits wait their turn.
  if (operation) return { to: 'operate', ...operation, changes: fixed.filter(isOperated), drift };
  if (situation.hasFailed || (!due.isEverything && due.edited.length === 0)) {
    return { to: 'rest', drift: differencesIn(situation) };
  }
  const waits = situation.waits
    .filter(({ field }) => isDue(due, { from: [field] }))
    .map(({ cause }) => cause);
  if (waits.length > 0) return { to: 'wait', causes: waits, drift };
  if (situation.isBusy) return { to: 'wait', causes: [NOT_READY], drift };
  return {
    to: 'change',
    due,
    attributes: attributes.filter((each) => !notDue(each)),
    parts: parts.filter((each) => !notDue(each)),
    drift,
  };
}
