import { collectDefaultMetrics, Counter, Gauge, Histogram, Registry } from 'prom-client';
import type { Clock } from '../common/clock.ts';
import { groupBy, unique } from '../common/collections.ts';
import { conditionOf, isTrue, type Condition } from '../engine/conditions.ts';
import type { Engine } from '../engine/engine.ts';
import { publishedBy } from '../engine/published-causes.ts';
import { isDeleting, type KubeObject } from '../kube/objects.ts';
import type { Clouds } from '../openstack/clouds.ts';
import type { RequestRecord } from '../openstack/connection/index.ts';
import { isFailure, type Instrument } from './instruments.ts';
import { VERSION } from './version.ts';

/** What is read at each scrape. */
export interface Gauges {
  readonly leading: boolean;
  readonly objections: readonly string[];
  /** Undefined while the controllers do not run. */
  readonly engine: Engine | undefined;
  readonly clouds: Clouds | undefined;
}

const STATES = ['available', 'pending', 'failed', 'deleting'] as const;
const SECONDS = [0.01, 0.05, 0.25, 1, 2.5, 10, 30, 120];

export function createMetrics(gauges: Gauges, clock: Clock): Instrument & { registry: Registry } {
  const registry = new Registry();
  collectDefaultMetrics({ register: registry, eventLoopMonitoringPrecision: 250 });
  const about = (name: string, help: string, ...labelNames: string[]) => ({
    name,
    help,
    labelNames,
    registers: [registry],
  });
  const gauge = (config: ReturnType<typeof about>, collect: (gauge: Gauge) => void): Gauge =>
    new Gauge({
      ...config,
      collect() {
        this.reset();
        collect(this);
      },
    });

  gauge(about('moorage_build_info', 'Always 1.', 'version'), (it) => it.set({ version: VERSION }, 1));
  gauge(about('moorage_leader', '1 on the replica that leads.'), (it) => it.set(Number(gauges.leading)));
  gauge(about('moorage_objections', 'Reasons for which the operator refuses to act.'), (it) =>
    it.set(gauges.objections.length),
  );
  gauge(about('moorage_backlog', 'Reconciles that are queued or under way.'), (it) =>
    it.set(gauges.engine?.backlog ?? 0),
  );
  gauge(
    about('moorage_mirror_age_seconds', 'The age of the oldest answer from OpenStack that is in use.'),
    (it) => it.set((gauges.clouds?.staleMs ?? 0) / 1000),
  );
  gauge(about('moorage_objects', 'Objects that this replica looks after.', 'kind', 'state'), (it) => {
    for (const [kind, objects] of gauges.engine?.objects() ?? []) {
      const byState = groupBy(objects, stateOf);
      for (const state of STATES) it.set({ kind: kind.kind, state }, byState.get(state)?.length ?? 0);
    }
  });

  gauge(
    about('moorage_object_causes', 'Unsettled objects that have a cause of this code.', 'kind', 'code'),
    (it) => {
      for (const [{ kind }, objects] of gauges.engine?.objects() ?? []) {
        const codes = objects.flatMap((object) => unique(publishedBy(object).map(({ code }) => code)));
        for (const code of codes) it.inc({ kind, code });
      }
    },
  );

  const reconciles = new Counter(
    about('moorage_reconciles_total', 'Reconciles ended.', 'controller', 'outcome'),
  );
  const reconcileSeconds = new Histogram({
    ...about('moorage_reconcile_duration_seconds', 'How long a reconcile took.', 'controller'),
    buckets: SECONDS,
  });
  const requests = new Counter(
    about(
      'moorage_openstack_requests_total',
      'Requests sent. The code is 0 where no reply came.',
      'service',
      'method',
      'code',
    ),
  );
  const requestSeconds = new Histogram({
    ...about('moorage_openstack_request_duration_seconds', 'How long OpenStack took to reply.', 'service'),
    buckets: SECONDS,
  });
  const capo = {
    total: new Counter(about('capo_openstack_api_requests_total', 'Requests sent.', 'request')),
    errors: new Counter(about('capo_openstack_api_request_errors_total', 'Requests that failed.', 'request')),
    seconds: new Histogram(
      about('capo_openstack_api_request_duration_seconds', 'How long they took.', 'request'),
    ),
  };

  return {
    registry,
    async around({ name: controller }, _object, run) {
      const began = clock.elapsed();
      const outcome = await run();
      reconcileSeconds.observe({ controller }, (clock.elapsed() - began) / 1000);
      reconciles.inc({ controller, outcome: outcome.state });
      return outcome;
    },
    onRequest(record) {
      const { service, method, status, ms } = record;
      requests.inc({ service, method, code: status });
      requestSeconds.observe({ service }, ms / 1000);
      const request = capoName(record);
      capo.total.inc({ request });
      capo.errors.inc({ request }, Number(isFailure(record)));
      capo.seconds.observe({ request }, ms / 1000);
    },
  };
}

function stateOf(object: KubeObject): (typeof STATES)[number] {
  if (isDeleting(object)) return 'deleting';
  const { status } = object as { status?: { conditions?: Condition[]; ready?: boolean } };
  const progress = conditionOf({ status }, 'Progressing');
  if (progress && !['Success', 'Progressing'].includes(progress.reason)) return 'failed';
  const ready = conditionOf({ status }, 'Ready');
  if (ready?.status === 'False' && /Fail|Error|Invalid/.test(ready.reason)) return 'failed';
  return isTrue({ status }, 'Available') || ready?.status === 'True' || status?.ready
    ? 'available'
    : 'pending';
}

const CAPO_NOUNS: Record<string, string> = {
  floatingip: 'floating_ip',
  os_interface: 'server_os_interface',
  os_server_group: 'server_group',
  os_availability_zone: 'availability_zone',
  extension: 'network_extension',
  listener: 'loadbalancer_listener',
  pool: 'loadbalancer_pool',
  member: 'loadbalancer_member',
  healthmonitor: 'loadbalancer_healthmonitor',
};

const CAPO_VERBS: Record<string, string> = {
  POST: 'create',
  PUT: 'update',
  PATCH: 'update',
  DELETE: 'delete',
};

/** The `request` label as CAPO's dashboards know it, such as `port_create`. */
function capoName({ resource, method, isList }: RequestRecord): string {
  const noun = resource.replaceAll('-', '_').replace(/s$/, '');
  return `${CAPO_NOUNS[noun] ?? noun}_${CAPO_VERBS[method] ?? (isList ? 'list' : 'get')}`;
}
