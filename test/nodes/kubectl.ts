import { expect } from 'vitest';
import { pathTo, run, until } from './programs.ts';

/** A cluster, as kubectl sees it. Its kubeconfig may be written later. */
export function clusterNamed(name) {
  const kubeconfig = pathTo(`${name}.kubeconfig`);
  const flags = [`--kubeconfig=${kubeconfig}`, `--cache-dir=${pathTo('cache')}`];
  const kubectl = (...args) => run('kubectl', [...flags, ...args]);
  const get = async (...args) => JSON.parse(await kubectl('get', '--output=json', ...args));
  const list = async (...args) => (await get(...args)).items;
  return {
    kubeconfig,
    kubectl,
    get,
    list,
    patch: (target, patch) => kubectl('patch', target, '--type=merge', '--patch', JSON.stringify(patch)),
    apply(items) {
      const input = JSON.stringify({ apiVersion: 'v1', kind: 'List', items });
      return run('kubectl', [...flags, 'apply', '--server-side', '--force-conflicts', '--filename=-'], {
        input,
      });
    },
    /** Waits until every Deployment has all its pods, up to date, and no other pod is left. */
    untilDeployed: () =>
      until(async () => {
        const objects = await list('deployments,pods', '--all-namespaces');
        const unsettled = objects.filter(({ kind, metadata, spec, status }) =>
          kind === 'Pod'
            ? metadata.deletionTimestamp
            : status.observedGeneration !== metadata.generation ||
              [status.replicas, status.updatedReplicas, status.availableReplicas].some(
                (n) => n !== spec.replicas,
              ),
        );
        expect(unsettled.map(nameOf)).toEqual([]);
      }),
  };
}

export const nameOf = ({ metadata }) => metadata.name;
export const holds = (object, type) =>
  object.status?.conditions?.some((each) => each.type === type && each.status === 'True') ?? false;
