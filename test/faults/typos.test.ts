// A name that leads nowhere is told with its field and with what may have been meant.
import { expect } from 'vitest';
import { causesOf } from '../../src/cli/graph/causes.ts';
import { graphOf, nodeAt } from '../../src/cli/graph/graph.ts';
import { openStackMachines } from '../../src/clusterapi/api/kinds.ts';
import { conditionOf } from '../../src/engine/conditions.ts';
import { events } from '../../src/kube/events.ts';
import { applyCluster, applyMachine } from '../support/capi.ts';
import { habit } from './rig/habit.ts';
import { MINUTE } from './rig/world.ts';

const named = (name) => ({ filter: { name } });

/** What status, the Events and `why` say of one object. */
async function toldOf(world, kind, name) {
  await world.wait(MINUTE);
  const object = await world.get(kind, name);
  const graph = graphOf(await world.objects());
  const causes = causesOf(graph, [
    nodeAt(graph, { kind: object.kind, name, namespace: object.metadata.namespace }),
  ]);
  const own = (await world.list(events)).filter(
    ({ involvedObject: it, reason }) => it.kind === object.kind && it.name === name && reason === 'NotFound',
  );
  return {
    object,
    events: own.map(({ message }) => message),
    next: causes.map(({ next }) => next).join('\n'),
  };
}

habit("a resource's typos", {}, async (world) => {
  await world.manage('Network', 'lan', {});
  await world.manage('Subnet', 'lan', { networkRef: 'lan', ipVersion: 4, cidr: '10.0.0.0/24' });
  await world.manage('Port', 'eth', { networkRef: 'lan', addresses: [{ subnetRef: 'lan' }] });
  const right = { imageRef: 'name:cirros', flavorRef: 'name:m1.tiny', ports: [{ portRef: 'eth' }] };
  for (const [field, wrong, kind] of [
    ['imageRef', 'name:ciros', 'Image'],
    ['imageRef', 'name:CirrOS', 'Image'],
    ['flavorRef', 'm1.tiny', 'Flavor'],
  ]) {
    await world.manage('Server', 'vm', { ...right, [field]: wrong });
    const told = await toldOf(world, 'Server', 'vm');
    const [path, sentence, hint] = [
      `spec.resource.${field}`,
      `Waiting for ${kind}/${wrong} to be created`,
      `Did you mean ${right[field]}?`,
    ];
    expect(conditionOf(told.object, 'Progressing').message).toBe(sentence);
    expect(told.object.status.causes).toMatchObject([{ field: path, message: `${sentence}. ${hint}` }]);
    expect(told.events).toContain(`${path}: ${sentence}. ${hint}`);
    expect(told.next).toContain(hint);
    expect(told.next).toContain(`${path} of Server/vm`);
  }
  await world.manage('Server', 'vm', right);
  expect((await toldOf(world, 'Server', 'vm')).object.status.causes).toBeUndefined();
});

habit("a machine's typos are told in the machine's own fields", {}, async (world) => {
  await world.manage('KeyPair', 'mykey', {
    publicKey: 'ssh-ed25519 AAAAC3NzaC1lZDI1NTE5AAAAIJdD7y3aLq454yWBdwLWbieU1ebz9/cu7/QEXn9OIeZJ',
  });
  await applyCluster(world, 'c', { managedSubnets: [{ cidr: '10.6.0.0/24' }] });
  const mistakes = [
    [{ image: named('ciros') }, 'spec.image.filter.name', 'cirros'],
    [{ flavor: named('m1.tny') }, 'spec.flavor.filter.name', 'm1.tiny', ' (in v1beta1, spec.flavor)'],
    [{ ports: [{ network: named('pubilc') }] }, 'spec.ports[0].network.filter.name', 'public'],
    [{ securityGroups: [named('defualt')] }, 'spec.securityGroups[0].filter.name', 'default'],
    [{ sshKeyName: 'mykye' }, 'spec.sshKeyName', 'mykey'],
  ] as const;
  for (const [n, [spec, field, meant, older = '']] of mistakes.entries()) {
    await applyMachine(world, 'c', `m${n}`, { flavor: named('m1.tiny'), image: named('cirros'), ...spec });
    const told = await toldOf(world, openStackMachines, `m${n}`);
    const hint = `Did you mean ${meant}?`;
    expect(told.object.status.causes).toContainEqual(
      expect.objectContaining({ field, message: expect.stringContaining(hint) }),
    );
    expect(
      told.events.filter((text) => text.startsWith(`${field}${older}: `) && text.endsWith(hint)),
      field,
    ).toHaveLength(1);
    expect(told.next).toContain(`${hint} Correct ${field}${older} of OpenStackMachine/m${n}`);
  }
});
