// What keeps a resource from being made, or from being as its spec says. ORC's users match on several of these sentences.
import { UNRECOVERABLE, type Entries } from './entry.ts';

export const MAKING = {
  AwaitsObject: {
    outlook: 'working',
    says: 'Waiting for {kind}/{name} to be {until}',
    also: ['nearest'],
    means:
      'Another object is absent from the namespace, not Available, or not yet gone. Look at that object. For a ' +
      'resource without one, write `name:NAME`.',
  },
  AwaitsFailingObject: {
    outlook: 'working',
    says: 'Waiting for {kind}/{name} to be ready: {problem}',
    means: 'An object that this one made for itself has failed. Look at that object.',
  },
  UserYetToMove: {
    outlook: 'working',
    says: 'Waiting for {kind}/{name} to move to the new {noun}, so that the former can be deleted',
    means: 'A Certificate has been renewed. The new one is in place. If this lasts, look at that object.',
  },
  AwaitsOffer: {
    outlook: 'stuck',
    says: 'Waiting for image {id} to be offered to project {project}',
    means: 'Glance has no such image, or its owner has not shared it with this project.',
    next: 'Have its owner apply an ImageMember, or run `openstack image add project {id} {project}`.',
  },
  NotReady: {
    outlook: 'working',
    says: 'Waiting for OpenStack resource to be ready',
    means: 'The cloud is at work on it, or it has been switched off.',
  },
  CloudAtWork: {
    outlook: 'working',
    says: '{doing}',
    means: 'An attachment, a transfer of data or another step of a change is under way.',
  },
  NotSeen: {
    outlook: 'working',
    says: 'Waiting for the operator to look at it',
    means: 'The commands say this of an object whose status is absent, or older than its spec.',
    next: 'If this lasts, see that the operator runs and watches this namespace, and that nothing above the object is paused.',
  },
  Circle: {
    outlook: 'stuck',
    says: '{one} and {other} wait for each other',
    means: 'The commands say this of references that form a circle.',
    next: 'Remove one of the two references.',
  },
  InvalidSpec: {
    outlook: 'failed',
    says: '{problem}',
    means: 'The spec asks for something that cannot be, in a way that admission could not see.',
  },
  AmbiguousName: {
    outlook: 'failed',
    says: '{reference} matches more than one {noun}: {ids}',
    means: 'Names in OpenStack need not be unique.',
    next: 'Write one of those IDs in {source}, as id:ID.',
  },
  NoMatch: {
    outlook: 'stuck',
    says: 'Waiting for OpenStack resource to be created externally',
    means: "An import's filter matches nothing. Filters are exact, letter case included.",
    next: 'Nothing in the cloud matches its filter. Create the resource, or correct spec.import of {it}.',
  },
  AmbiguousImport: {
    outlook: 'failed',
    says: 'found more than one matching OpenStack resource during import',
    means: "An import's filter must match exactly one resource.",
    next: 'Narrow the filter of {it}, or import by ID.',
  },
  NextHopNotConnected: {
    outlook: 'working',
    says: 'Waiting for the router to be joined to the subnet of each next hop: {said}',
    means:
      'Neutron takes a route only through a subnet that the router is on. Until then no route is changed.',
    next: 'Join the router to that subnet with a RouterInterface, or correct the nextHop in {source}.',
  },
  NoRegisteredLimit: {
    outlook: 'working',
    says: 'Waiting for a registered limit on "{resource}", for the same service and region',
    means: 'A Limit only overrides a default.',
    next: 'Create a RegisteredLimit, or correct the resourceName, serviceRef or regionRef in {source}.',
  },
  HeldByObject: {
    outlook: 'stuck',
    says: 'Waiting for {what} to be released by {kind}/{name}',
    isObstacle: true,
    means: 'A port, or a volume that is not multi-attach, has one holder.',
    next: 'Take it out of {kind}/{name}, or name another in {source}.',
  },
  HeldInCloud: {
    outlook: 'stuck',
    says: 'Waiting for {what} to be released by {holder} {id}',
    means: 'The cloud shows the port, volume or address on something else.',
    next: 'Detach it from {id}, which no object here manages, or name another in {source}.',
  },
  NoValidHost: {
    outlook: 'failed',
    reason: UNRECOVERABLE,
    says: 'Server is in ERROR state: {said}',
    means: "Nova's scheduler found no host.",
    next:
      'No host has room for it. Delete {source}, which destroys all that it has made. Create it again with a smaller ' +
      'flavor, another zone or a looser server group, or once there is capacity.',
  },
  BuildOverQuota: {
    outlook: 'failed',
    reason: UNRECOVERABLE,
    says: 'Server is in ERROR state: {said}',
    means: 'Nova ran into a quota after it had accepted the server.',
    next: 'Have the quota raised: `openstack quota show --usage`. Then delete {source}, which destroys all that it has made, and create it again.',
  },
  ResourceFailed: {
    outlook: 'failed',
    reason: UNRECOVERABLE,
    says: '{problem}',
    means:
      'The cloud has the resource, or the load balancer that it is part of, in an error state. A server whose name has ' +
      "é or the like fails because Neutron's DNS refuses its host name. See also " +
      '[deleting a load balancer](load-balancers.md#deleting).',
  },
  OperationFailed: {
    outlook: 'failed',
    reason: UNRECOVERABLE,
    says: '{operation} failed: {said}',
    also: ['path'],
    means: 'The cloud refused the operation, or undid it. It is not tried again until its field is edited.',
    next: 'Put {path} of {source} back, or give it another value. To try the same again, put it back first.',
  },
  SomebodysResize: {
    outlook: 'stuck',
    says: 'Waiting for a resize of server {id} that somebody else began to be confirmed or reverted',
    means: 'Nova takes no other change until then.',
    next: 'Run `openstack server resize confirm {id}`, or `openstack server resize revert {id}`.',
  },
  DetachWouldDelete: {
    outlook: 'stuck',
    says: 'Waiting for {kind}/{name} to be deleted, since Nova deletes a port that it made itself when that is detached',
    isObstacle: true,
    means: 'The port was adopted while it was on the server, and is younger than the server.',
    next: 'Put the port back in {source}, or if it may go, delete {kind}/{name}.',
  },
  DownloadFailed: {
    outlook: 'failed',
    says: '{problem}',
    means:
      "An image's data could not be had, or is not what its hash says. See [Images](images.md#when-it-fails).",
    next:
      'If the URL or the hash is wrong, delete {it}, which has no data yet, and create it again. ' +
      'Otherwise put right what the URL serves, and any edit of the spec starts afresh.',
  },
} as const satisfies Entries;
