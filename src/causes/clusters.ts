// What holds up a cluster, a machine or a pool, beside what holds up its children.
import type { Entries } from './entry.ts';

export const CLUSTERS = {
  Paused: {
    outlook: 'stuck',
    says: 'Waiting to be unpaused',
    means: 'See [pause](cluster-api.md#pause).',
    next: 'Remove the annotation cluster.x-k8s.io/paused, or spec.paused of the Cluster.',
  },
  UnsupportedClusterAPI: {
    outlook: 'failed',
    reason: 'UnsupportedClusterAPI',
    says: 'Its {owner} is served only as {apiVersion}, which cannot be read: upgrade Cluster API to {oldest} or later',
    means:
      'Nothing is built or deleted, since a pause could not be seen. See [versions](cluster-api.md#versions).',
    next: 'Upgrade Cluster API to {oldest} or later.',
  },
  AwaitsPart: {
    outlook: 'working',
    says: 'Waiting for {what}',
    means: 'Another part of the cluster or the machine must come first.',
  },
  AwaitsMany: {
    outlook: 'working',
    says: 'Waiting for {kind}/{name} and others to be deleted',
    means: 'A cluster goes after its machines.',
  },
  AwaitsAdoption: {
    outlook: 'working',
    says: 'Waiting for {kind}/{name} to adopt its resource',
    means: 'What CAPO made is deleted by the child that has adopted it.',
  },
  AwaitsAddress: {
    outlook: 'working',
    says: 'Waiting for {kind}/{name} to be given an address by {pool}{said}',
    means: 'The pool has yet to serve the claim. Look at the claim.',
  },
  NoSuchResource: {
    outlook: 'stuck',
    says: 'Waiting for the {noun} {id}, which does not exist in OpenStack',
    means: 'These credentials see no resource with an ID that the spec gives.',
    next: 'Correct the ID in {place}, or check the project and the region in {secret}.',
  },
  NoMatchingResource: {
    outlook: 'stuck',
    says: 'Waiting for {article} {noun} that matches {filter}',
    also: ['sought', 'nearest'],
    means: 'A filter matches nothing. Filters are exact, letter case included.',
    next: 'Correct {place}, or create the {noun}.',
  },
  InvalidMachineSpec: {
    outlook: 'failed',
    reason: 'InvalidMachineSpec',
    says: '{problem}',
    means: 'No server can be made from the spec, and Cluster API gives the machine up.',
  },
  ImageFailed: {
    outlook: 'failed',
    reason: 'DependencyFailed',
    says: '{problem}',
    also: ['kind', 'name'],
    means: 'The Image object that the spec names has failed. Look at that object.',
  },
  IdentityForbidden: {
    outlook: 'failed',
    says: 'OpenStackClusterIdentity/{identity} does not allow the namespace {namespace}',
    means: "The identity's `namespaceSelector` does not match the namespace.",
    next: 'Label the namespace {namespace} as the identity asks, or name other credentials in {source}.',
  },
  InstanceState: {
    outlook: 'stuck',
    says: 'Instance state is: {state}',
    means: 'The server is stopped, paused, shelved or being changed.',
    next: 'Start the server, or delete its Machine, whose disks go with it, so that Cluster API makes another.',
  },
  InstanceDeleted: {
    outlook: 'failed',
    reason: 'InstanceDeleted',
    says: 'The server was unexpectedly deleted',
    means: "A machine's server is never made twice.",
    next: 'Delete the Machine, whose disks go with it, so that Cluster API makes another.',
  },
  NoNode: {
    outlook: 'stuck',
    says: 'The server has been ACTIVE for over {minutes} minutes, and its Machine has no Node',
    means:
      'The server did not join the cluster, or its Node has no `providerID`. See [a machine that does not join](cluster-api.md#find-out-why-a-machine-does-not-join).',
    next: "If the workload cluster lists the Node, see that its cloud controller runs: that sets the Node's providerID. Otherwise read the server's console log, which `moorage why {it}` shows.",
  },
  InsufficientQuota: {
    outlook: 'stuck',
    says: 'Quota will not suffice. {service} {resource}: needs {needed}, and {free} of {limit} are free',
    means:
      'What is about to be built takes more than the project has left. As much as fits is built. See [quota](cluster-api.md#check-the-quota).',
    next: 'Have the quota raised, or delete what the project no longer needs: `openstack quota show --usage`.',
  },
  AwaitsRepair: {
    outlook: 'working',
    says: 'It was repaired a short while ago, so the next try is at {time}',
    means: 'See [repair](cluster-api.md#repair).',
  },
  MayNotMend: {
    outlook: 'stuck',
    says: 'It has worked and may still carry traffic, so it is kept. These credentials may not start a {remedy}, and an administrator can: openstack {command}',
    means: 'It follows the failure of a load balancer. See [repair](cluster-api.md#repair).',
    next: "Ask the cloud's administrator to run `openstack {command}`.",
  },
  WayOutByReplacing: {
    outlook: 'stuck',
    says: 'To have it deleted and made again, which interrupts its traffic, annotate the OpenStackCluster with moorage.dev/replace={id}',
    means: 'The new one has the same addresses. Listeners that others added to the old one are lost.',
    next: 'If its traffic may be interrupted, annotate {source} with moorage.dev/replace={id}.',
  },
  EndpointLost: {
    outlook: 'failed',
    reason: 'APIEndpointConfigFailed',
    says: "The floating IP of the endpoint {address} has been deleted, and cannot be allocated again. A cluster's endpoint cannot change, so its API is out of reach from outside until an administrator gives the project that address",
    means: 'By default only an administrator may ask for a particular address.',
    next: 'Have an administrator run `openstack floating ip create --floating-ip-address {address}` for the project, and annotate the FloatingIP child with moorage.dev/adopt=name.',
  },
  BastionKept: {
    outlook: 'failed',
    says: 'The bastion stays as it is until its new spec can be built: {problem}',
    means: 'See [the bastion](cluster-api.md#the-bastion).',
    next: 'Correct spec.bastion of {it}.',
  },
  KeptUntilThen: {
    outlook: 'working',
    says: 'Kept until then: {children}',
    means: 'These children must outlive those that are being deleted.',
  },
  WayOutOfUse: {
    outlook: 'stuck',
    says: 'To let the object go and leave its resource in the cloud, remove the finalizers {finalizers}.',
    means: 'It follows the cause for which a child that is in use cannot be deleted.',
    next: 'Remove the cause before it, or else the finalizers.',
  },
  WayOutOfTakeOver: {
    outlook: 'stuck',
    says: 'What CAPO made must be taken over before it can be deleted. If that cannot be done, as in a namespace that is being deleted, delete it from OpenStack yourself and remove the finalizer {finalizer}.',
    means: 'It follows the cause for which a take-over fails.',
    next: 'Remove the cause before it, or else the finalizer.',
  },
  AwaitsMove: {
    outlook: 'stuck',
    says: "Waiting for FloatingIP/{missing} to arrive. If it has gone for good, remove the pool's annotation moorage.dev/ledger.",
    means: "The pool's ledger lists a child that is not there, as during `clusterctl move`.",
    next: 'Let the move end, or else remove the annotation moorage.dev/ledger from {it}.',
  },
  NoBootstrapData: {
    outlook: 'stuck',
    says: '{said}',
    means: 'The Machine names no Secret with user data yet.',
    next: "Cluster API's bootstrap provider must write it: see that it runs, and the Machine's conditions.",
  },
  PoolExhausted: {
    outlook: 'stuck',
    says: '{said}',
    means: 'The pool has as many addresses as it may have, and all are lent.',
    next: 'Raise spec.maxIPs of {it}, or delete one of its claims, whose holder then loses that address.',
  },
  Unclassified: {
    outlook: 'working',
    says: '{said}',
    also: ['kind', 'name', 'requestID'],
    means: "The commands say this of a message that comes without causes, such as another controller's.",
  },
} as const satisfies Entries;
