import type { Api } from '../api.ts';
import { servers } from './servers.ts';

/** The last lines of a server's console. They can hold secrets, so the operator never asks for them. */
export async function consoleOf(api: Api, serverId: string, length: number): Promise<string> {
  const action = { 'os-getConsoleOutput': { length } };
  const reply = await servers.call<{ output: string | null }>(api, 'POST', [serverId, 'action'], action);
  return reply.output ?? '';
}
