// How each cause of a cluster or a machine is brought about, and its remedy followed.
import { openStackClusters, openStackMachines } from '../../../src/clusterapi/api/kinds.ts';
import { networks } from '../../../src/openstack/services/networks.ts';
import { ports } from '../../../src/openstack/services/ports.ts';
import { act } from '../../../src/openstack/services/server-actions.ts';
import { servers } from '../../../src/openstack/services/servers.ts';
import { applyCluster, applyMachine } from '../../support/capi.ts';
import { MINUTE } from '../rig/world.ts';
import { edit } from './admitted.ts';
import { NOBODY, PAUSED, WATCHING, managed, named, instance, annotate, made, machine } from './steps.ts';

export const CLUSTER_STORIES = {
  WayOutByCommand: {
    kind: openStackClusters,
    goes: true,
    async cause(world) {
      await applyCluster(world, 'it', managed);
      await world.wait(MINUTE);
      const { network } = (await world.get(openStackClusters, 'it')).status;
      const port = await ports.create(world.api, { network_id: network.id });
      await world.delete(openStackClusters, 'it');
      return port;
    },
    remedy: (world, port) => ports.remove(world.api, port),
  },
  WayOutOfUse: {
    kind: openStackClusters,
    goes: true,
    async cause(world) {
      await applyCluster(world, 'it', managed);
      await world.wait(MINUTE);
      const [{ metadata }] = await world.list('Network');
      await made(world, 'Port', 'user', { networkRef: metadata.name });
      await world.delete(openStackClusters, 'it');
    },
    remedy: (world) => world.delete('Port', 'user'),
  },
  SecretInTheWay: {
    kind: openStackClusters,
    async cause(world) {
      await world.secret('it-workload-credential', { theirs: 'kept' });
      await applyCluster(world, 'it', { ...managed, workloadCredential: {} });
    },
    remedy: (world) => world.delete('Secret', 'it-workload-credential'),
  },
  Paused: {
    isOnlyInCommands: true,
    kind: openStackClusters,
    cause: (world) => applyCluster(world, 'it', managed, { metadata: { annotations: { [PAUSED]: '' } } }),
    remedy: (world) => annotate(world, openStackClusters, { [PAUSED]: null }),
  },
  NoSuchResource: {
    kind: openStackClusters,
    cause: (world) => applyCluster(world, 'it', { ...managed, externalNetwork: { id: NOBODY } }),
    async remedy(world) {
      const [{ id }] = await networks.list(world.api, { name: 'public' });
      await edit(world, openStackClusters, 'it', { spec: { externalNetwork: { id } } });
    },
  },
  NoMatchingResource: {
    kind: openStackMachines,
    cause: (world) => machine(world, { image: named('ciros') }),
    remedy: (world) => edit(world, openStackMachines, 'it', { spec: { image: named('cirros') } }),
  },
  InstanceState: {
    kind: openStackMachines,
    options: WATCHING,
    async cause(world) {
      await machine(world);
      const [server] = await servers.list(world.api);
      await act(world.api, server, { 'os-stop': null });
      return server;
    },
    remedy: (world, server) => act(world.api, server, { 'os-start': null }),
  },
  InstanceDeleted: {
    kind: openStackMachines,
    options: WATCHING,
    goes: true,
    async cause(world) {
      await machine(world);
      await servers.remove(world.api, (await servers.list(world.api))[0]);
    },
    // Cluster API passes a Machine's deletion on.
    remedy: (world) => world.delete(openStackMachines, 'it'),
  },
  NoBootstrapData: {
    kind: openStackMachines,
    cause: (world) => machine(world, {}, { bootstrap: false }),
    remedy: (world) => applyMachine(world, 'c', 'it', instance),
  },
  BastionKept: {
    kind: openStackClusters,
    async cause(world) {
      await applyCluster(world, 'it', { ...managed, bastion: { spec: instance } });
      await world.wait(2 * MINUTE);
      await edit(world, openStackClusters, 'it', {
        spec: { bastion: { spec: { flavor: named('m1.smal') } } },
      });
    },
    remedy: (world) =>
      edit(world, openStackClusters, 'it', { spec: { bastion: { spec: { flavor: named('m1.small') } } } }),
  },
};
