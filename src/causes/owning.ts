// What makes it doubtful which resource is an object's. ORC's users match on the first two sentences.
import { UNRECOVERABLE, type Entries } from './entry.ts';

export const OWNING = {
  Vanished: {
    outlook: 'failed',
    reason: UNRECOVERABLE,
    says: 'resource has been deleted from OpenStack',
    means:
      'An edit of the spec, or a resync, makes it again unless `onLoss` is `fail`. An import keeps its ID.',
    next: 'Somebody deleted it in the cloud. Delete {source}, which destroys all else that it has made, and create it again if it is wanted, from a manifest without the annotation moorage.dev/ownership.',
  },
  NoSuchID: {
    outlook: 'failed',
    reason: UNRECOVERABLE,
    says: 'referenced resource does not exist in OpenStack',
    means: 'These credentials see no resource with the ID to import.',
    next: 'Check the ID in {source}, and the project and the region in {secret}.',
  },
  NothingToAdopt: {
    outlook: 'failed',
    reason: UNRECOVERABLE,
    says: 'moorage.dev/adopt: referenced resource does not exist in OpenStack',
    means: 'These credentials see no resource with the ID to adopt.',
    next: 'Check the ID in {source}, and the project and the region in {secret}.',
  },
  NameTaken: {
    outlook: 'retrying',
    says: '{noun} {id} already has the name "{cloudName}", and was not made for this object. Choose another name, import it, or set the annotation moorage.dev/adopt to its ID to take it over.',
    means: 'Names of this kind are unique, and a stranger has this one.',
    next: 'Choose another name in {source}, or import or adopt {id}.',
  },
  MadeFromAnotherSpec: {
    outlook: 'failed',
    says: "{noun} {id} has this object's mark, but {differences}. Delete it, or set the annotation moorage.dev/adopt to its ID to take it as it is.",
    means: 'An earlier object of this name left a resource that was made from another spec.',
    next: 'Make {source} agree with it, adopt it, or if nothing on it is needed, delete {id} in the cloud.',
  },
  AlreadyManaged: {
    outlook: 'failed',
    says: '{noun} {id} is already managed by {rival}',
    means: 'Two objects never manage one resource. A copied manifest may still have `moorage.dev/adopt`.',
    next: 'Remove the annotation moorage.dev/adopt from {source}, or set managedOptions.onDelete of the other object to detach and then delete that.',
  },
  AlreadyHasOne: {
    outlook: 'failed',
    says: 'moorage.dev/adopt names {asked}, but this object already has {noun} {id}, and does not exchange it. Remove the annotation, or adopt with a new object.',
    means: 'The spec may by now describe the other resource, so neither is changed.',
    next: 'Remove the annotation moorage.dev/adopt from {source}.',
  },
  AmbiguousAdoption: {
    outlook: 'failed',
    says: 'more than one {noun} could be adopted ({ids}): set moorage.dev/adopt to the ID of one',
    means: 'Several unmarked resources have the name.',
    next: 'Put one of those IDs in the annotation moorage.dev/adopt of {source}.',
  },
  MarkReplaced: {
    outlook: 'failed',
    says: '{noun} {id} now has the mark {mark}, of another object or installation, so it is left alone. To take it back, set the annotation moorage.dev/adopt to its ID.',
    means: 'Another object or installation adopted it.',
    next:
      'Delete {it}, which leaves the resource alone. Or, once the other object has gone, remove any ' +
      'annotation moorage.dev/adopt from {it} and then set it to {id}.',
  },
  MarkInSpec: {
    outlook: 'failed',
    says: 'the spec holds the mark {mark}, which only Moorage may write: take it out',
    means: 'A tag or a description was copied from the cloud.',
    next: 'Take the mark out of {source}.',
  },
} as const satisfies Entries;
