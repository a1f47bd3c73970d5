// The peers read only `endpoint_type` of the settings that choose a cloud's endpoints. Moorage reads them all.
import { groupBy } from '../../common/collections.ts';
import type { KubeClient } from '../../kube/client.ts';
import { secretText, type KubeObject } from '../../kube/objects.ts';
import { readClouds, settingsOf } from '../../openstack/connection/clouds-file.ts';
import { textOf } from '../../openstack/connection/untrusted.ts';
import { ALL_SERVICES, SERVICES } from '../../openstack/descriptors/index.ts';
import { accountsOf, type StoredAccount } from '../cloud/accounts.ts';
import { finding, type Finding } from '../cloud/doctor/finding.ts';

/** Credentials that cannot be read are left to the forecast, which names each object that has them. */
export async function endpointChanges(
  client: KubeClient,
  objects: readonly KubeObject[],
): Promise<Finding[]> {
  const each = accountsOf({ client }, objects).map((account) => changesFor(account).catch(() => []));
  return (await Promise.all(each)).flat();
}

async function changesFor(account: StoredAccount): Promise<Finding[]> {
  const { endpoints } = await account.credentials();
  const clouds = readClouds(secretText(await account.secret(), 'clouds.yaml') ?? '', 'clouds.yaml');
  const written = textOf(settingsOf(clouds.get(account.cloudName)).endpoint_type);
  const theirs = /^(internal|admin)(URL)?$/.exec(written)?.[1] ?? 'public';
  const oursFor = (service: (typeof ALL_SERVICES)[number]) =>
    endpoints[service]?.override ? 'an endpoint_override' : `the ${endpoints[service]?.interface} endpoints`;
  return [...groupBy(ALL_SERVICES, oursFor)]
    .filter(([ours]) => ours !== `the ${theirs} endpoints`)
    .map(([ours, services]) => {
      const which =
        services.length < ALL_SERVICES.length
          ? ` for ${services.map((each) => SERVICES[each].name).join(', ')}`
          : '';
      return finding(
        'warning',
        'endpoints',
        `${account.label}: Moorage will use ${ours}${which}, where the peers use the ${theirs} ones`,
      );
    });
}
