import { createServer, type IncomingMessage } from 'node:http';
import { createServer as createSecureServer } from 'node:https';
import type { Registry } from 'prom-client';
import { selfSignedCertificate, type Certificate } from '../common/certificates.ts';
import { Answers } from '../openstack/connection/caches.ts';
import { isAllowed, whoHolds } from './access.ts';
import { listen, route, type Address, type Answer, type TlsPolicy } from './http.ts';
import type { Surroundings } from './surroundings.ts';

export interface MetricsOptions {
  address: Address;
  /** HTTPS, and only for those whom the API server allows to `get` the URL /metrics. */
  secure: boolean;
  tls?: TlsPolicy;
}

const VERDICT_MS = 30_000;

/** Returns the port. */
export async function serveMetrics(
  { client, clock, log, signal }: Surroundings,
  { address, secure, tls }: MetricsOptions,
  registry: Registry,
  certificate: Certificate | undefined,
): Promise<number> {
  const metrics = async (): Promise<Answer> => ({
    type: registry.contentType,
    body: await registry.metrics(),
  });
  if (!secure) return listen(createServer(route({ '/metrics': metrics }, log)), address, signal);

  const verdicts = new Answers<Answer | undefined>(clock, VERDICT_MS);
  async function refusalOf(token: string | undefined): Promise<Answer | undefined> {
    const user = token && (await whoHolds(client, token));
    if (!user) return { status: 401, body: 'Unauthorized\n' };
    const allowed = await isAllowed(client, user, {
      nonResourceAttributes: { path: '/metrics', verb: 'get' },
    });
    return allowed ? undefined : { status: 403, body: `${user.username} may not get /metrics\n` };
  }
  async function guarded({ headers }: IncomingMessage): Promise<Answer> {
    const token = /^Bearer (\S+)$/i.exec(headers.authorization ?? '')?.[1];
    return (await verdicts.get(token ?? '', () => refusalOf(token))) ?? metrics();
  }
  const { cert, key } =
    certificate ?? (await selfSignedCertificate({ names: ['localhost', '127.0.0.1'], days: 365 }));
  return listen(
    createSecureServer({ ...tls, cert, key }, route({ '/metrics': guarded }, log)),
    address,
    signal,
  );
}
