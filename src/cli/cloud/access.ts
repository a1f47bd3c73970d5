// How these commands reach the cluster and the cloud: only to read.
import { systemClock } from '../../common/clock.ts';
import { messageOf, silentLog } from '../../common/log.ts';
import { readOnly as readOnlyClient } from '../../kube/read-only.ts';
import { addressPolicy } from '../../openstack/connection/addresses.ts';
import { parseCredentials, type Credentials } from '../../openstack/connection/credentials.ts';
import {
  createConnector,
  proxyFromEnv,
  type Connector,
  type RequestRecord,
} from '../../openstack/connection/index.ts';
import { readOnly } from '../../openstack/read-only.ts';
import { clusterId, notedOwnerId } from '../../operator/owner.ts';
import { VERSION } from '../../operator/version.ts';
import { withCluster, type Cluster } from '../shared/cluster.ts';
import { terminalOf, type Terminal } from '../shared/terminal.ts';
import { userCloud } from '../shared/password.ts';
import type { CloudFlags } from './flags.ts';

/** What a command has of its process. */
export interface Console {
  env: NodeJS.ProcessEnv;
  out: Terminal;
  err: Terminal;
}

export function processConsole(): Console {
  return { env: process.env, out: terminalOf(), err: terminalOf(process.stderr) };
}

export function warn({ err }: Console, problem: string): void {
  err.print(err.wrap(err.paint(problem), `${err.paint('warning:', 'yellow')} `, '  '));
}

export function withReadOnlyCluster<T>(flags: CloudFlags, use: (cluster: Cluster) => Promise<T>): Promise<T> {
  return withCluster(flags, (cluster) => use({ ...cluster, client: readOnlyClient(cluster.client) }));
}

export async function ownerIdOf({ ownerId }: CloudFlags, { client }: Cluster): Promise<string> {
  return ownerId || ((await notedOwnerId(client)) ?? clusterId(client));
}

export function userCredentials(cloudName: string, { env }: Console): Credentials {
  return parseCredentials({ ...userCloud(cloudName, env), cloudName });
}

export function isOnThisMachine(url: string): boolean {
  return /^(localhost|127(\.\d+){3}|\[::1\])$/.test(new URL(url).hostname);
}

/** A Secret may be a tenant's, so it leads to this machine only if the cluster is here too. */
export function connector(
  { osCloud, allowNetworks = [] }: Pick<CloudFlags, 'osCloud' | 'allowNetworks'>,
  { env }: Console,
  { cluster, onRequest }: { cluster?: Cluster; onRequest?: (record: RequestRecord) => void } = {},
): Connector {
  const trusted = osCloud !== undefined || (cluster && isOnThisMachine(cluster.server));
  return createConnector({
    policy: addressPolicy({
      allow: [...allowNetworks, ...(trusted ? ['127.0.0.0/8', '::1'] : [])],
      deny: [],
    }),
    clock: systemClock,
    log: silentLog,
    userAgent: `moorage/${VERSION}`,
    proxy: proxyFromEnv(env),
    onRequest,
  });
}

export function readOnlyConnector(...settings: Parameters<typeof connector>): Connector {
  const connect = connector(...settings);
  return (credentials) => readOnly(connect(credentials));
}

/** The result, or undefined once `onFailure` has heard why there is none. */
export function orElse<T>(attempt: Promise<T>, onFailure: (why: string) => unknown): Promise<T | undefined> {
  return attempt.catch((error: unknown) => void onFailure(messageOf(error)));
}
