// What holds up a deletion.
import { UNRECOVERABLE, type Entries } from './entry.ts';

const IN_USE = {
  outlook: 'stuck',
  isObstacle: true,
  next: 'Delete {kind}/{name}, which destroys what it has made, or where that field can change, take {it} out of it.',
} as const;

export const DELETING = {
  NotDeleted: {
    outlook: 'working',
    says: 'Waiting for OpenStack resource to be deleted',
    means: 'The cloud has been asked, and is at work.',
  },
  InUse: {
    ...IN_USE,
    says: 'Waiting for {kind}/{name} to stop using it',
    means: 'That object names it. A Secret stays `Terminating` for the same reason.',
  },
  InUseByMany: {
    ...IN_USE,
    says: 'Waiting for {kind}/{name} and others to stop using it',
    means: 'Several objects name it.',
  },
  WouldTakeAlong: {
    outlook: 'stuck',
    says: 'Waiting for {kind}/{name} to be deleted, since its resource would go with this one',
    isObstacle: true,
    means: 'The cloud deletes the two together, and no deletion takes along what another object manages.',
    next: 'If its resource may go too, delete {kind}/{name}. To keep both, set managedOptions.onDelete of {it} to detach.',
  },
  WouldTakeAlongElsewhere: {
    outlook: 'stuck',
    says: 'Waiting for a {what} in another namespace to be deleted, since its resource would go with this one',
    means: 'The same, for an object whose name is not shown here.',
    next: 'Have that object deleted. To keep both resources, set managedOptions.onDelete of {it} to detach.',
  },
  WouldDestroyVolume: {
    outlook: 'failed',
    reason: UNRECOVERABLE,
    says: 'Nova would delete the root volume {id} with this server, and before API version 2.85 cannot be told not to',
    means: 'The server was booted with `delete_on_termination`.',
    next: "If the volume's data may go, delete its object. To keep both, set managedOptions.onDelete of {it} to detach.",
  },
  ServedByListener: {
    outlook: 'stuck',
    says: 'Waiting for listener {listenerID} to stop serving certificate {id}',
    means:
      'Its load balancer would fail without the certificate, and it does not name this Certificate object.',
    next: 'Give the listener another certificate, or delete it: `openstack loadbalancer listener show {listenerID}`.',
  },
  ServerLocked: {
    outlook: 'stuck',
    says: 'Waiting for server {id} to be unlocked',
    means: 'Its ports are taken off it just before it is deleted, and Nova would refuse the deletion.',
    next: 'If the server may go, run `openstack server unlock {id}`.',
  },
  AwaitsFinalizer: {
    outlook: 'working',
    says: 'Waiting for finalizer {finalizer} to be removed',
    means:
      "The finalizer is Moorage's or Cluster API's. `moorage.dev/parent` is that of a cluster or a machine.",
  },
  ForeignFinalizer: {
    outlook: 'stuck',
    says: 'Waiting for finalizer {finalizer} to be removed',
    means: "The finalizer is another controller's.",
    next: 'See to the controller behind {finalizer}. If that is gone for good, remove its finalizer from {it}.',
  },
  DeletionBlocked: {
    outlook: 'retrying',
    says: '{said} In the way: {blockers}.',
    also: ['requestID', 'blockerID', 'command'],
    means: 'The cloud refuses, because of resources that the message names.',
    next: 'If nobody needs what is in the way, remove it: `openstack {command}`. The deletion then goes on.',
  },
  AwaitsLeftover: {
    outlook: 'working',
    says: 'Waiting for the {noun} {id}, which the workload cluster left, to be deleted',
    means: 'See [clean-up](cluster-api.md#leave-nothing-behind).',
  },
  WayOutByCommand: {
    outlook: 'stuck',
    says: 'If nobody needs what is in the way, remove it: openstack {command}',
    means: "It follows a child's `DeletionBlocked` in the status of its cluster or machine.",
    next: 'If nobody needs what is in the way, remove it: `openstack {command}`.',
  },
  WayOutOfCleanup: {
    outlook: 'stuck',
    says: 'To leave these in the cloud, remove the annotation moorage.dev/leftovers, or set spec.cleanup to Retain.',
    means: 'It follows the cause for which what a workload cluster left cannot be deleted.',
    next: 'Remove the cause before it, or else set the fields of spec.cleanup of {it} to Retain.',
  },
  AwaitsLateCreate: {
    outlook: 'working',
    says: 'Waiting to see whether a create that got no reply takes effect',
    means: 'This lasts three minutes at most.',
  },
  DomainEnabled: {
    outlook: 'failed',
    says: 'an enabled domain cannot be deleted: set spec.resource.enabled to false',
    means: 'It would take all its projects and users along.',
    next: 'If all that is in the domain may go, set spec.resource.enabled of {it} to false.',
  },
  WayOut: {
    outlook: 'stuck',
    says: 'To let the object go and leave its resource in the cloud, remove the finalizer {finalizer}.',
    means:
      'It follows the cause for which a deletion fails. [`moorage orphans`](commands.md#orphans) finds what is left.',
    next: 'Remove the cause before it, or else the finalizer.',
  },
} as const satisfies Entries;
