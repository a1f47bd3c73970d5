// Which of a state's resources the cloud has, and which of them Terraform may then forget.
import { groupBy } from '../../../common/collections.ts';
import type { Resource } from '../../../openstack/collection.ts';
import type { Found } from '../../../resources/survey/manifests.ts';
import type { Instance } from './state.ts';

/** Terraform knows a part of a load balancer by its own ID, a router's interface by its port, and what Barbican has by URL. */
function idsOf({ kind, resource }: Found): string[] {
  const { id, port_id: port } = resource as Resource & { port_id?: string };
  return [id, id.split('/').at(-1) ?? id, ...(kind.kind === 'RouterInterface' && port ? [port] : [])];
}

export interface Match {
  instance: Instance;
  found: Found | undefined;
}

/** A key pair's ID is its name, which another region may have too. */
export function matchesOf(
  instances: readonly Instance[],
  inCloud: readonly Found[],
  region: string,
): Match[] {
  const byId = new Map(
    inCloud.flatMap((found) => idsOf(found).map((id) => [`${found.kind.kind} ${id}`, found] as const)),
  );
  return instances.map((instance) => {
    const { counterpart, id = '', isDeposed } = instance;
    const found = [id, id.split('/').at(-1)]
      .map((each) => byId.get(`${counterpart?.kind} ${each}`))
      .find(Boolean);
    const isElsewhere = region && instance.region && region !== instance.region;
    return { instance, found: isElsewhere || isDeposed || counterpart?.isByHand ? undefined : found };
  });
}

/** Those that get an object, under the names of their addresses. */
export function titled(matches: readonly Match[]): Found[] {
  return matches.flatMap(({ instance, found }) =>
    found && !instance.counterpart?.field ? { ...found, title: instance.title } : [],
  );
}

export function handOver(matches: readonly Match[], isAdopted: (found: Found) => boolean) {
  const obstacleOf = ({ instance: { counterpart, isDeposed }, found }: Match) => {
    if (!counterpart) return 'Moorage has no kind for it';
    if (counterpart.isByHand) return `import cannot write its ${counterpart.kind}`;
    if (isDeposed) return 'it has a deposed predecessor: apply first';
    if (found && isAdopted(found)) return undefined;
    if (counterpart.field) return `it is part of a ${counterpart.kind} that is not adopted`;
    return found ? 'it is not adopted' : 'these credentials do not see it in their project and region';
  };
  const remarks: string[] = [];
  const blocks: string[] = [];
  for (const [block, together] of groupBy(matches, ({ instance }) => instance.block)) {
    const staying = together.filter(obstacleOf);
    remarks.push(
      ...staying.map((match) => `${match.instance.address} stays with Terraform: ${obstacleOf(match)}`),
    );
    // Without the lifecycle, Terraform destroys what a block names.
    if (staying.length === 0)
      blocks.push(`removed {\n  from = ${block}\n  lifecycle {\n    destroy = false\n  }\n}\n`);
    else if (staying.length < together.length) {
      const adopted = together.filter((match) => !obstacleOf(match)).map(({ instance }) => instance.address);
      remarks.push(
        `${block} gets no removed block, which would take all its instances. Use \`state rm\` for ${adopted.join(', ')}`,
      );
    }
  }
  return { remarks, blocks };
}
