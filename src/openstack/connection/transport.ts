import { lookup } from 'node:dns/promises';
import { isIP, type LookupFunction } from 'node:net';
import type { Readable } from 'node:stream';
import { createSecureContext, type ConnectionOptions } from 'node:tls';
import type { Dispatcher } from 'undici';
import type { Clock } from '../../common/clock.ts';
import { Agent, ProxyAgent } from '../../common/undici.ts';
import { CloudError } from '../errors.ts';
import { hostOf, type AddressPolicy } from './addresses.ts';
import { Answers } from './caches.ts';
import { proxyFor, type ProxySettings } from './proxy.ts';

export interface TlsSettings {
  verify: boolean;
  /** Trusted in place of the system's authorities. */
  ca?: string | string[];
  /** The certificate to show, in PEM. */
  client?: { cert?: string; key?: string };
  /** The name that the server's certificate must have, if not the URL's. */
  servername?: string;
}

export interface TransportOptions extends TlsSettings {
  policy: AddressPolicy;
  proxy: ProxySettings;
  clock: Clock;
  fence?: () => void;
}

export interface Outgoing {
  method: string;
  headers: Record<string, string>;
  body?: string | Readable;
  signal: AbortSignal;
}

/** What takes a request to its server. */
export type Carrier = Pick<Transport, 'send' | 'close'>;

const KEEP_ALIVE_MS = 15_000;
const PROXIED_CHECK_MS = 60_000;

/** Kept-alive connections under one TLS setting, to no address that the policy refuses. */
export class Transport {
  readonly #options: TransportOptions;
  readonly #tls: ConnectionOptions;
  /** By proxy; the direct one is under undefined. */
  readonly #dispatchers = new Map<string | undefined, Dispatcher>();
  readonly #proxiedHosts: Answers<void>;

  constructor(options: TransportOptions) {
    const { verify, ca, client, servername, clock } = options;
    this.#options = options;
    // As in Go, whatever is in the bundle is an anchor: an intermediate too, or the server's own certificate.
    const trust = (ca || client) && {
      secureContext: createSecureContext({ ca, ...client, allowPartialTrustChain: true }),
    };
    this.#tls = { rejectUnauthorized: verify, ...(servername && { servername }), ...trust };
    this.#proxiedHosts = new Answers(clock, PROXIED_CHECK_MS);
  }

  /** Follows no redirect and sets no deadline. The URL's userinfo is not sent. */
  async send(url: URL, outgoing: Outgoing): Promise<Dispatcher.ResponseData> {
    const host = hostOf(url);
    const proxy = proxyFor(this.#options.proxy, url);
    // A socket skips its lookup for a literal address.
    if (isIP(host)) this.#check(host, [host]);
    else if (proxy) await this.#proxiedHosts.get(host, () => this.#checkProxied(host));

    outgoing.signal.throwIfAborted();
    this.#options.fence?.();
    return this.#dispatcher(proxy).request({
      ...outgoing,
      origin: url.origin,
      path: url.pathname + url.search,
      headersTimeout: 0,
      bodyTimeout: 0,
      // Otherwise undici may send a PUT or DELETE again by itself.
      idempotent: false,
      // And it would close the connection after each HEAD.
      reset: outgoing.method === 'HEAD' ? false : undefined,
    });
  }

  close(): void {
    for (const dispatcher of this.#dispatchers.values()) dispatcher.destroy(() => {});
    this.#dispatchers.clear();
  }

  #dispatcher(proxy: string | undefined): Dispatcher {
    const keepAliveTimeout = KEEP_ALIVE_MS;
    const dispatcher =
      this.#dispatchers.get(proxy) ??
      (proxy
        ? new ProxyAgent({ uri: proxy, proxyTunnel: false, requestTls: this.#tls, keepAliveTimeout })
        : new Agent({
            connect: { ...this.#tls, lookup: this.#lookup, autoSelectFamily: true },
            keepAliveTimeout,
          }));
    this.#dispatchers.set(proxy, dispatcher);
    return dispatcher;
  }

  /** The socket dials the very addresses that were checked, so a name cannot change its answer in between. */
  readonly #lookup: LookupFunction = (host, options, callback) => {
    lookup(host, { ...options, all: true })
      .then((found) => {
        this.#check(
          host,
          found.map(({ address }) => address),
        );
        return found.filter(({ address }) => this.#options.policy.permits(address));
      })
      .then(
        (permitted) => callback(null, permitted),
        (error: Error) => callback(error, []),
      );
  };

  /** The proxy resolves names itself, and may know some that we do not. We refuse what we can see is refused. */
  async #checkProxied(host: string): Promise<void> {
    const found = await lookup(host, { all: true }).catch(() => []);
    for (const { address } of found) this.#check(host, [address]);
  }

  #check(host: string, addresses: string[]): void {
    if (addresses.some((address) => this.#options.policy.permits(address))) return;
    const what = isIP(host) ? host : `${host} (${addresses.join(', ')})`;
    throw new CloudError(
      'misconfigured',
      `${what} is in a network that the operator does not dial; see its --allow-networks and --deny-networks`,
      { particular: 'NetworkRefused' },
    );
  }
}
