// The console log of a machine that has no Node. It can hold secrets, so it goes from Nova to the terminal and no further.
import { unique } from '../../common/collections.ts';
import { messageOf } from '../../common/log.ts';
import { openStackServers } from '../../clusterapi/api/kinds.ts';
import { consoleOf } from '../../openstack/services/consoles.ts';
import { connector, userCredentials, warn, type Console } from '../cloud/access.ts';
import { accountsOf } from '../cloud/accounts.ts';
import { labelOf, type Node } from '../graph/graph.ts';
import type { Cluster } from '../shared/cluster.ts';
import { shellWord, type Terminal } from '../shared/terminal.ts';
import type { WhyFlags } from './flags.ts';

/** A whole boot, as a rule, so that an early error is among them. */
const LINES_READ = 5000;
const MOST_ERRORS = 15;

/** Its own log lines name a module and a level. What its commands print has its name in front. */
const CLOUD_INIT_ERROR = [
  /\.py\[(WARNING|ERROR|CRITICAL)\]/,
  /cloud-init\[\d+\]:.*\b(error|failed|fatal|traceback|command not found)\b/i,
  /FAILED.*cloud-(init|config|final)/,
];

export function consoleLines(title: string, log: string, length: number, terminal: Terminal): string[] {
  const lines = log
    .split('\n')
    .map((line) => line.replaceAll('\t', ' ').trimEnd())
    .filter(Boolean);
  if (lines.length === 0) return ['', ...terminal.wrap(terminal.paint(`The console of ${title} is empty.`))];
  const errors = unique(lines.filter((line) => CLOUD_INIT_ERROR.some((pattern) => pattern.test(line))));
  const more = errors.length - MOST_ERRORS;
  const section = (heading: string, shown: string[]) => [
    '',
    ...terminal.wrap(terminal.paint(heading, 'bold')),
    ...shown.flatMap((line) => terminal.wrap(terminal.paint(line), terminal.paint('│ ', 'dim'))),
  ];
  return [
    ...(errors.length > 0 ? section(`Errors of cloud-init on ${title}:`, errors.slice(0, MOST_ERRORS)) : []),
    ...(more > 0 ? [`and ${more} more`] : []),
    ...section(`The end of the console of ${title}, which may hold secrets:`, lines.slice(-length)),
  ];
}

/** A log that cannot be had is a warning, since the cause has been told. */
export async function showConsole(cluster: Cluster, machine: Node, flags: WhyFlags, io: Console) {
  const server = machine.owns.find(({ kind }) => kind === openStackServers.kind)?.object;
  const [account] = accountsOf(cluster, server ? [server] : []);
  const { id = '' } = machine;
  try {
    const credentials = flags.osCloud ? userCredentials(flags.osCloud, io) : await account?.credentials();
    if (!credentials) throw new Error('its OpenStackServer cannot be seen');
    // Nova gives the log only in reply to a POST, which a read-only connection would withhold.
    const api = connector(flags, io, { cluster })(credentials);
    const log = await consoleOf(api, id, Math.max(flags.console, LINES_READ)).finally(() => api.close());
    io.out.print(consoleLines(labelOf(machine), log, flags.console, io.out));
  } catch (error) {
    const instead = `${flags.osCloud ? 'Run' : 'Give --os-cloud, or run'} \`openstack console log show ${shellWord(id)}\``;
    warn(
      io,
      `the console of ${labelOf(machine)} cannot be read: ${messageOf(error).replace(/\.$/, '')}. ${instead}.`,
    );
  }
}
