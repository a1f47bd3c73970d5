import { groupBy, unique } from '../../../common/collections.ts';
import { SERVICES } from '../../../openstack/descriptors/index.ts';
import { findingLines, type Finding } from '../../files/findings.ts';
import type { Style, Terminal } from '../../shared/terminal.ts';
import type { Demand } from './quota.ts';
import { changesNothing, type Action, type FieldChange, type Step } from './steps.ts';

const LOOKS: Record<Action, [sign: string, style: Style, tally: string]> = {
  create: ['+', 'green', 'to create'],
  adopt: ['<', 'cyan', 'to adopt'],
  import: ['<', 'cyan', 'to import'],
  update: ['~', 'yellow', 'to update'],
  replace: ['±', 'red', 'to replace'],
  delete: ['-', 'red', 'to delete'],
  detach: ['-', 'magenta', 'to detach'],
  store: ['·', 'dim', 'only to store'],
  wait: ['○', 'yellow', 'waiting'],
  refuse: ['✗', 'red', 'refused'],
  stray: ['?', 'magenta', 'no longer in the files'],
  none: ['!', 'magenta', 'unchanged'],
};

export interface Plan {
  steps: Step[];
  quotas?: Demand[];
  findings?: Finding[];
}

export function planLines(
  { steps, quotas: demands = [], findings = [] }: Plan,
  terminal: Terminal,
): string[] {
  const told = steps.filter(({ action, drift }) => action !== 'none' || drift.length > 0);
  const inSeveral = unique(steps.flatMap(({ namespace }) => namespace ?? [])).length > 1;
  const byAction = groupBy(steps, ({ action }) => action as string);
  const tally = Object.entries(LOOKS).flatMap(([action, [, , words]]) =>
    byAction.has(action) ? [`${byAction.get(action)?.length} ${words}`] : [],
  );
  const verdict = steps.every(changesNothing) ? 'No change' : 'Plan';
  return [
    told.flatMap((step) => stepLines(step, inSeveral, terminal)),
    demands.flatMap((demand) => demandLines(demand, terminal)),
    findings.flatMap((finding) => findingLines(finding, terminal)),
    terminal.wrap(`${terminal.paint(`${verdict}:`, 'bold')} ${tally.join(', ')}.`),
  ]
    .filter((block) => block.length > 0)
    .flatMap((block, n) => (n === 0 ? block : ['', ...block]));
}

export function stepLines(step: Step, withNamespace: boolean, terminal: Terminal): string[] {
  const { kind, namespace, name, action, id, cloudName, partOf } = step;
  const [sign, style] = LOOKS[action];
  const about = [
    withNamespace && namespace && `in ${namespace}`,
    cloudName && cloudName !== name && JSON.stringify(cloudName),
    action !== 'store' && id,
    partOf && `of ${partOf}`,
  ].filter(Boolean);
  const lead = `${terminal.paint(`${sign} ${(action === 'none' ? 'drift' : action).padEnd(6)}`, style)} `;
  const title =
    `${terminal.paint(`${kind}/${name}`, 'bold')} ${terminal.paint(about.join(' '), 'dim')}`.trimEnd();
  const detail = (painted: string) => terminal.wrap(painted, '    ', '    ');
  const drifted = ({ field, from, to }: FieldChange) =>
    terminal.paint(`${field} is ${from}, not ${to}, and stays so`);
  return [
    ...terminal.wrap(title, lead),
    ...step.changes.flatMap(({ field, from, to }) =>
      detail(`${terminal.paint(field)}: ${terminal.paint(from, 'red')} → ${terminal.paint(to, 'green')}`),
    ),
    ...(step.disruptions ?? []).flatMap((what) =>
      detail(terminal.paint(`Disruptive: ${what} interrupts it.`, 'red')),
    ),
    ...step.drift.map(drifted).flatMap(detail),
    ...step.messages.map((message) => terminal.paint(message)).flatMap(detail),
  ];
}

function demandLines({ service, name, needed, used, limit, fits }: Demand, terminal: Terminal): string[] {
  const lead = fits ? terminal.paint('✓ quota  ', 'green') : terminal.paint('✗ quota  ', 'red');
  const text = `${SERVICES[service].name} ${name}: needs ${needed}, and ${Math.max(limit - used, 0)} of ${limit} are free`;
  return terminal.wrap(terminal.paint(text), lead);
}
