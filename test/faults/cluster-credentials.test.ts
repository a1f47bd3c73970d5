// A cluster's Secret is deleted: to be rotated, or as the first of its manifest to go.
import { expect } from 'vitest';
import { openStackClusters, openStackMachines } from '../../src/clusterapi/api/kinds.ts';
import { conditionOf } from '../../src/engine/conditions.ts';
import { applyMachine } from '../support/capi.ts';
import { complaints } from '../support/complaints.ts';
import { habit } from './rig/habit.ts';
import { leftovers } from './rig/states.ts';
import { build, deleteApplied } from './rig/trial.ts';
import { clusterScenario } from './scenarios/cluster.ts';

async function deleteSecret(world) {
  await world.delete('Secret', 'cloud');
  await world.settle();
}

async function credentialSecrets(world) {
  const names = (await world.list('Secret')).map(({ metadata }) => metadata.name);
  return names.filter((name) => name.startsWith('cloud'));
}

habit('a Secret can be deleted and created again while its cluster lives', {}, async (world) => {
  expect(await build(world, clusterScenario())).toEqual([]);
  const had = leftovers(world);
  for (const _ of ['once', 'twice']) {
    await deleteSecret(world);
    expect(await world.get('Secret', 'cloud')).toBeUndefined();
    expect(conditionOf(await world.get(openStackClusters, 'c'), 'Ready').message).toBe(
      'Waiting for Secret/cloud to be created',
    );
    expect(conditionOf(await world.get(openStackMachines, 'm'), 'Ready').status).toBe('True');

    await world.secret('cloud', { 'clouds.yaml': world.cloudsYaml });
    await world.settle();
    expect([await complaints(world), await credentialSecrets(world)]).toEqual([[], ['cloud']]);
  }
  expect(leftovers(world)).toEqual(had);
});

habit('without its Secret a cluster makes nothing, and can be deleted after a restart', {}, async (world) => {
  await build(world, clusterScenario());
  const had = leftovers(world);
  await deleteSecret(world);
  await applyMachine(world, 'c', 'late');
  world.crash();
  await world.settle();
  expect(leftovers(world)).toEqual(had);

  await deleteApplied(world, (kind) => kind !== 'Cluster');
  await world.settle();
  expect([leftovers(world), await credentialSecrets(world)]).toEqual([[], []]);
});

habit("a user's own object holds the Secret that it shares with a cluster", {}, async (world) => {
  await build(world, clusterScenario());
  await world.manage('Network', 'own', {});
  await world.settle();
  await deleteSecret(world);
  expect(await credentialSecrets(world)).toEqual(['cloud']);
  await world.delete('Network', 'own');
  await world.settle();
  expect(await world.get('Secret', 'cloud')).toBeUndefined();
});

habit('a Secret that cannot be copied stays for as long as it is needed', {}, async (world) => {
  await build(world, clusterScenario());
  world.weather.call = ({ label }) => (label === 'POST secrets' ? (call) => call.answer(403) : undefined);
  await world.delete('Secret', 'cloud');
  await world.wait(60_000);
  expect(await credentialSecrets(world)).toEqual(['cloud']);
  await deleteApplied(world, () => true);
  await world.settle();
  expect([leftovers(world), await credentialSecrets(world)]).toEqual([[], []]);
});
