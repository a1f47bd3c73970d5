// From a plan and its children to the cluster's conditions. The types and the reasons for failure are CAPO's.
import { conditionOf, type Statement } from '../../engine/conditions.ts';
import { describe, type Outcome } from '../../engine/outcome.ts';
import type { KubeObject } from '../../kube/objects.ts';
import type { OpenStackCluster } from '../api/kinds.ts';
import { causeOf, namesNothing, waitsForSibling } from '../family/causes.ts';
import { isResource } from '../family/children.ts';
import { AUTHENTICATED } from '../family/verdicts.ts';
import { endpointHost, unheededCidrs } from './plan/endpoint.ts';
import type { Plan } from './plan/index.ts';
import type { Hitch, Inputs, Step } from './plan/step.ts';
import { isServer, roles } from './situation.ts';

export const READY = 'Ready';
/** Never `InvalidConfiguration`, for which Cluster API would give the cluster up: all of these can be put right. */
export const OPENSTACK_ERROR = 'OpenStackError';
const PROVISIONING = 'Provisioning';

export const FAILURES = {
  [AUTHENTICATED]: 'OpenStackAuthenticationFailed',
  NetworkReady: 'NetworkCreateFailed',
  RouterReady: 'RouterCreateFailed',
  SecurityGroupsReady: 'SecurityGroupCreateFailed',
  APIEndpointReady: 'APIEndpointConfigFailed',
  BastionReady: OPENSTACK_ERROR,
  [READY]: OPENSTACK_ERROR,
};

export type ConditionType = keyof typeof FAILURES;

interface Verdict {
  type: ConditionType;
  hitch?: Hitch & { reason?: string };
  note?: string;
}

function serverHitch(server: KubeObject): Hitch | undefined {
  if (!isServer(server) || (server.status?.ready && !server.metadata.deletionTimestamp)) return undefined;
  const { reason = '', message } = conditionOf(server, 'InstanceReady') ?? {};
  return {
    message: `${server.kind}/${server.metadata.name}: ${message || 'Waiting for the server to be ready'}`,
    failed: /Failed$|Error$|^Invalid|Deleted$/.test(reason),
  };
}

/** A failure before a wait, and a child's wait on the cloud before any wait for a child. */
function hitchOf(steps: readonly Step[], { children }: Inputs): Verdict['hitch'] {
  const childOf = ({ kind, name }: Step) =>
    children.find((child) => child.kind === kind.kind && child.metadata.name === name);
  const present = steps.flatMap((each) => (each.hitch ? [] : (childOf(each) ?? [])));
  const cause = causeOf(present.filter(isResource));
  const isSubnet = cause?.child.kind === roles.subnet.kind.kind;
  const absent = steps.filter((each) => !childOf(each) || each.replaces);
  const ofChild = cause && {
    message: cause.message,
    failed: cause.failed || namesNothing(cause),
    ...(isSubnet && { reason: 'SubnetCreateFailed' }),
  };
  const others = [...present.map(serverHitch), ...steps.map(({ hitch }) => hitch)];
  const hitches = [
    ...(cause && waitsForSibling(cause) ? [...others, ofChild] : [ofChild, ...others]),
    ...absent.map(({ kind, name }) => ({
      message: `Waiting for ${kind.kind}/${name} to be created`,
      failed: false,
    })),
  ].filter((hitch) => hitch !== undefined);
  return hitches.find(({ failed }) => failed) ?? hitches[0];
}

function endpointHitch(inputs: Inputs): Hitch | undefined {
  const { host, port } = inputs.spec.controlPlaneEndpoint ?? {};
  if (host && !port) return { message: 'controlPlaneEndpoint has a host and no port', failed: true };
  const unheeded = unheededCidrs(inputs);
  if (unheeded?.failed) return unheeded;
  if (endpointHost(inputs)) return undefined;
  const message =
    'unable to determine control plane endpoint: with no load balancer and no floating IP, ' +
    'controlPlaneEndpoint or a fixed IP must be set';
  return { message, failed: true };
}

export interface Judgement {
  statements: Statement[];
  /** Whether the endpoint works, so that it can be published. */
  reachable: boolean;
  /** Whether all but the bastion is as specified. */
  ready: boolean;
  hitches: Hitch[];
}

/** `setbacks` are the steps whose children could not be written. */
export function judge(
  inputs: Inputs,
  plan: Plan,
  setbacks: ReadonlyMap<Step, Outcome> = new Map(),
): Judgement {
  const { spec, cluster } = inputs;
  const asItWent = (step: Step): Step => {
    const outcome = setbacks.get(step);
    return outcome
      ? { ...step, hitch: { message: describe(outcome), failed: outcome.state === 'failed' } }
      : step;
  };
  const on = (type: keyof Plan): Verdict => ({ type, hitch: hitchOf(plan[type].map(asItWent), inputs) });
  const endpoint = on('APIEndpointReady').hitch ?? endpointHitch(inputs);
  const parts: Verdict[] = [
    { type: AUTHENTICATED },
    on('NetworkReady'),
    ...(spec.router || spec.managedSubnets?.length ? [on('RouterReady')] : []),
    on('SecurityGroupsReady'),
    { type: 'APIEndpointReady', hitch: endpoint, note: unheededCidrs(inputs)?.message },
  ];
  const hitches = parts.flatMap(({ hitch }) => hitch ?? []);
  const worst = hitches.find(({ failed }) => failed) ?? hitches[0];
  const whole: Verdict = { type: READY, hitch: worst && { ...worst, reason: undefined } };
  const bastion = spec.bastion?.enabled ? [on('BastionReady')] : [];
  return {
    statements: [...[whole, ...parts].map((each) => standing(cluster, each)), ...bastion.map(statementOf)],
    reachable: !endpoint,
    ready: !worst,
    hitches: [...hitches, ...bastion.flatMap(({ hitch }) => hitch ?? [])],
  };
}

/** What works goes on working while a change is applied. Its condition then speaks of the generation before. */
function standing(cluster: OpenStackCluster, verdict: Verdict): Statement {
  const { type, hitch } = verdict;
  const before = conditionOf(cluster, type);
  if (hitch?.failed !== false || before?.status !== 'True') return statementOf(verdict);
  return { ...statementOf({ type, note: hitch.message }), generation: before.observedGeneration };
}

export function statementOf({ type, hitch, note }: Verdict): Statement {
  if (!hitch) return { type, status: true, reason: READY, message: note };
  const reason = hitch.failed ? (hitch.reason ?? FAILURES[type]) : PROVISIONING;
  return { type, status: false, reason, message: hitch.message };
}
