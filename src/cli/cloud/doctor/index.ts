// `moorage doctor`: the installation, and each cloud that it is asked to use.
import { messageOf } from '../../../common/log.ts';
import { kubeconfigFiles } from '../../../kube/config.ts';
import { cloudInEnvironment } from '../../../openstack/connection/user-cloud.ts';
import type { Cluster } from '../../shared/cluster.ts';
import { harmlessJson, type Terminal } from '../../shared/terminal.ts';
import { processConsole, readOnlyConnector, withReadOnlyCluster } from '../access.ts';
import { accountsIn, userAccount, type Account } from '../accounts.ts';
import type { CloudFlags } from '../flags.ts';
import { checkCloud } from './cloud.ts';
import { checked, finding, findingLines, type Finding } from './finding.ts';
import { checkInstallation } from './installation.ts';

interface Section {
  title: string;
  findings: Finding[];
}

export async function doctor(given: CloudFlags, io = processConsole()): Promise<number> {
  const hasCluster = kubeconfigFiles(process.env, given.kubeconfig).length > 0;
  const flags = { ...given, osCloud: given.osCloud ?? (hasCluster ? undefined : cloudInEnvironment(io.env)) };
  async function cloudSection(account: Account, cluster?: Cluster): Promise<Section> {
    const check = account
      .credentials()
      .then((credentials) =>
        checkCloud(credentials, (onRequest) => readOnlyConnector(flags, io, { cluster, onRequest })),
      );
    return { title: `The cloud ${account.label}`, findings: await checked('credentials', check) };
  }

  const own = flags.osCloud ? [cloudSection(userAccount(flags.osCloud, io))] : [];
  const inCluster = withReadOnlyCluster(flags, async (cluster) => {
    const findings = await checkInstallation(cluster, flags);
    const accounts = flags.osCloud ? [] : await accountsIn(cluster);
    if (accounts.length + own.length === 0) {
      findings.push(
        finding('note', 'clouds', 'no object here names any credentials: give --os-cloud, -n or -A'),
      );
    }
    const clouds = await Promise.all(accounts.map((account) => cloudSection(account, cluster)));
    return [{ title: `The installation at ${cluster.server}`, findings }, ...clouds];
  }).catch((error: unknown) => {
    // A cloud can be checked before there is any cluster.
    const findings = [finding(flags.osCloud ? 'warning' : 'error', 'cluster', messageOf(error))];
    return [{ title: 'The installation', findings }];
  });
  const sections = [...(await inCluster), ...(await Promise.all(own))];

  const lines = sections.flatMap((section, n) => [...(n > 0 ? [''] : []), ...linesOf(section, io.out)]);
  io.out.print(flags.output === 'json' ? [harmlessJson(sections)] : lines);
  return sections.some(({ findings }) => findings.some(({ state }) => state === 'error')) ? 1 : 0;
}

function linesOf({ title, findings }: Section, terminal: Terminal): string[] {
  return [...terminal.wrap(terminal.paint(title, 'bold')), ...findingLines(findings, terminal)];
}
