import { setMaxListeners } from 'node:events';
import tls from 'node:tls';
import type { Clock } from '../../common/clock.ts';
import type { Log } from '../../common/log.ts';
import type { Api } from '../api.ts';
import { CloudError } from '../errors.ts';
import type { AddressPolicy } from './addresses.ts';
import { Budgets } from './budget.ts';
import { Answers, Shared } from './caches.ts';
import { certificatesIn, fingerprint, type Credentials } from './credentials.ts';
import { download } from './download.ts';
import type { Line, RequestRecord } from './exchange.ts';
import { Bounds, Gate } from './gate.ts';
import type { ProxySettings } from './proxy.ts';
import { openSession, type Discoverer, type Discoveries } from './session.ts';
import { Viewpoints } from './viewpoints.ts';
import { Transport, type Carrier, type TransportOptions } from './transport.ts';

export type { RequestRecord } from './exchange.ts';
export { proxyFromEnv, type ProxySettings } from './proxy.ts';

export const DEFAULT_CONCURRENCY = 16;

/** Clouds are upgraded while we run. */
const DISCOVERY_MAX_AGE_MS = 3_600_000;

export interface ConnectorOptions {
  policy: AddressPolicy;
  clock: Clock;
  log: Log;
  userAgent: string;
  /** PEM, for credentials that bring no `cacert`. */
  defaultCaCerts?: string;
  proxy?: ProxySettings;
  /** Requests at once to one host, uploads aside. */
  concurrency?: number;
  /** Requests a second to one cloud, under all credentials together. 0 is no limit. */
  qps?: number;
  onRequest?: (record: RequestRecord) => void;
  /** Called at the last moment before each request leaves, and stops it by throwing. */
  fence?: () => void;
  /** By default, sockets. */
  carrier?: (options: TransportOptions) => Carrier;
}

export interface Connection extends Api, Discoverer {
  /** Aborts what is in flight, and refuses what comes later. */
  close(): void;
}

export type Connector = (credentials: Credentials) => Connection;

/** Connections from one connector share each cloud's sockets, the bounds on concurrency and what was discovered. */
export function createConnector(options: ConnectorOptions): Connector {
  const { policy, clock, log, userAgent, onRequest, proxy = {}, concurrency = DEFAULT_CONCURRENCY } = options;
  if (!Number.isInteger(concurrency) || concurrency < 1) throw new Error('concurrency must be 1 or more');
  const defaults = options.defaultCaCerts
    ? certificatesIn(options.defaultCaCerts, 'the default CA bundle')
    : {};
  if (defaults.warning) log.warn({}, defaults.warning);
  const { carrier = (settings) => new Transport(settings) } = options;
  const bounds = new Bounds(concurrency);
  const budgets = new Budgets(clock, options.qps ?? 0);
  const viewpoints = new Viewpoints();
  const transports = new Shared<Carrier>((transport) => transport.close());
  const discoveries: Discoveries = {
    versions: new Answers(clock, DISCOVERY_MAX_AGE_MS),
    extensions: new Answers(clock, DISCOVERY_MAX_AGE_MS),
  };

  return (credentials) => {
    const lifetime = new AbortController();
    const closed = lifetime.signal;
    setMaxListeners(0, closed);
    const cloud = new URL(credentials.authUrl).origin;
    const { verify, cacert: ca = defaults.cacert, client, warning } = credentials;
    if (warning) log.warn({ cloud }, warning);

    const lane = fingerprint(credentials);
    const line: Line = {
      transport: transports.hold(`${cloud} ${verify} ${ca} ${client?.cert}`, closed, () =>
        carrier({ policy, proxy, clock, verify, ca, client, fence: options.fence }),
      ),
      gate: new Gate(bounds, lane, clock, closed),
      spend: (turn) => budgets.spend(cloud, lane, turn),
      closed,
      clock,
      log: log.child({ cloud }),
      userAgent,
      onRequest,
    };

    // An image may lie on the internet or beside the cloud, and `verify: false` speaks only of the cloud.
    let forDownloads: Carrier | undefined;
    const downloadTransport = () =>
      carrier({ policy, proxy, clock, verify: true, ca: ca && [...tls.rootCertificates, ca] });

    return {
      ...openSession(line, credentials, discoveries, viewpoints.of(credentials, closed)),
      download: (url) =>
        download(line, (forDownloads ??= transports.hold(`downloads ${ca}`, closed, downloadTransport)), url),
      close: () => lifetime.abort(new CloudError('unreachable', `the connection to ${cloud} was closed`)),
    };
  };
}
