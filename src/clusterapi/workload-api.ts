// Reads from a workload cluster's API, with the kubeconfig that Cluster API keeps for it. A tenant can write that
// Secret, so it chooses no file, program or proxy, and nothing of a failed reply but its status is repeated.
import { messageOf } from '../common/log.ts';
import { readYaml } from '../common/yaml.ts';
import type { Context } from '../engine/controller.ts';
import { Interruption, refuse } from '../engine/outcome.ts';
import { secretText, type Kind, type ObjectOf, type Secret } from '../kube/objects.ts';
import { pathOf } from '../kube/verbs.ts';
import { Deadline, unlessAborted } from '../openstack/connection/deadline.ts';
import type { Carrier, TlsSettings } from '../openstack/connection/transport.ts';
import {
  fieldsOf,
  httpUrl,
  parseJson,
  printable,
  recordsOf,
  textOf,
} from '../openstack/connection/untrusted.ts';
import { isFault } from '../openstack/errors.ts';
import type { ProviderOptions } from './options.ts';

const DEADLINE_MS = 5000;
/** After a silence, reads fail at once for this long, so that the cluster's other work is not slowed by each. */
const HOLD_OFF_MS = 30_000;
const PAGE = 500;
/** Of all the pages of one list. */
const MOST_BYTES = 64 * 2 ** 20;

/**
 * These reads subscribe to nothing. A failure ends the run with `WorkloadAPIFailed` or `KubeconfigUnusable`.
 * The objects are whatever the server sent: rely on no field's type.
 */
export interface WorkloadApi {
  get<K extends Kind>(kind: K, name: string, namespace?: string): Promise<ObjectOf<K> | undefined>;
  /** Without a namespace, in all. */
  list<K extends Kind>(kind: K, namespace?: string): Promise<ObjectOf<K>[]>;
}

/** Until when each version of a kubeconfig is left alone, and why. */
const silences = new WeakMap<Secret, { until: number; said: string }>();

/** Undefined while the cluster has no kubeconfig, and in a command, which dials no workload cluster. */
export async function openWorkloadApi(
  ctx: Pick<Context, 'secret' | 'clock' | 'signal'>,
  { dialWorkload }: Pick<ProviderOptions, 'dialWorkload'>,
  clusterName: string,
): Promise<WorkloadApi | undefined> {
  const secret = dialWorkload && (await ctx.secret(`${clusterName}-kubeconfig`));
  if (!secret) return undefined;
  const { root, tls, headers } = accessIn(secret);

  /** One read, over a connection of its own. `work` may ask for several pages. */
  const read = async <T>(work: (ask: Ask) => Promise<T>): Promise<T> => {
    const silence = silences.get(secret);
    if (silence && ctx.clock.elapsed() < silence.until) failed(silence.said);
    const deadline = new Deadline(ctx.clock, ctx.signal);
    const { signal } = deadline;
    let carrier: Carrier | undefined;
    let size = 0;
    const ask: Ask = async (path) => {
      carrier ??= dialWorkload(tls);
      const reply = await carrier.send(new URL(root + path), { method: 'GET', headers, signal });
      const chunks: Buffer[] = [];
      for await (const chunk of reply.body as AsyncIterable<Buffer>) {
        if ((size += chunk.length) > MOST_BYTES) failed('the reply is larger than the limit of 64 MiB');
        chunks.push(chunk);
      }
      return { status: reply.statusCode, body: fieldsOf(parseJson(Buffer.concat(chunks).toString())) };
    };
    try {
      deadline.allow(DEADLINE_MS, 'reply');
      return await unlessAborted(signal, work(ask));
    } catch (error) {
      if (error instanceof Interruption) throw error;
      const said = printable(messageOf(error));
      if (isFault(error, 'misconfigured')) unusable(secret, said);
      if (signal.aborted) silences.set(secret, { until: ctx.clock.elapsed() + HOLD_OFF_MS, said });
      return failed(said);
    } finally {
      deadline.end();
      carrier?.close();
    }
  };

  return {
    get: <K extends Kind>(kind: K, name: string, namespace?: string) =>
      read(async (ask) => {
        const { status, body } = await ask(pathOf(kind, { namespace, name }));
        // A proxy can answer 404 too.
        if (status === 404 && body.reason === 'NotFound') return undefined;
        if (status !== 200 || body.kind !== kind.kind) failed(`it answered ${status}, with no ${kind.kind}`);
        return withMetadata<K>(body);
      }),
    list: <K extends Kind>(kind: K, namespace?: string) =>
      read(async (ask) => {
        const items: ObjectOf<K>[] = [];
        let next = '';
        do {
          const query = new URLSearchParams({ limit: String(PAGE), ...(next && { continue: next }) });
          const { status, body } = await ask(`${pathOf(kind, { namespace })}?${query.toString()}`);
          if (status !== 200 || body.kind !== `${kind.kind}List`)
            failed(`it answered ${status}, with no list of ${kind.plural}`);
          for (const item of recordsOf(body.items)) items.push(withMetadata<K>(item));
          next = textOf(fieldsOf(body.metadata).continue);
        } while (next);
        return items;
      }),
  };
}

type Ask = (path: string) => Promise<{ status: number; body: Record<string, unknown> }>;

function withMetadata<K extends Kind>(object: Record<string, unknown>): ObjectOf<K> {
  const metadata = fieldsOf(object.metadata);
  return { ...object, metadata: { ...metadata, name: textOf(metadata.name) } } as ObjectOf<K>;
}

function failed(said: string): never {
  return refuse({ code: 'WorkloadAPIFailed', said });
}

function unusable({ metadata }: Secret, problem: string): never {
  return refuse({ code: 'KubeconfigUnusable', secretName: metadata.name, problem });
}

const NOT_FOLLOWED = [
  'certificate-authority',
  'proxy-url',
  'client-certificate',
  'client-key',
  'tokenFile',
  'exec',
  'auth-provider',
];

/** The current context of the kubeconfig under the key `value`. */
function accessIn(secret: Secret) {
  let config: Record<string, unknown>;
  try {
    config = fieldsOf(readYaml(secretText(secret, 'value') ?? '', 'value')[0]?.value);
  } catch (error) {
    return unusable(secret, messageOf(error));
  }
  const entry = (key: string, wanted: unknown) =>
    fieldsOf(recordsOf(config[`${key}s`]).find(({ name }) => name === wanted)?.[key]);
  const context = entry('context', config['current-context']);
  const [cluster, user] = [entry('cluster', context.cluster), entry('user', context.user)];

  const server = httpUrl(textOf(cluster.server));
  if (server?.protocol !== 'https:') unusable(secret, 'its current context names no https server');
  const refused = NOT_FOLLOWED.find((key) => cluster[key] || user[key]);
  if (refused) unusable(secret, `it has ${refused}, which is not followed`);

  const decoded = (base64: unknown) => Buffer.from(textOf(base64), 'base64').toString() || undefined;
  const token = textOf(user.token).trim();
  const tls: TlsSettings = {
    verify: cluster['insecure-skip-tls-verify'] !== true,
    ca: decoded(cluster['certificate-authority-data']),
    client: { cert: decoded(user['client-certificate-data']), key: decoded(user['client-key-data']) },
    servername: textOf(cluster['tls-server-name']) || undefined,
  };
  return {
    root: server.origin + server.pathname.replace(/\/+$/, ''),
    tls,
    headers: { accept: 'application/json', ...(token && { authorization: `Bearer ${token}` }) },
  };
}
