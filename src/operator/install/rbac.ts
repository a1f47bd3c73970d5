// What the operator may do. The greater part follows from what its controllers declare.
import { ipAddressClaims } from '../../clusterapi/api/core.ts';
import { openStackClusterIdentities } from '../../clusterapi/api/kinds.ts';
import { convertedKinds } from '../../clusterapi/conversion/index.ts';
import { systemClock } from '../../common/clock.ts';
import { groupBy, sortBy, unique } from '../../common/collections.ts';
import { nameOf } from '../../engine/cache.ts';
import type { Controller } from '../../engine/controller.ts';
import { customResourceDefinitions } from '../../engine/crd.ts';
import { events } from '../../kube/events.ts';
import { leases } from '../../kube/lease.ts';
import { namespaces, secrets, type Kind } from '../../kube/objects.ts';
import { Clouds } from '../../openstack/clouds.ts';
import { allControllers } from '../controllers.ts';
import { servedKinds } from '../kinds.ts';
import { PEER_LEASES } from '../objections.ts';
import { WEBHOOK_CONFIGURATION, webhookConfigurations } from '../webhooks/registration.ts';

export interface Rule {
  apiGroups: string[];
  resources: string[];
  resourceNames?: string[];
  verbs: string[];
}

interface Grant {
  kind: Kind;
  subresource?: string;
  verbs: readonly string[];
}

const READ = ['get', 'list', 'watch'];

function rule(
  { group, plural }: Pick<Kind, 'group' | 'plural'>,
  verbs: string[],
  resourceNames?: string[],
): Rule {
  return { apiGroups: [group], resources: [plural], resourceNames, verbs };
}

function grantsOf({ kind, reads, writes, writesStatus }: Controller): Grant[] {
  const owns = writes.some(({ verbs }) => verbs.includes('create'));
  return [
    { kind, verbs: [...READ, 'patch'] },
    ...(writesStatus ? [{ kind, subresource: 'status', verbs: ['patch'] }] : []),
    // Some clusters demand this of whoever makes a child that blocks its owner's deletion.
    ...(owns ? [{ kind, subresource: 'finalizers', verbs: ['update'] }] : []),
    // An IPAddress blocks the deletion of its claim too.
    ...(kind === ipAddressClaims && writesStatus
      ? [{ kind, subresource: 'finalizers', verbs: ['update'] }]
      : []),
    ...reads.map((read) => ({ kind: read, verbs: READ })),
    ...writes.map((write) => ({ kind: write.kind, verbs: [...READ, ...write.verbs] })),
  ];
}

/** One rule for all the resources of a group that have the same verbs. */
function rulesOf(grants: Grant[]): Rule[] {
  const resourceOf = ({ kind, subresource }: Grant) => kind.plural + (subresource ? `/${subresource}` : '');
  const single = [...groupBy(grants, (grant) => `${grant.kind.group} ${resourceOf(grant)}`).values()].map(
    (same) => ({
      apiGroups: unique(same.map(({ kind }) => kind.group)),
      resources: unique(same.map(resourceOf)),
      verbs: unique(same.flatMap(({ verbs }) => verbs)).sort(),
    }),
  );
  const keyOf = ({ apiGroups, verbs }: Rule) => `${apiGroups.join()} ${verbs.join()}`;
  return [...groupBy(sortBy(single, keyOf), keyOf).values()].map((alike) => ({
    apiGroups: unique(alike.flatMap(({ apiGroups }) => apiGroups)),
    resources: alike.flatMap(({ resources }) => resources).sort(),
    verbs: unique(alike.flatMap(({ verbs }) => verbs)),
  }));
}

function controllerGrants(): Grant[] {
  const connect = () => {
    throw new Error('these controllers are only asked what they declare');
  };
  const clouds = new Clouds({ connect, clock: systemClock, observePeriodMs: 0 });
  const controllers = allControllers({ ownerId: '', defaultResyncMs: 0 }, clouds);
  return [...controllers.flatMap(grantsOf), { kind: events, verbs: ['create'] }];
}

/** For the namespaces that are watched. */
export function namespacedRules(): Rule[] {
  return [
    ...rulesOf(controllerGrants().filter(({ kind }) => kind.namespaced)),
    rule(leases, ['list'], Object.values(PEER_LEASES)),
  ];
}

/** What a Role cannot give. */
export function clusterRules(): Rule[] {
  return [
    ...rulesOf(controllerGrants().filter(({ kind }) => !kind.namespaced)),
    rule(openStackClusterIdentities, ['use']),
    rule(namespaces, ['get'], ['kube-system']),
    rule(customResourceDefinitions, ['list', 'watch']),
    rule({ group: 'authentication.k8s.io', plural: 'tokenreviews' }, ['create']),
    rule({ group: 'authorization.k8s.io', plural: 'subjectaccessreviews' }, ['create']),
  ];
}

export const LEADERSHIP_RULES = [rule(leases, ['create', 'get', 'update'])];

/** For handing the API server the webhooks' certificate. */
export const REGISTRATION_RULES = [
  rule(customResourceDefinitions, ['patch'], convertedKinds.map(nameOf)),
  rule(webhookConfigurations, ['get', 'patch'], [WEBHOOK_CONFIGURATION]),
];

export function certificateRules(secretName: string): Rule[] {
  return [rule(secrets, ['create']), rule(secrets, ['get', 'update'], [secretName])];
}

/** What Kubernetes' own roles gain. Status is the operator's to write, and identities are the administrator's. */
export function userRoles(): { name: string; aggregateTo: string[]; rules: Rule[] }[] {
  const onAll = (verbs: string[]) =>
    rulesOf(servedKinds.filter(({ namespaced }) => namespaced).map((kind) => ({ kind, verbs })));
  const write = ['create', 'update', 'patch', 'delete', 'deletecollection'];
  return [
    { name: 'view', aggregateTo: ['view'], rules: onAll(READ) },
    { name: 'edit', aggregateTo: ['edit', 'admin'], rules: onAll([...READ, ...write]) },
  ];
}
