// The troubleshooting page, from the table of causes.
import type { Entry } from '../../causes/entry.ts';
import { SECTIONS } from '../../causes/index.ts';
import { remedyOf } from '../../causes/remedies.ts';
import { paragraphs, table } from './markdown.ts';

const INTRODUCTION = `\`kubectl get openstack\` shows each object's message, and [\`moorage why\`](commands.md#why) follows it to the deepest
cause. [\`moorage doctor\`](commands.md#doctor) checks the credentials and the cloud. If objects have no status at all,
read the operator's [\`/readyz\`](operating.md#readiness-and-refusals), and check \`--namespace\`, \`--watch-filter\` and
[pause](cluster-api.md#pause).

An object that is not settled lists why in \`status.causes\`. Match on a cause's \`code\`, since its sentence may change:

\`\`\`sh
kubectl get openstack -o custom-columns='KIND:.kind,NAME:.metadata.name,CAUSES:.status.causes[*].code'
\`\`\``;

const OUTLOOKS = [
  ['working', '`Progressing`', 'It waits, and goes on by itself.'],
  ['stuck', '`Progressing`', 'It waits for somebody to act.'],
  [
    'retrying',
    '`TransientError`',
    "It failed, and is retried. The cloud's operator will want the request ID.",
  ],
  [
    'failed',
    '`InvalidConfiguration`, `UnrecoverableError`',
    'For the first, the spec or the Secret must change. For the second, the cloud must. A deletion is still retried.',
  ],
];

const SCENE = { it: 'the object', source: 'the object', place: 'the field', secret: 'its Secret' };

const inCapitals = (template: string) =>
  template.replace(/\{(\w+)\}/g, (_, word: string) => word.toUpperCase());

function row([code, entry]: [string, Entry]): string[] {
  const facts = [...entry.says.matchAll(/(?<=\{)\w+/g), ...(entry.also ?? [])].map(String);
  const values = Object.fromEntries(facts.map((fact) => [fact, fact.toUpperCase()]));
  const message = /^\{\w+\}$/.test(entry.says) ? '' : `\`${inCapitals(entry.says)}\``;
  return [`\`${code}\``, entry.outlook, message, entry.means, remedyOf(entry, { ...values, ...SCENE })];
}

export function troubleshootingPage(): string {
  return paragraphs([
    '# Troubleshooting',
    INTRODUCTION,
    table(['Outlook', 'Reason of the `Progressing` condition', 'Meaning'], OUTLOOKS),
    "A code with no message below has the cloud's own, or one of several.",
    ...Object.entries(SECTIONS).flatMap(([heading, entries]) => [
      `## ${heading}`,
      table(['Code', 'Outlook', 'Message', 'Meaning', 'What to do'], Object.entries(entries).map(row)),
    ]),
  ]);
}
