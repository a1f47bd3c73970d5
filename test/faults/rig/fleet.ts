// Clusters in one project, each with an application credential of its own.
import { times } from '../../../bench/workloads.ts';
import { applyCluster, applyMachine, clusterProvisioned, machineProvisioned } from '../../support/capi.ts';
import { MINUTE } from './world.ts';

export const DEFAULT_PERIODS = { observePeriodMs: MINUTE, syncPeriodMs: 10 * MINUTE };

/** Puts a new credential in a Secret of this name, and returns the way to revoke it. */
export async function ownCredential(world, name, more = {}) {
  const path = ['users', (await world.api.scope()).userId, 'application_credentials'];
  const body = { application_credential: { name, ...more } };
  const reply = await world.api.request({ service: 'identity', method: 'POST', path, body });
  const { id, secret } = reply.application_credential;
  const {
    region_name,
    auth: { auth_url },
  } = JSON.parse(world.cloudsYaml).clouds.demo;
  const auth = { auth_url, application_credential_id: id, application_credential_secret: secret };
  const clouds = { own: { region_name, auth, auth_type: 'v3applicationcredential' } };
  await world.secret(name, { 'clouds.yaml': JSON.stringify({ clouds }) });
  return () => world.api.request({ service: 'identity', method: 'DELETE', path: [...path, id] });
}

export const machinesOf = (cluster, size) => times(size, (n) => `${cluster}-${n}`);

/** Takes a minute. Returns the way to revoke each cluster's credential. */
export async function fleetUp(world, names, size) {
  const revoke = {};
  for (const name of names) {
    revoke[name] = await ownCredential(world, name);
    const spec = { managedSubnets: [{ cidr: '10.6.0.0/24' }], managedSecurityGroups: {} };
    await applyCluster(world, name, { ...spec, identityRef: { name, cloudName: 'own' } });
  }
  await world.wait(MINUTE / 2);
  for (const name of names) {
    await clusterProvisioned(world, name);
    for (const [n, machine] of machinesOf(name, size).entries())
      await applyMachine(world, name, machine, {}, { controlPlane: n === 0 });
  }
  await world.wait(MINUTE / 2);
  for (const name of names)
    for (const machine of machinesOf(name, size)) await machineProvisioned(world, machine);
  return revoke;
}
