// Prometheus alert rules and a Grafana dashboard. A test holds both to the metrics that are really exported.
import { writeYaml } from '../../common/yaml.ts';

function alert(name: string, severity: string, wait: string, expr: string, summary: string) {
  return { alert: `Moorage${name}`, expr, for: wait, labels: { severity }, annotations: { summary } };
}

const requests = (filter = '') =>
  `sum by (namespace, job, service) (rate(moorage_openstack_requests_total${filter}[10m]))`;
const objects = (state: string) => `sum by (namespace, job, kind) (moorage_objects{state="${state}"}) > 0`;

const ALERTS = [
  alert('Down', 'critical', '5m', 'absent(moorage_build_info)', 'No replica of Moorage can be scraped.'),
  alert(
    'HasNoLeader',
    'critical',
    '5m',
    'max by (namespace, job) (moorage_leader) == 0',
    'No replica holds the Lease, so nothing is reconciled.',
  ),
  alert(
    'RefusesToAct',
    'critical',
    '5m',
    'max by (namespace, job) (moorage_objections) > 0',
    'ORC or CAPO is running, or the CRDs are not those of this release. /readyz and the log say which.',
  ),
  alert(
    'Backlog',
    'warning',
    '15m',
    'max by (namespace, job) (moorage_backlog) > 500',
    '{{ $value }} reconciles are waiting for their turn.',
  ),
  alert(
    'ObjectsFailed',
    'warning',
    '15m',
    objects('failed'),
    '{{ $value }} objects of kind {{ $labels.kind }} have failed. `moorage why` names the cause.',
  ),
  alert(
    'DeletionsStuck',
    'warning',
    '1h',
    objects('deleting'),
    'Objects of kind {{ $labels.kind }} have been waiting for deletion for an hour.',
  ),
  alert(
    'CloudErrors',
    'warning',
    '10m',
    `${requests('{code=~"0|429|5.."}')} / ${requests()} > 0.2`,
    'More than a fifth of the requests to the {{ $labels.service }} service fail or go unanswered.',
  ),
];

const JOB = 'job=~"$job"';
const rate = (by: string, metric: string, filter = '') =>
  `sum by (${by}) (rate(moorage_${metric}{${JOB}${filter}}[$__rate_interval]))`;
const slowest = (by: string, metric: string) =>
  `histogram_quantile(0.95, ${rate(`le, ${by}`, `${metric}_bucket`)})`;
const own = (metric: string) => `${metric} and on (job, instance) moorage_build_info{${JOB}}`;

const PANELS: [title: string, unit: string, legend: string, expr: string][] = [
  ['Objects by state', 'short', 'state', `sum by (state) (moorage_objects{${JOB}})`],
  [
    'Objects not available',
    'short',
    'kind',
    `sum by (kind) (moorage_objects{${JOB},state!="available"}) > 0`,
  ],
  ['Backlog', 'short', 'instance', `moorage_backlog{${JOB}}`],
  ['Age of the oldest answer from OpenStack', 's', 'instance', `moorage_mirror_age_seconds{${JOB}}`],
  ['Reconciles', 'ops', 'outcome', rate('outcome', 'reconciles_total')],
  ['Failed reconciles', 'ops', 'controller', rate('controller', 'reconciles_total', ',outcome="failed"')],
  ['Reconcile time, 95th percentile', 's', 'controller', slowest('controller', 'reconcile_duration_seconds')],
  ['OpenStack requests', 'reqps', 'service', rate('service', 'openstack_requests_total')],
  ['OpenStack errors', 'reqps', 'code', rate('code', 'openstack_requests_total', ',code!~"2..|3..|404"')],
  [
    'OpenStack time, 95th percentile',
    's',
    'service',
    slowest('service', 'openstack_request_duration_seconds'),
  ],
  ['Leader', 'short', 'instance', `moorage_leader{${JOB}}`],
  ['Memory', 'bytes', 'instance', own('process_resident_memory_bytes')],
  ['CPU', 'percentunit', 'instance', own('rate(process_cpu_seconds_total[$__rate_interval])')],
];

function dashboard() {
  const datasource = { type: 'prometheus', uid: '${datasource}' };
  const jobs = { query: 'label_values(moorage_build_info, job)', refresh: 2, multi: true, includeAll: true };
  return {
    uid: 'moorage',
    title: 'Moorage',
    schemaVersion: 39,
    refresh: '30s',
    time: { from: 'now-3h', to: 'now' },
    templating: {
      list: [
        { name: 'datasource', type: 'datasource', query: 'prometheus' },
        { name: 'job', type: 'query', datasource, ...jobs },
      ],
    },
    panels: PANELS.map(([title, unit, legend, expr], index) => ({
      id: index + 1,
      type: 'timeseries',
      title,
      datasource,
      gridPos: { x: (index % 3) * 8, y: Math.floor(index / 3) * 8, w: 8, h: 8 },
      fieldConfig: { defaults: { unit, min: 0 }, overrides: [] },
      targets: [{ refId: 'A', expr, legendFormat: `{{${legend}}}` }],
    })),
  };
}

export function monitoringFiles(): Record<string, string> {
  return {
    'alerts.yaml': writeYaml([{ groups: [{ name: 'moorage', rules: ALERTS }] }]),
    'dashboard.json': `${JSON.stringify(dashboard(), undefined, 2)}\n`,
  };
}
