// From the peers' flags to those with which Moorage looks after the same objects in the same way.

import { unique } from '../../common/collections.ts';
import type { KubeObject } from '../../kube/objects.ts';
import { FILTERED_BY_CAPO } from '../../operator/controllers.ts';
import { WATCH_FILTER } from '../../resources/labels.ts';
import type { CheckFlags } from './flags.ts';
import { operatorOf, type Container, type Deployment } from './peers.ts';

export interface Settings {
  /** Each is empty for no limit. */
  namespaces: string[];
  watchFilter: string[];
  args: string[];
  env: NonNullable<Container['env']>;
  /** The flags that name a file in a peer's pod. */
  files: string[];
}

function managerOf({ spec }: Deployment): Container | undefined {
  const { containers } = spec.template.spec;
  return containers.find(({ name }) => name === 'manager') ?? containers[0];
}

/** In each of Go's spellings. */
function valuesOf(deployment: Deployment, flag: string): string[] {
  const { command = [], args = [] } = managerOf(deployment) ?? {};
  const words = [...command, ...args];
  return words.flatMap((word, n) => {
    const [, name, value = words[n + 1]] = /^--?([\w-]+)(?:=(.*))?$/s.exec(word) ?? [];
    return name?.replaceAll('_', '-') === flag && value ? [value] : [];
  });
}

export function settingsOf(
  peers: readonly Deployment[],
  { ownerId, allowNetworks = [] }: CheckFlags,
): Settings {
  const given = (flag: string) => unique(peers.flatMap((peer) => valuesOf(peer, flag)));
  // One peer without a limit lifts it.
  const limit = (some: readonly Deployment[], flag: string) =>
    some.every((peer) => valuesOf(peer, flag).length > 0) ? given(flag) : [];
  const spell = (flag: string, values: string[]) => values.map((value) => `--${flag}=${value}`);
  const namespaces = limit(peers, 'namespace');
  const watchFilter = limit(
    peers.filter((peer) => operatorOf(peer) === 'CAPO'),
    'watch-filter',
  );
  const proxies = peers
    .flatMap((peer) => managerOf(peer)?.env ?? [])
    .filter(({ name, value }) => /^(https?|no)_proxy$/i.test(name) && value);
  return {
    namespaces,
    watchFilter,
    args: [
      ...spell('owner-id', ownerId ? [ownerId] : []),
      ...spell('allow-networks', allowNetworks),
      ...spell('namespace', namespaces),
      ...spell('cluster-watch-filter', watchFilter),
      ...['sync-period', 'default-resync-period'].flatMap((flag) => spell(flag, given(flag).slice(-1))),
    ],
    env: [...new Map(proxies.map((variable) => [variable.name, variable])).values()],
    files: ['ca-certs', 'default-ca-certs'].flatMap((flag) => spell(flag, given(flag))),
  };
}

export function isWatched({ namespaces, watchFilter }: Settings, { kind, metadata }: KubeObject): boolean {
  const isAmong = (values: string[], value = '') => values.length === 0 || values.includes(value);
  return (
    isAmong(namespaces, metadata.namespace) &&
    (!FILTERED_BY_CAPO.includes(kind) || isAmong(watchFilter, metadata.labels?.[WATCH_FILTER]))
  );
}
