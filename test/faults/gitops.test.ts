// Flux's expressions and Argo CD's scripts, as they are shipped, judge what the operator really writes.
import { readFileSync } from 'node:fs';
import { evaluate } from '@marcbachmann/cel-js';
import fengari from 'fengari';
import { expect, test } from 'vitest';
import { parse } from 'yaml';
import { forCel } from '../../src/cli/files/conformity.ts';
import {
  openStackClusters,
  openStackFloatingIPPools,
  openStackMachines,
} from '../../src/clusterapi/api/kinds.ts';
import { allApis } from '../../src/operator/apis.ts';
import { applyCluster, applyMachine, identityOf, pauseCluster } from '../support/capi.ts';
import { habit } from './rig/habit.ts';
import { MINUTE } from './rig/world.ts';

const expressions = parse(readFileSync('deploy/gitops/flux.yaml', 'utf8')).spec.healthCheckExprs;
const scripts = parse(readFileSync('deploy/gitops/argocd-cm.yaml', 'utf8')).data;
const groupOf = ({ apiVersion }) => apiVersion.split('/')[0];

/** Flux asks `failed` first. Without a status the expressions cannot be evaluated, and it asks again later. */
function byFlux(object) {
  const { failed = 'false', current } = expressions.find(
    (each) => each.kind === object.kind && groupOf(each) === groupOf(object),
  );
  if (!object.status && current !== 'true') return 'Progressing';
  if (evaluate(failed, forCel(object))) return 'Degraded';
  return evaluate(current, forCel(object)) ? 'Healthy' : 'Progressing';
}

function inLua(value) {
  if (Array.isArray(value)) return `{${value.map(inLua).join(',')}}`;
  if (typeof value === 'string') return `[==[${value}]==]`;
  if (typeof value !== 'object' || !value) return String(value ?? 'nil');
  return `{${Object.entries(value)
    .map(([key, inner]) => `[ ${inLua(key)} ]=${inLua(inner)}`)
    .join(',')}}`;
}

function byArgo(object) {
  const { lua, lauxlib, lualib, to_luastring: bytes } = fengari;
  const state = lauxlib.luaL_newstate();
  lualib.luaL_openlibs(state);
  const script = scripts[`resource.customizations.health.${groupOf(object)}_${object.kind}`];
  const error = lauxlib.luaL_dostring(
    state,
    bytes(`string = nil; obj = ${inLua(object)}; return (function() ${script} end)().status`),
  );
  expect(error, lua.lua_tojsstring(state, -1)).toBeFalsy();
  return lua.lua_tojsstring(state, -1);
}

function healthOf(object) {
  expect(byFlux(object), object.kind).toBe(byArgo(object));
  return byFlux(object);
}

test('no kind is healthy before the operator has looked at it, unless it has nothing to wait for', () => {
  for (const { kind, group, version } of allApis().map((api) => api.kind)) {
    const expected = /Template$|ClusterIdentity$/.test(kind) ? 'Healthy' : 'Progressing';
    for (const status of [undefined, {}])
      expect(
        healthOf({ apiVersion: `${group}/${version}`, kind, metadata: { generation: 1 }, status }),
        kind,
      ).toBe(expected);
  }
});

habit('healthy, progressing and failed are told apart', {}, async (world) => {
  const named = (name) => ({ filter: { name } });
  await world.manage('Network', 'well', {});
  await world.manage('Port', 'waiting', { networkRef: 'absent' });
  await world.manage('Subnet', 'refused', { networkRef: 'well', ipVersion: 4, cidr: '10.0.0.0/32' });
  await applyCluster(world, 'well', { managedSubnets: [{ cidr: '10.6.0.0/24' }] });
  await applyCluster(world, 'refused', { managedSubnets: [{ cidr: '10.7.0.0/32' }] });
  await applyMachine(world, 'well', 'well', { flavor: named('m1.tiny'), image: named('cirros') });
  await applyMachine(world, 'well', 'waiting', { flavor: named('m1.tiny'), image: named('ciros') });
  await world.apply(openStackFloatingIPPools, 'well', {
    spec: { identityRef: identityOf(world), reclaimPolicy: 'Delete' },
  });
  await world.wait(MINUTE);

  const cases = {
    Healthy: [
      ['Network', 'well'],
      [openStackClusters, 'well'],
      [openStackMachines, 'well'],
      [openStackFloatingIPPools, 'well'],
    ],
    Progressing: [
      ['Port', 'waiting'],
      [openStackMachines, 'waiting'],
    ],
    Degraded: [
      ['Subnet', 'refused'],
      [openStackClusters, 'refused'],
    ],
  };
  for (const [health, objects] of Object.entries(cases)) {
    for (const [kind, name] of objects) {
      const object = await world.get(kind, name);
      expect(healthOf(object), `${object.kind}/${object.metadata.name}`).toBe(health);
      const edited = {
        ...object,
        metadata: { ...object.metadata, generation: object.metadata.generation + 1 },
      };
      expect(healthOf(edited), `${object.kind}/${object.metadata.name} after an edit`).toBe('Progressing');
    }
  }
  await pauseCluster(world, 'well');
  await world.wait(MINUTE);
  expect(byArgo(await world.get(openStackClusters, 'well'))).toBe('Suspended');
  await pauseCluster(world, 'well', false);
});
