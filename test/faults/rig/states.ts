// The state of a world, in a form that two runs can share: one line for each fact, with no ID, time or address.
import { ensure } from '../../../src/common/collections.ts';
import { isRecord } from '../../../src/common/json.ts';
import { OWNERSHIP } from '../../../src/resources/ownership.ts';

/** Fields that tell how, when or how often, and not what. */
const HISTORY = new RegExp(
  '^(revision|revision_number|revisionNumber|appliedDigest|applied|usedBefore|downloadAttempts|generation|observedGeneration|' +
    'resourceVersion|uid|hostId|hostID|secrets|links|standard_attr_id|dns_assignment|.*segmentation_id|OS-EXT-SRV-ATTR:.*)$',
);

const MASKS = [
  [/\d{4}-\d\d-\d\dT[\d:.]+Z?/g, '<time>'],
  [/fa:16:3e(:\w\w){3}/g, '<mac>'],
  [/\b(\d+\.\d+\.\d+\.)\d+\b(?!\/(?!32))/g, '$1x'],
  [/\b(2001:db8:)[\da-f:]+/g, '$1x'],
  [/"[\da-f]{20}"/g, '<mark>'],
  // The name of a child may have an address in it, after a port, and ends in a digest of what came before.
  [/(-\d+){4}(?=-)(?!-\d+-)/g, '-<address>'],
  [/-[\da-f]{5}\b/g, '-<digest>'],
];
/** Such a name is cut short, in the middle of the ID that follows the address. */
const IPV6_IN_NAME = /-2001-db8-[\da-f-]+/g;
/** An EC2 credential's ID is a SHA-256. */
export const ID = /\b[\da-f]{8}-?([\da-f]{4}-?){3}[\da-f]{12}\b|\b[\da-f]{64}\b/g;

const withMasks = (text) => MASKS.reduce((result, [pattern, mask]) => result.replace(pattern, mask), text);

/** Without what differs from one run to the next. */
export const withoutChance = (text) =>
  text.replace(ID, '*').replace(/(\d+-\d+-\d+-\d+|2001-db8)-.*?(?=\/|$)|\d+\.\d+\.\d+\.\d+/g, '*');

const byText = (a, b) => (a < b ? -1 : Number(a > b));

export async function stateOf(world) {
  const rows = [...world.clouds.values()].flatMap((cloud) =>
    Object.entries(cloud.inventory()).flatMap(([collection, all]) => all.map((row) => [collection, row])),
  );
  const names = new Map(
    rows.map(([collection, { id, name }]) => [id, `${collection}:${String(name ?? '').replace(ID, '')}`]),
  );
  const known = new Map();
  const masked = (text) =>
    ensure(known, text, () =>
      withMasks(
        text
          .replace(IPV6_IN_NAME, '-<address>')
          .replace(ID, (id) => `<${names.get(id) ?? 'id'}>`)
          .replaceAll(world.namespace, '<namespace>'),
      ),
    );
  const text = (value) => {
    if (Array.isArray(value)) return `[${value.map(text).sort(byText).join(', ')}]`;
    if (!isRecord(value)) return masked(JSON.stringify(value));
    return `{${fieldsOf(value)
      .map(([key, field]) => `${masked(key)}: ${text(field)}`)
      .sort(byText)
      .join(', ')}}`;
  };
  const facts = (subject, value) =>
    isRecord(value)
      ? fieldsOf(value).flatMap(([key, field]) => facts(`${subject}.${masked(key)}`, field))
      : [`${subject} = ${text(value)}`];

  const objects = (await world.objects()).flatMap(({ kind, metadata, spec, status }) => {
    const { finalizers, deletionTimestamp, annotations } = metadata;
    const record = annotations?.[OWNERSHIP] && JSON.parse(annotations[OWNERSHIP]);
    const conditions =
      status?.conditions && Object.fromEntries(status.conditions.map((each) => [each.type, each]));
    const kept = {
      exists: true,
      finalizers,
      deletionTimestamp,
      record,
      spec,
      status: status && { ...status, conditions },
    };
    return facts(`${kind}/${masked(metadata.name)}`, kept);
  });
  return [...rows.flatMap(([, row]) => facts(`cloud ${masked(names.get(row.id))}`, row)), ...objects].sort(
    byText,
  );
}

function fieldsOf(record) {
  return Object.entries(record).filter(([key, value]) => value !== undefined && !HISTORY.test(key));
}

/** The facts that are missing (-) and those that are too many (+). A twin shows as every fact a second time. */
export function differences(expected, actual) {
  const counts = new Map();
  for (const fact of expected) counts.set(fact, (counts.get(fact) ?? 0) - 1);
  for (const fact of actual) counts.set(fact, (counts.get(fact) ?? 0) + 1);
  return [...counts.keys()]
    .sort(byText)
    .flatMap((fact) => (counts.get(fact) ? `${counts.get(fact) < 0 ? '-' : '+'} ${fact}` : []));
}

/** What the clouds hold beyond their seed, such as `ports web`. */
export function leftovers(world) {
  return [...world.clouds.values()].flatMap((cloud) =>
    Object.entries(cloud.inventory()).flatMap(([collection, rows]) =>
      rows.map(({ id, name }) => `${collection} ${name || id}`),
    ),
  );
}
