// What a root cause means, and what to do about it.
import type { Outlook } from '../../causes/entry.ts';
import { entryOf, factsOf, type Cause } from '../../causes/index.ts';
import { inTermsOf } from '../../causes/mistakes.ts';
import { remedyOf } from '../../causes/remedies.ts';
import { inBothVersions } from '../../clusterapi/conversion/field-paths.ts';
import { nearest } from '../../common/nearest.ts';
import type { ResourceObject } from '../../resources/envelope.ts';
import { parseLookup } from '../../resources/refs.ts';
import { labelOf, type Graph, type Node } from './graph.ts';

export interface Advice {
  outlook: Outlook;
  summary: string;
  next: string;
}

/** The cause is that of the chain's first object. The second, if there is one, is what it points at. */
export function adviseOn(
  graph: Graph,
  [node, other]: readonly Node[],
  cause: Cause,
  summary: string,
): Advice {
  if (!node) throw new Error('a cause needs an object');
  const source = labelOf(sourceOf(node));
  const { place, near } = placeOf(node, cause);
  if (other?.state === 'missing') return onMissing(graph, other, place, near);

  if (cause.code === 'NotSeen' && /^OpenStack(Cluster|Machine)$/.test(node.kind) && !node.owner) {
    const owner = node.kind.replace('OpenStack', '');
    const next = `Name it in a ${owner}'s infrastructureRef, and see that Cluster API's manager runs.`;
    return { outlook: 'stuck', summary: `No ${owner} owns ${labelOf(node)}.`, next };
  }

  const entry = entryOf(cause);
  // A deletion is retried whatever its cause, so the object's own state knows better than the table.
  const byState = node.state === 'failed' || node.state === 'retrying' ? node.state : 'working';
  const outlook = entry.outlook === 'stuck' || node.state === 'available' ? entry.outlook : byState;
  const obstacle = cause.code === 'DeletionBlocked' ? managerOf(graph, cause.blockerID) : undefined;
  const scene = { it: labelOf(node), source, place, secret: secretOf(node) };
  const next = obstacle
    ? `${labelOf(obstacle)} is in the way: delete or change ${labelOf(sourceOf(obstacle))}. The deletion then goes on.`
    : remedyOf({ next: entry.next, outlook, reason: node.reason ?? '' }, { ...factsOf(cause), ...scene });
  return { outlook, summary, next: near ? `Did you mean ${near}? ${next}` : next };
}

/** Where the user wrote what a cause is about, and what they may have meant there. */
function placeOf(node: Node, cause: Cause): { place: string; near?: string } {
  const source = sourceOf(node);
  const told = source === node ? cause : inTermsOf(specOf(source), { ...cause, field: undefined });
  const field = source.object && told.field && inBothVersions(source.object, told.field);
  return { place: field ? `${field} of ${labelOf(source)}` : labelOf(source), near: factsOf(told).nearest };
}

/** The object that would make a resource again if it were deleted in the cloud. */
function managerOf(graph: Graph, id: string | undefined): Node | undefined {
  return [...graph.values()].find(
    (node) =>
      id && node.id === id && node.object && !node.deleting && specOf(node)?.managementPolicy !== 'unmanaged',
  );
}

function onMissing(graph: Graph, absent: Node, place: string, inCloud: string | undefined): Advice {
  const { kind, name, namespace } = absent;
  const lookup = parseLookup(name);
  if (lookup) {
    const summary = `The cloud shows these credentials no ${kind} with the ${lookup.by} "${lookup.text}".`;
    return {
      outlook: 'stuck',
      summary,
      next: `${inCloud ? `Did you mean ${inCloud}? ` : ''}Correct ${place}, or create that in the cloud.`,
    };
  }
  const kin = [...graph.values()].filter((it) => it.object && it.kind === kind && it.namespace === namespace);
  const near = nearest(
    name,
    kin.map((it) => it.name),
  );
  const meant = near ? `${kind}/${near}` : inCloud;
  const hint = meant
    ? ` Did you mean ${meant}?`
    : kind === 'Secret'
      ? ''
      : ` What the cloud already has is written name:${name}.`;
  const summary = `${labelOf(absent)} does not exist in the namespace ${namespace}.`;
  return { outlook: 'stuck', summary, next: `Create it, or correct ${place}.${hint}` };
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
