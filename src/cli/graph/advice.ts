// What a root cause means, and what to do about it.
import { PAUSED } from '../../clusterapi/family/labels.ts';
import type { ResourceObject } from '../../resources/envelope.ts';
import { NOT_CREATED, VANISHED } from '../../resources/messages.ts';
import { parseLookup } from '../../resources/refs.ts';
import { nearest } from '../shared/kinds.ts';
import { labelOf, type Graph, type Node } from './graph.ts';
import { UNSEEN } from './health.ts';

export interface Advice {
  /** `working` ends by itself, and `retrying` may. `stuck` is a wait, and `failed` an error, that somebody must end. */
  outlook: 'working' | 'retrying' | 'stuck' | 'failed';
  summary: string;
  next: string;
}

/** What the advice may speak of. */
interface Scene {
  /** The object whose message it is. */
  it: string;
  /** The object that the user writes: `it`, or the parent that `it` is a part of. */
  source: string;
  secret: string;
  /** What the pattern captured. */
  match: string;
}

const STUCK = true;

/** The first whose pattern matches the reason or the message. */
const REMEDIES: [pattern: RegExp, next: (scene: Scene) => string, stuck?: boolean][] = [
  [
    /cannot sign in.* answered 40\d|clouds\.yaml|: Secret\/\S+: |cloud has no region|token has no scope|catalog has no \w+ interface/,
    (s) => `Correct the credentials in ${s.secret}. A change takes effect at once.`,
  ],
  [
    /restore the former credentials/,
    (s) => `Put credentials for the former project and region in ${s.secret}. Nothing has been lost.`,
  ],
  [
    /which is being deleted, to be created again/,
    (s) =>
      `Name another Secret in ${s.source}, or move what still uses ${s.secret} to another and create it again.`,
    STUCK,
  ],
  [/ does not dial/, () => 'If the address is right, give its range to --allow-networks.'],
  [
    /quota|limit exceeded|maximum number of (?!retries)/i,
    () =>
      'Delete what the project no longer needs, or have its quota raised: `openstack quota show --usage`. It is retried.',
  ],
  [
    /No valid host/,
    (s) =>
      `No host has room for it. Choose a smaller flavor, another zone or a looser server group, or ask for capacity. Then delete ${s.source} and create it again.`,
  ],
  [
    /MaxIPsReached|maxIPs/i,
    (s) => `Raise spec.maxIPs of ${s.it}, or delete a claim that holds one of its addresses.`,
    STUCK,
  ],
  [
    /no more IP addresses|unable to find any IP address/i,
    () => 'The network has no free address. Release one, or add a subnet. It is retried.',
  ],
  [
    /In the way: port ([\w-]+)/,
    (s) =>
      `If nobody needs what is in the way, delete it: \`openstack port delete ${s.match}\`. The deletion then goes on.`,
  ],
  [/In the way: /, () => 'If nobody needs what is in the way, delete it. The deletion then goes on.'],
  [
    / to be released by the OpenStack \w+ (\S+)/,
    (s) => `Detach it from ${s.match}, which no object here manages, or name another in ${s.source}.`,
    STUCK,
  ],
  [
    / to be released by ([A-Z]\S+)/,
    (s) => `Take it out of ${s.match}, delete ${s.match}, or name another in ${s.source}.`,
    STUCK,
  ],
  [
    /Waiting for (\S+)(?: and others)? to stop using it/,
    (s) => `Delete ${s.match}, or change it so that it no longer names ${s.it}.`,
    STUCK,
  ],
  [
    /Waiting for finalizer (?!\S*(?:k-orc\.cloud|moorage\.dev|x-k8s\.io|foregroundDeletion))(\S+)/,
    (s) =>
      `See to the controller behind ${s.match}. If that is gone for good, remove its finalizer from ${s.it}.`,
    STUCK,
  ],
  [/Waiting for (\S+) to have the key/, (s) => `Add that key to ${s.match}.`, STUCK],
  [/ wait for each other$/, () => 'Remove one of the two references.', STUCK],
  [/^Paused/, () => `Remove the annotation ${PAUSED}, or spec.paused of the Cluster.`, STUCK],
  [
    /WaitingForBootstrapData/,
    () => "Cluster API's bootstrap provider must write it: see that it runs, and the Machine's conditions.",
    STUCK,
  ],
  [
    new RegExp(NOT_CREATED),
    (s) => `Nothing in the cloud matches its filter. Create the resource, or correct spec.import of ${s.it}.`,
    STUCK,
  ],
  [
    new RegExp(`${VANISHED}|InstanceDeleted`),
    (s) => `Somebody deleted it in the cloud. Delete ${s.source}, and create it again if it is wanted.`,
  ],
  [
    new RegExp(UNSEEN),
    () =>
      'If this lasts, see that the operator runs and watches this namespace, and that nothing above the object is paused.',
  ],
  [
    / answered 403/,
    (s) =>
      `The cloud's policy forbids this. Leave out what is for admins, or put other credentials in ${s.secret}.`,
  ],
];

