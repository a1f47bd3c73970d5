// Mistakes in a cluster's manifests, and their correction.
import { expect } from 'vitest';
import { openStackClusters, openStackFloatingIPPools } from '../../src/clusterapi/api/kinds.ts';
import { conditionOf } from '../../src/engine/conditions.ts';
import { events } from '../../src/kube/events.ts';
import { images } from '../../src/openstack/services/images.ts';
import { applyCluster } from '../support/capi.ts';
import { habit } from './rig/habit.ts';
import { leftovers } from './rig/states.ts';
import { MINUTE } from './rig/world.ts';

const named = (name) => ({ filter: { name } });
const instance = { flavor: named('m1.tiny'), image: named('cirros') };
const managed = { managedSubnets: [{ cidr: '10.6.0.0/24' }] };
const NOBODY = '11111111-1111-4111-8111-111111111111';
const poolRef = (name) => ({
  apiGroup: openStackFloatingIPPools.group,
  kind: openStackFloatingIPPools.kind,
  name,
});

async function cluster(world, spec) {
  if (spec) await applyCluster(world, 'c', spec);
  await world.wait(MINUTE);
  return world.get(openStackClusters, 'c');
}

habit('a bastion is given up only for one that can be built', {}, async (world) => {
  const withBastion = ({ spec, ...more } = {}) =>
    cluster(world, { ...managed, bastion: { spec: { ...instance, ...spec }, ...more } });
  const empty = await images.create(world.api, {
    name: 'empty',
    disk_format: 'raw',
    container_format: 'bare',
  });
  const { bastion } = (await withBastion()).status;
  const had = leftovers(world);
  for (const [mistake, said] of [
    [{ spec: { flavor: named('m1.smal') } }, 'm1.smal'],
    [{ spec: { flavor: { id: 'nope' } } }, 'nope'],
    [{ spec: { image: named('ciros') } }, 'ciros'],
    [{ spec: { image: named('empty') } }, 'queued'],
    [{ spec: { sshKeyName: 'mykye' } }, 'mykye'],
    [{ spec: { securityGroups: [{ id: NOBODY }] } }, NOBODY],
    [{ spec: { ports: [{ network: { id: NOBODY } }] } }, NOBODY],
    [{ spec: { rootVolume: { sizeGiB: 1, type: 'fsat' } } }, 'fsat'],
    [{ spec: { floatingIPPoolRef: poolRef('pol') } }, 'pol'],
    [{ availabilityZone: 'nvoa' }, 'nvoa'],
    [{ floatingIP: '198.51.100.99' }, '198.51.100.99'],
  ]) {
    const kept = await withBastion(mistake);
    expect([kept.status.bastion, leftovers(world)], said).toEqual([bastion, had]);
    expect(conditionOf(kept, 'Ready').status).toBe('True');
    expect(conditionOf(kept, 'BastionReady')).toMatchObject({
      status: 'False',
      message: expect.stringMatching(`^The bastion stays as it is .*${said}`),
    });
  }
  const replaced = await withBastion({ spec: { flavor: named('m1.small') } });
  expect(replaced.status.bastion).toMatchObject({ state: 'ACTIVE', floatingIP: bastion.floatingIP });
  expect(replaced.status.bastion.id).not.toBe(bastion.id);
  await images.remove(world.api, empty);
});

habit('a bastion that has gone is not shown while its successor fails to boot', {}, async (world) => {
  await cluster(world, { ...managed, bastion: { spec: instance } });
  world.weather.call = ({ label }) =>
    /^POST .*\/servers$/.test(label) && label.includes('compute') ? (call) => call.answer(400) : undefined;
  const failed = await cluster(world, { ...managed, bastion: { spec: { ...instance, configDrive: true } } });
  expect([failed.status.bastion, conditionOf(failed, 'BastionReady').status]).toEqual([undefined, 'False']);
});

habit('a stored range that locks everybody out is told in a condition and an Event', {}, async (world) => {
  const apiServer = { managedLoadBalancer: { allowedCIDRs: ['10.1.0.0/33'] } };
  const said = expect.stringContaining('10.1.0.0/33');
  const locked = await cluster(world, { ...managed, apiServer });
  expect(conditionOf(locked, 'APIEndpointReady')).toMatchObject({ status: 'False', message: said });
  expect(await world.list(events)).toContainEqual(
    expect.objectContaining({ type: 'Warning', reason: 'InvalidSpec', message: said }),
  );
});
