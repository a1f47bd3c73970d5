// The kinds that a cluster serves, and the many ways in which kubectl lets one name them.
import { groupBy } from '../../common/collections.ts';
import { nearest } from '../../common/nearest.ts';
import { unlessGone, type KubeClient } from '../../kube/client.ts';
import { resourcesIn, servedGroups } from '../../kube/discovery.ts';
import type { Kind } from '../../kube/objects.ts';

export interface ServedKind extends Kind {
  shortNames?: string[];
}

export interface Target<K extends Kind = Kind> {
  kind: K;
  /** Undefined for all of the kind. */
  name: string | undefined;
}

/** Moorage's own groups, and Cluster API's. */
const RELATED = /^openstack\.(k-orc\.cloud|moorage\.dev)$|(^|\.)cluster\.x-k8s\.io$/;

/** None if the cluster lacks this group or version. */
export async function kindsIn(client: KubeClient, apiVersion: string): Promise<ServedKind[]> {
  const [version = '', group = ''] = apiVersion.split('/').reverse();
  return ((await unlessGone(resourcesIn(client, apiVersion))) ?? [])
    .filter(({ name }) => !name.includes('/'))
    .map(({ name: plural, kind, namespaced, shortNames }) => {
      return { group, version, kind, plural, namespaced, shortNames };
    });
}

/** Every kind of Moorage's and of Cluster API's that is installed, in its newest version. */
export async function relatedKinds(client: KubeClient): Promise<ServedKind[]> {
  const groups = await servedGroups(client);
  const versions = groups.filter(({ name }) => RELATED.test(name)).flatMap((group) => group.versions);
  const kinds = await Promise.all(versions.map(({ groupVersion }) => kindsIn(client, groupVersion)));
  const each = groupBy(kinds.flat(), ({ group, kind }) => `${kind}.${group}`);
  if (each.size === 0) throw new Error("This cluster has none of Moorage's CRDs. Is it the right context?");
  return [...each.values()].flatMap((inVersions) => inVersions.slice(0, 1));
}

/** By kind, plural or short name, in any letter case, with or without version and group. */
export function kindNamed<K extends ServedKind>(kinds: readonly K[], word: string): K {
  const [name = '', ...rest] = word.toLowerCase().split('.');
  const group = rest.join('.').replace(/^v\d\w*\./, '');
  const namesOf = ({ kind, plural, shortNames = [] }: K) => [kind.toLowerCase(), plural, ...shortNames];
  const [found, rival] = kinds.filter((kind) => namesOf(kind).includes(name) && kind.group.startsWith(group));
  if (found && rival) {
    throw new Error(`Say which ${word}: ${found.plural}.${found.group} or ${rival.plural}.${rival.group}.`);
  }
  if (found) return found;
  const near = nearest(
    word,
    kinds.map(({ kind }) => kind),
  );
  throw new Error(`There is no kind "${word}".${near ? ` Did you mean ${near}?` : ''}`);
}

/** From the arguments `KIND/NAME`, `KIND NAME` or `KIND`. */
export function parseTarget<K extends ServedKind>(kinds: readonly K[], args: readonly string[]): Target<K> {
  const [word = '', name, ...excess] = args.join('/').split('/');
  if (name === '' || excess.length > 0) throw new Error(`Expected KIND/NAME, not "${args.join(' ')}".`);
  return { kind: kindNamed(kinds, word), name };
}
