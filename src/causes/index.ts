// Why an object is not settled, as data. One table gives each code its sentence, its outlook and its remedy.
import { CLOUD } from './cloud.ts';
import { CLUSTERS } from './clusters.ts';
import { DELETING } from './deleting.ts';
import { filled, type Entries, type Entry, type FactsOf } from './entry.ts';
import { MAKING } from './making.ts';
import { NAMES_AND_SHARES } from './names-and-shares.ts';
import { OWNING } from './owning.ts';
import { WORKLOADS } from './workloads.ts';

/** By the headings of the troubleshooting page. */
export const SECTIONS: Record<string, Entries> = {
  'Credentials and the cloud': CLOUD,
  'Creating and changing': MAKING,
  Ownership: OWNING,
  Deleting: DELETING,
  'DNS and shares': NAMES_AND_SHARES,
  'Cluster API': CLUSTERS,
  'Workload clusters': WORKLOADS,
};

const TABLE = { ...CLOUD, ...MAKING, ...OWNING, ...DELETING, ...NAMES_AND_SHARES, ...CLUSTERS, ...WORKLOADS };

export type Code = keyof typeof TABLE;

interface Place {
  /** The path of the field that it is about, such as `spec.resource.ports[0].portRef`. */
  field?: string;
  /** The child that it was lifted from, as `Kind/name`. */
  child?: string;
}

export type Cause = { [C in Code]: { code: C } & Place & FactsOf<(typeof TABLE)[C]> }[Code];

export function isCode(word: string): word is Code {
  return Object.hasOwn(TABLE, word);
}

export function entryOf({ code }: Pick<Cause, 'code'>): Entry {
  return TABLE[code];
}

export function factsOf({ code: _code, field: _field, child: _child, ...facts }: Cause) {
  return facts as Record<string, string | undefined>;
}

export function sentenceOf(cause: Cause): string {
  const sentence = filled(entryOf(cause).says, factsOf(cause));
  return cause.child ? `${cause.child}: ${sentence}` : sentence;
}

export const NOT_READY: Cause = { code: 'NotReady' };

export function awaitsObject(kind: string, name: string, until: 'created' | 'ready' | 'deleted'): Cause {
  return { code: 'AwaitsObject', kind, name, until };
}

const KNOWN_FINALIZERS = /k-orc\.cloud|moorage\.dev|x-k8s\.io|^foregroundDeletion$/;

export function awaitsFinalizer(finalizer: string): Cause {
  return { code: KNOWN_FINALIZERS.test(finalizer) ? 'AwaitsFinalizer' : 'ForeignFinalizer', finalizer };
}

export function invalidSpec(problem: string, field?: string): Cause {
  return { code: 'InvalidSpec', problem, field };
}

export function resourceFailed(problem: string): Cause {
  return { code: 'ResourceFailed', problem };
}

export function cloudAtWork(doing: string): Cause {
  return { code: 'CloudAtWork', doing };
}

export function awaitsPart(what: string): Cause {
  return { code: 'AwaitsPart', what };
}
