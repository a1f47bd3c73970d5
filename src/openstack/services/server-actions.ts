// What is done to a server beside creating, updating and deleting it.
import type { Api } from '../api.ts';
import { isFault, unlessMissing } from '../errors.ts';
import { novaWith } from './nova.ts';
import { servers, type Server } from './servers.ts';

export async function attachPort(api: Api, server: Server, port_id: string): Promise<void> {
  await servers.call(api, 'POST', [server.id, 'os-interface'], { interfaceAttachment: { port_id } });
}

export async function detachPort(api: Api, server: Server, portId: string): Promise<void> {
  await unlessMissing(servers.call(api, 'DELETE', [server.id, 'os-interface', portId]));
}

export async function attachVolume(
  api: Api,
  server: Server,
  volumeId: string,
  device?: string,
): Promise<void> {
  await servers.call(api, 'POST', [server.id, 'os-volume_attachments'], {
    volumeAttachment: { volumeId, device },
  });
}

export async function detachVolume(api: Api, server: Server, volumeId: string): Promise<void> {
  await unlessMissing(servers.call(api, 'DELETE', [server.id, 'os-volume_attachments', volumeId]));
}

/** From this version on, a volume that was attached with `delete_on_termination` can be told to stay. */
export const KEEPS_VOLUMES = '2.85';

export async function keepVolume(api: Api, server: Server, volumeId: string): Promise<void> {
  await api.request({
    service: 'compute',
    method: 'PUT',
    path: ['servers', server.id, 'os-volume_attachments', volumeId],
    microversion: novaWith(KEEPS_VOLUMES, 'keeping a volume'),
    body: { volumeAttachment: { volumeId, delete_on_termination: false } },
  });
}

export async function act(api: Api, server: Server, action: Record<string, unknown>): Promise<void> {
  await servers.call(api, 'POST', [server.id, 'action'], action);
}

/** An entry in the log that Nova keeps of what was asked of a server. */
export interface LoggedAction {
  action: string;
  request_id: string;
  message: string | null;
  /** Members see these since 2.51, and by default only admins see `details`, which came with 2.84. */
  events?: { event: string; result: string | null; details?: string | null }[];
}

function unlessForbidden(error: unknown): undefined {
  if (!isFault(error, 'forbidden')) throw error;
  return undefined;
}

/** Undefined also where a policy hides the log. */
export async function lastAction(api: Api, server: Server, name: string): Promise<LoggedAction | undefined> {
  // The newest comes first, so the first page is enough.
  const log = await servers
    .call<{ instanceActions: LoggedAction[] }>(api, 'GET', [server.id, 'os-instance-actions'])
    .catch(unlessForbidden);
  return log?.instanceActions.find(({ action }) => action === name);
}

/** Why an action failed, in Nova's words as far as these credentials may read them. */
export async function failureOf(api: Api, server: Server, { request_id }: LoggedAction): Promise<string> {
  const path = ['servers', server.id, 'os-instance-actions', request_id];
  const { instanceAction } = await api.request<{ instanceAction: LoggedAction }>({
    service: 'compute',
    method: 'GET',
    path,
    microversion: { want: '2.84' },
  });
  const failed = instanceAction.events?.filter(({ result }) => result === 'Error') ?? [];
  const details = failed.find((event) => event.details)?.details;
  const step = failed[0]?.event;
  const hint = step && SCHEDULING.includes(step) ? ', most often because no host has room' : '';
  const told = step
    ? `Nova's step ${step} failed${hint}`
    : instanceAction.message
      ? 'Nova reports an error'
      : 'it was reverted';
  return `${details ?? told} (request ${request_id})`;
}

const SCHEDULING = ['conductor_migrate_server', 'cold_migrate'];
