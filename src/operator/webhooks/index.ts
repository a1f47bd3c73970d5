import type { IncomingMessage } from 'node:http';
import { createServer } from 'node:https';
import { convertedKinds } from '../../clusterapi/conversion/index.ts';
import { nameOf } from '../../engine/cache.ts';
import { hasStatus } from '../../kube/client.ts';
import { acceptOf, createObject, editObject, getObject, pathOf } from '../../kube/verbs.ts';
import { hostOf } from '../../openstack/connection/addresses.ts';
import { crdHeads, type InstalledCrds } from '../crds.ts';
import { drainer, listen, route, type Address, type Answer, type TlsPolicy } from '../http.ts';
import { isOurCrd } from '../kinds.ts';
import { repeat, type Surroundings } from '../surroundings.ts';
import { fromFolder, fromSecret, inMemory, type CertificateSource, type Serving } from './certificates.ts';
import * as registration from './registration.ts';
import * as reviews from './reviews.ts';

export interface WebhookOptions {
  /** Outside the cluster: where to listen, and where the API server is to call. Port 0 takes any free one. */
  url?: string;
  /** Inside it: the Service in front of the replicas. */
  service?: registration.Service;
  /** Where to listen, unless `url` says. */
  address?: Address;
  /** If it holds a certificate, that one is served. */
  certDir?: string;
  tls?: TlsPolicy;
}

export interface Webhooks {
  certificate(): Serving;
  /** Resolves when they can end without failing a request to the API server. */
  drain(): Promise<void>;
}

const UPKEEP_MS = 5000;
/** The API server converts a whole list in one review. */
const MAX_REVIEW_BYTES = 128 * 2 ** 20;

/**
 * Serves conversion and admission, and keeps the API server pointed at them. Returns undefined if the options
 * give it nothing to serve with.
 */
export async function serveWebhooks(
  around: Surroundings,
  options: WebhookOptions,
  crds: InstalledCrds | undefined,
): Promise<Webhooks | undefined> {
  const { client, clock, log, signal } = around;
  const url = options.url === undefined ? undefined : new URL(options.url);
  const source = sourceOf(around, options, url);
  if (!source) return undefined;

  let serving = await source(clock.now());
  const tls = () => ({ ...options.tls, cert: serving.cert, key: serving.key });
  const routes = {
    [registration.PATHS.conversion]: reviewer(reviews.reviewConversion),
    [registration.PATHS.specs]: reviewer(reviews.reviewSpec),
    [registration.PATHS.frozen]: reviewer(reviews.reviewFrozen),
    [registration.PATHS.identities]: reviewer((use: reviews.Admission) =>
      reviews.reviewIdentityUse(use, client),
    ),
  };
  const server = createServer(tls(), route(routes, log));
  // Longer than the API server keeps a connection, or it may send a review down one that we are closing.
  server.keepAliveTimeout = 120_000;
  const drain = drainer(server, clock);
  const address = url ? { host: hostOf(url), port: Number(url.port || 443) } : options.address;
  const port = await listen(server, address ?? { port: 9443 }, signal);
  if (url) url.port = String(port);
  log.info({ port }, 'serving webhooks');

  const place = url ? { url: url.origin } : options.service && { service: options.service };
  const register = registrar(around, crds);
  const announce = async () => {
    if (place) await register({ ...place, caBundle: serving.caBundle ?? (url && serving.cert) });
  };
  await announce();
  void repeat(around, { periodMs: UPKEEP_MS, failure: 'cannot keep the webhooks current' }, async () => {
    const former = serving;
    serving = await source(clock.now());
    if (serving.cert !== former.cert) server.setSecureContext(tls());
    await announce();
  });
  return { certificate: () => serving, drain };
}

function sourceOf({ client }: Surroundings, { certDir, service }: WebhookOptions, url?: URL) {
  const given: CertificateSource | undefined = certDir === undefined ? undefined : fromFolder(certDir);
  return given ?? (url ? inMemory([hostOf(url)]) : service && fromSecret(client, service));
}

function reviewer<Request>(review: (request: Request) => object | Promise<object>) {
  return async (incoming: IncomingMessage): Promise<Answer> => {
    const chunks: Buffer[] = [];
    let size = 0;
    for await (const chunk of incoming as AsyncIterable<Buffer>) {
      if ((size += chunk.length) > MAX_REVIEW_BYTES)
        return { status: 413, body: 'the review is too large\n' };
      chunks.push(chunk);
    }
    const { request, ...envelope } = JSON.parse(Buffer.concat(chunks).toString()) as {
      request: Request & { uid: string };
    };
    const response = { uid: request.uid, ...(await review(request)) };
    return { type: 'application/json', body: JSON.stringify({ ...envelope, response }) };
  };
}

/** Points our CRDs and the webhook configuration at a target, and again whenever somebody has applied them anew. */
function registrar({ client }: Surroundings, crds: InstalledCrds | undefined) {
  /** A CRD is too large to read each time, so we remember which of its generations we have pointed where. */
  const pointed = new Map<string, string>();

  async function pointCrds(target: registration.Target): Promise<void> {
    const body = { spec: { conversion: registration.conversionVia(target) } };
    for (const name of convertedKinds.map(nameOf)) {
      const crd = crds?.(name);
      const gist = ({ uid, generation } = crd?.metadata ?? { name }) =>
        JSON.stringify([uid, generation, target]);
      if (!crd || !isOurCrd(crd) || pointed.get(name) === gist()) continue;
      const patched = await client.request<typeof crd>({
        method: 'PATCH',
        path: pathOf(crdHeads, { name }),
        contentType: 'application/merge-patch+json',
        accept: acceptOf(crdHeads),
        body,
      });
      pointed.set(name, gist(patched.metadata));
    }
  }

  async function pointAdmission(target: registration.Target): Promise<void> {
    const kind = registration.webhookConfigurations;
    const wanted = registration.webhookConfiguration(target);
    const current = await getObject(client, kind, wanted.metadata);
    if (!current) {
      await createObject(client, kind, wanted);
      return;
    }
    await editObject(client, kind, current, (latest) => ({
      ...latest,
      webhooks: wanted.webhooks?.map((webhook) => {
        const installed = latest.webhooks?.find(({ name }) => name === webhook.name);
        // Inside the cluster the rules belong to whatever installed us.
        const rules = 'url' in target || !installed ? webhook : {};
        return { ...installed, ...rules, name: webhook.name, clientConfig: webhook.clientConfig };
      }),
    }));
  }

  return async (target: registration.Target): Promise<void> => {
    if (target.caBundle === undefined) return;
    await pointCrds(target);
    await pointAdmission(target).catch((error: unknown) => {
      if (!hasStatus(error, 409)) throw error; // Another replica was first.
    });
  };
}
