// Reads a status that has no `causes`: one that release 0.1 or ORC left, or that of another controller's object.
// These patterns describe a stored format. They do not follow the table of causes when its wording changes.
import { awaitsFinalizer, type Cause, type Code } from '../../causes/index.ts';

/** A pattern's named groups are the cause's facts. The first that matches a line is taken. */
const BY_SENTENCE: [RegExp, Code][] = [
  [/^Waiting for (?<kind>\w+)\/(?<name>.+) to be (?<until>created|ready|deleted)$/, 'AwaitsObject'],
  [/^Waiting for (?<what>.+) to be released by (?<kind>[A-Z]\w*)\/(?<name>\S+)$/, 'HeldByObject'],
  [/^Waiting for (?<what>.+) to be released by (?<holder>.+) (?<id>\S+)$/, 'HeldInCloud'],
  [/^Waiting for (?<kind>\w+)\/(?<name>\S+) to stop using it$/, 'InUse'],
  [/^Waiting for (?<kind>\w+)\/(?<name>\S+) and others to stop using it$/, 'InUseByMany'],
  [/^Waiting for Secret\/(?<secretName>\S+), which is being deleted/, 'SecretBeingDeleted'],
  [/^Waiting for Secret\/(?<secretName>\S+) to have the key (?<key>\S+)$/, 'SecretLacksKey'],
  [/^Waiting for OpenStack resource to be created externally$/, 'NoMatch'],
  [/^resource has been deleted from OpenStack$/, 'Vanished'],
  [/^To let the object go .* finalizer (?<finalizer>\S+)\.$/, 'WayOut'],
  [/^the resource was recorded in project /, 'OtherProject'],
  [/^the resource was recorded for user /, 'OtherUser'],
  [/^Server is in ERROR state: (?<said>No valid host.*)/, 'NoValidHost'],
  [
    /^cannot sign in.* answered 40\d|^Secret\/\S+(:| has no key)|^the (cloud|token|catalog) has no /,
    'CredentialsUnusable',
  ],
  [/ does not dial/, 'NetworkRefused'],
  [/quota|limit exceeded|maximum number of (?!retries)/i, 'QuotaExceeded'],
  [/no more IP addresses|unable to find any IP address/i, 'NoFreeAddress'],
  [/ answered 403/, 'Forbidden'],
];

const BY_REASON: Record<string, Code> = {
  MaxIPsReached: 'PoolExhausted',
  WaitingForBootstrapData: 'NoBootstrapData',
  InstanceDeleted: 'Vanished',
};

export function inferCauses({ reason = '', message = '' }: { reason?: string; message?: string }): Cause[] {
  return message.split('\n').map((line) => causeIn(line, BY_REASON[reason]));
}

function causeIn(said: string, byReason: Code | undefined): Cause {
  const requestID = /\(request (\S+)\)/.exec(said)?.[1];
  const [, finalizer] = /^Waiting for finalizer (\S+) to be removed$/.exec(said) ?? [];
  if (finalizer) return awaitsFinalizer(finalizer);
  const [, refusal = '', blockers = '', port] = /^(.*) In the way: (port ([\w-]+).*)\.$/.exec(said) ?? [];
  if (port) {
    return {
      code: 'DeletionBlocked',
      said: refusal,
      blockers,
      requestID,
      blockerID: port,
      command: `port delete ${port}`,
    };
  }
  for (const [pattern, code] of BY_SENTENCE) {
    const found = pattern.exec(said);
    if (found) return { code, ...(found.groups ?? { said, requestID }) } as Cause;
  }
  const mentioned = /\b(?<kind>[A-Z]\w*)\/(?<name>[a-z\d]([a-z\d.-]*[a-z\d])?)/.exec(said)?.groups;
  return { code: byReason ?? 'Unclassified', said, requestID, ...mentioned } as Cause;
}
