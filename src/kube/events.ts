import { randomBytes } from 'node:crypto';
import { timestamp, type Clock } from '../common/clock.ts';
import { messageOf, type Log } from '../common/log.ts';
import type { KubeClient } from './client.ts';
import type { Kind, KubeObject } from './objects.ts';
import { pathOf } from './verbs.ts';

export const events: Kind = { group: '', version: 'v1', kind: 'Event', plural: 'events', namespaced: true };

export interface Happening {
  type: 'Normal' | 'Warning';
  reason: string;
  message: string;
}

export type RecordEvent = (about: KubeObject, happening: Happening) => void;

const MAX_MESSAGE = 1024;
const MAX_BACKLOG = 2000;
/** A failure that is retried is told again only this often. */
const REPEAT_MS = 5 * 60_000;

/** A message without the request IDs that tell one try from the next. */
export function gistOf(message: string): string {
  return message.replace(/req-[0-9a-f-]{36}/g, '');
}

/** Events are a courtesy: they are sent in the background, and dropped if the API server cannot keep up. */
export function eventRecorder(client: KubeClient, clock: Clock, log: Log): RecordEvent {
  const warned = new Map<string, number>();
  let backlog = 0;

  function isRepeat(key: string): boolean {
    for (const [old, at] of warned) {
      if (clock.elapsed() - at < REPEAT_MS) break;
      warned.delete(old);
    }
    if (warned.has(key)) return true;
    warned.set(key, clock.elapsed());
    return false;
  }

  return ({ apiVersion, kind, metadata }, { type, reason, message }) => {
    const { name, namespace, uid } = metadata;
    const gist = `${uid} ${reason} ${gistOf(message)}`;
    if (backlog >= MAX_BACKLOG || (type === 'Warning' && isRepeat(gist))) return;
    const now = timestamp(clock.now());
    const body = {
      metadata: { name: `${name.slice(0, 200).replace(/[.-]+$/, '')}.${randomBytes(8).toString('hex')}` },
      involvedObject: { apiVersion, kind, name, namespace, uid },
      type,
      reason,
      message: message.slice(0, MAX_MESSAGE),
      count: 1,
      firstTimestamp: now,
      lastTimestamp: now,
      source: { component: 'moorage' },
    };
    backlog++;
    client
      .request({ method: 'POST', path: pathOf(events, { namespace: namespace ?? 'default' }), body })
      .catch((error: unknown) => log.debug({ error: messageOf(error) }, 'cannot record an Event'))
      .finally(() => backlog--);
  };
}
