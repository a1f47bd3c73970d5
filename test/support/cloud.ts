// The cloud under test: the one that OS_CLOUD names, or else a simulator of the test's own.
import { systemClock } from '../../src/common/clock.ts';
import { silentLog } from '../../src/common/log.ts';
import { addressPolicy } from '../../src/openstack/connection/addresses.ts';
import { createConnector } from '../../src/openstack/connection/index.ts';
import { findUserCloud } from '../../src/openstack/connection/user-cloud.ts';
import { startSimulator } from '../../src/simulator/index.ts';

export const realCloud = process.env.OS_CLOUD;

/** `member` and `admin` are what their Secrets hold. The admin is of the member's project. */
export async function startCloud(simulatorOptions) {
  if (realCloud && !simulatorOptions) {
    const entry = (cloudName) => ({ cloudName, ...findUserCloud(cloudName, process.env) });
    return { member: entry(realCloud), admin: entry(process.env.OS_ADMIN_CLOUD ?? `${realCloud}-admin`) };
  }
  const simulator = await startSimulator(simulatorOptions ?? {});
  const entry = (cloudName) => ({ cloudName, cloudsYaml: simulator.cloudsYaml, cacert: simulator.caCert });
  return { simulator, member: entry('openstack'), admin: entry('openstack-admin') };
}

export function loopbackConnector(userAgent, deny = [], onRequest?) {
  const policy = addressPolicy({ allow: ['127.0.0.0/8'], deny });
  return createConnector({ policy, clock: systemClock, log: silentLog, userAgent, onRequest });
}
