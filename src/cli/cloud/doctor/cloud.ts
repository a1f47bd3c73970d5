// What one set of credentials can do.
import { X509Certificate } from 'node:crypto';
import { groupBy, unique } from '../../../common/collections.ts';
import type { Api, Service } from '../../../openstack/api.ts';
import type { Credentials } from '../../../openstack/connection/credentials.ts';
import type { Connection, Connector, RequestRecord } from '../../../openstack/connection/index.ts';
import { ALL_SERVICES, SERVICES } from '../../../openstack/descriptors/index.ts';
import { isFault } from '../../../openstack/errors.ts';
import { readQuotas, SERVICES_WITH_QUOTAS } from '../../../openstack/quotas.ts';
import type { Feature } from '../../../resources/definition.ts';
import { resourceKinds } from '../../../resources/index.ts';
import { isOnThisMachine } from '../access.ts';
import { checked, finding, type Finding } from './finding.ts';

const MAX_SKEW_S = 30;
const EXPIRY_NOTICE_MS = 30 * 86_400_000;
const NEARLY_FULL = 0.9;

export async function checkCloud(
  credentials: Credentials,
  connector: (hear: (record: RequestRecord) => void) => Connector,
) {
  const records: RequestRecord[] = [];
  const api = connector((record) => records.push(record))(credentials);
  try {
    const { projectId, domainId, region, roles } = await api.scope();
    const scope = projectId ? `project ${projectId}` : domainId ? `domain ${domainId}` : 'the system';
    const services = await Promise.all(ALL_SERVICES.map((service) => checkService(api, service)));
    const working = services.filter(({ url }) => url).map(({ service }) => service);
    return [
      finding('ok', 'credentials', `${scope}, region ${region || 'none'}, as ${roles.toSorted().join(', ')}`),
      ...services.map(({ result }) => result),
      ...checkTls(credentials, [credentials.authUrl, ...services.flatMap(({ url }) => url ?? [])]),
      checkClock(records),
      ...(projectId ? await checkQuotas(api, working, projectId) : []),
      ...(await checkKinds(api)),
      ...(await checked('features', checkFeatures(api, working))),
    ];
  } finally {
    api.close();
  }
}

async function checkService(api: Connection, service: Service) {
  const { name } = SERVICES[service];
  try {
    const { url, newest } = await api.discover(service);
    return { service, url, result: finding('ok', name, `API ${newest} at ${url}`) };
  } catch (error) {
    return {
      service,
      result: finding(isFault(error, 'unsupported') ? 'note' : 'error', name, (error as Error).message),
    };
  }
}

function checkTls({ verify, cacert = '', warning }: Credentials, urls: string[]): Finding[] {
  const plain = unique(urls.filter((url) => url.startsWith('http:')).map((url) => new URL(url).origin));
  const exposed = plain.filter((url) => !isOnThisMachine(url));
  const expiring = (cacert.match(/-----BEGIN CERTIFICATE-----[^-]+-----END CERTIFICATE-----/g) ?? [])
    .map((pem) => new X509Certificate(pem))
    .filter(({ validTo }) => Date.parse(validTo) < Date.now() + EXPIRY_NOTICE_MS);
  const problems = [
    ...(warning ? [warning] : []),
    ...(exposed.length > 0 ? [`passwords or tokens travel unencrypted to ${exposed.join(', ')}`] : []),
    ...(verify ? [] : ['certificates are not verified: give a cacert in place of `verify: false`']),
    ...expiring.map(
      ({ subject, validTo }) => `the authority ${subject.replaceAll('\n', ', ')} ends on ${validTo}`,
    ),
  ];
  if (problems.length > 0) return problems.map((problem) => finding('warning', 'TLS', problem));
  return [
    finding('ok', 'TLS', plain.length > 0 ? 'not needed on this machine' : 'every certificate is verified'),
  ];
}

/** A Date header has whole seconds, and was written some time while the request was out. */
function checkClock(records: readonly RequestRecord[]): Finding {
  const skews = records.flatMap(({ date, startedAt, ms, service }) =>
    date
      ? [{ service, seconds: Math.round(Math.max(date - startedAt - ms, startedAt - date - 1000, 0) / 1000) }]
      : [],
  );
  const worst = skews.sort((a, b) => b.seconds - a.seconds)[0];
  if (!worst || worst.seconds <= MAX_SKEW_S)
    return finding('ok', 'clock', `within ${MAX_SKEW_S} s of the cloud's`);
  return finding(
    'warning',
    'clock',
    `this machine's and ${SERVICES[worst.service].name}'s differ by ${worst.seconds} s`,
  );
}

async function checkQuotas(api: Api, working: readonly Service[], project: string): Promise<Finding[]> {
  const check = async (service: Service) => {
    const tight = (await readQuotas(api, service, project)).filter(
      ({ used, limit }) => used >= limit * NEARLY_FULL,
    );
    const amounts = tight.map(({ name, used, limit }) => `${name} ${used} of ${limit}`).join(', ');
    return amounts ? [finding('warning', 'quota', `${SERVICES[service].name}: ${amounts}`)] : [];
  };
  const asked = SERVICES_WITH_QUOTAS.filter((service) => working.includes(service));
  const found = (
    await Promise.all(asked.map((service) => checked('quota', check(service), 'warning')))
  ).flat();
  return found.length > 0 ? found : [finding('ok', 'quota', 'nothing is nearly used up')];
}

/** Each kind is asked for a name that nothing has, which shows whether it is there and may be listed. */
async function checkKinds(api: Api): Promise<Finding[]> {
  const probes = resourceKinds.map(async ({ kind, definition: { collection } }) => {
    const probe =
      collection.idFromEnds && collection.all
        ? collection.all(api, 'none')
        : collection.find(api, { name: 'moorage-doctor' });
    return probe.then(
      () => [],
      (error: Error) => [
        { kind, why: isFault(error, 'forbidden') ? 'these credentials may not list them' : error.message },
      ],
    );
  });
  const lacking = groupBy((await Promise.all(probes)).flat(), ({ why }) => why);
  if (lacking.size === 0) return [finding('ok', 'kinds', 'all can be used')];
  return [...lacking].map(([why, all]) =>
    finding('note', 'kinds', `no ${all.map(({ kind }) => kind).join(', ')}: ${why}`),
  );
}

/** Why the cloud lacks a feature. Of a service that does not work, nothing is said. */
async function lackOf(feature: Feature, api: Api, working: readonly Service[]): Promise<string | undefined> {
  if ('extension' in feature) {
    const lacks = working.includes('network') && !(await api.hasExtension(feature.extension));
    return lacks ? `Neutron lacks ${feature.extension}` : undefined;
  }
  const [service, version] =
    'nova' in feature ? (['compute', feature.nova] as const) : (['volume', feature.cinder] as const);
  const lacks = working.includes(service) && !(await api.hasMicroversion(service, version));
  return lacks ? `${SERVICES[service].name} is older than ${version}` : undefined;
}

async function checkFeatures(api: Api, working: readonly Service[]): Promise<Finding[]> {
  const checks = resourceKinds.flatMap(({ kind, definition: { commands } }) =>
    (commands.features ?? []).map(async (feature) => {
      const lack = await lackOf(feature, api, working);
      return lack ? [finding('note', 'features', `${kind}: no ${feature.what}, because ${lack}`)] : [];
    }),
  );
  const lacking = (await Promise.all(checks)).flat();
  return lacking.length > 0
    ? lacking
    : [finding('ok', 'features', 'every extension and microversion is there')];
}