/** The message is that of the chain's last object, or of the one before it if it speaks of the last. */
export function adviseOn(graph: Graph, [node, other]: readonly Node[], message: string): Advice {
  if (!node) throw new Error('a cause needs an object');
  const source = labelOf(sourceOf(node));
  if (other?.state === 'missing') return onMissing(graph, other, source);

  if (message === UNSEEN && /^OpenStack(Cluster|Machine)$/.test(node.kind) && !node.owner) {
    const owner = node.kind.replace('OpenStack', '');
    const next = `Name it in a ${owner}'s infrastructureRef, and see that Cluster API's manager runs.`;
    return { outlook: 'stuck', summary: `No ${owner} owns ${labelOf(node)}.`, next };
  }

  const scene = { it: labelOf(node), source, secret: secretOf(node) };
  const outlook = node.state === 'failed' || node.state === 'retrying' ? node.state : 'working';
  const obstacle = obstacleIn(graph, message);
  if (obstacle) {
    const next = `${labelOf(obstacle)} is in the way: delete or change ${labelOf(sourceOf(obstacle))}. The deletion then goes on.`;
    return { outlook, summary: message, next };
  }
  for (const [pattern, next, stuck] of REMEDIES) {
    const found = pattern.exec(`${node.reason ?? ''}: ${message}`);
    if (!found) continue;
    return {
      outlook: stuck ? 'stuck' : outlook,
      summary: message,
      next: next({ ...scene, match: found[1] ?? '' }),
    };
  }
  const next = {
    working: 'Nothing: it goes on by itself.',
    retrying: "It is retried. If the error lasts, take it to the cloud's administrator.",
    failed: node.reason?.startsWith('Invalid')
      ? `Correct ${source}. Where a field cannot be changed, delete the object and create it again.`
      : `Repair the resource in the cloud, or delete ${source} and create it again.`,
  }[outlook];
  return { outlook, summary: message, next };
}

/** The object that manages what is in a deletion's way, and would make it again if it were deleted in the cloud. */
function obstacleIn(graph: Graph, message: string): Node | undefined {
  const [, id, address = ''] = /In the way: (?:port ([\w-]+)|floating ip (\S+))/.exec(message) ?? [];
  return [...graph.values()].find((node) => {
    const isIt = id ? node.id === id : node.kind === 'FloatingIP' && node.addresses.includes(address);
    return isIt && !node.deleting && specOf(node)?.managementPolicy !== 'unmanaged';
  });
}

function onMissing(graph: Graph, absent: Node, user: string): Advice {
  const { kind, name, namespace } = absent;
  const lookup = parseLookup(name);
  if (lookup) {
    const summary = `The cloud shows these credentials no ${kind} with the ${lookup.by} "${lookup.text}".`;
    return {
      outlook: 'stuck',
      summary,
      next: `Correct the reference in ${user}, or create that in the cloud.`,
    };
  }
  const kin = [...graph.values()].filter((it) => it.object && it.kind === kind && it.namespace === namespace);
  const near = nearest(
    name,
    kin.map((it) => it.name),
  );
  const hint = near
    ? ` Did you mean ${kind}/${near}?`
    : kind === 'Secret'
      ? ''
      : ` What the cloud already has is written name:${name}.`;
  const summary = `${labelOf(absent)} does not exist in the namespace ${namespace}.`;
  return { outlook: 'stuck', summary, next: `Create it, or correct the reference in ${user}.${hint}` };
}

/** The outermost owner that Moorage serves. Editing a part would be undone. */
function sourceOf(node: Node): Node {
  const seen = new Set([node]);
  for (const { owner } of seen) if (owner?.kind.startsWith('OpenStack')) seen.add(owner);
  return [...seen].at(-1) ?? node;
}

function specOf({ object }: Node) {
  const { spec } = (object ?? {}) as Partial<ResourceObject> & {
    spec?: { identityRef?: { type?: string; name: string } };
  };
  return spec;
}

function secretOf(node: Node): string {
  const spec = specOf(node);
  const { secretName, clusterIdentityName } = spec?.cloudCredentialsRef ?? {};
  const name = secretName ?? clusterIdentityName ?? spec?.identityRef?.name;
  if (name === undefined) return 'its Secret';
  const shared = clusterIdentityName ?? spec?.identityRef?.type === 'ClusterIdentity';
  return shared ? `the Secret of OpenStackClusterIdentity/${name}` : `Secret/${name}`;
}
