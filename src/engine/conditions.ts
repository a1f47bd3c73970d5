import { z } from 'zod';
import { timestamp } from '../common/clock.ts';
import { gistOf } from '../kube/events.ts';
import { dateTime, int64, listBy, text } from './schema.ts';

const MAX_MESSAGE = 32768;

const condition = z.object({
  type: text(0, 316).describe('What the condition is about.'),
  status: z.enum(['True', 'False', 'Unknown']).describe('Whether it holds.'),
  reason: text(1, 1024).describe('The cause in one word, for programs.'),
  message: text(0, MAX_MESSAGE).describe('The cause in full, for people.'),
  observedGeneration: int64().min(0).optional().describe('The generation of the spec that it speaks of.'),
  lastTransitionTime: dateTime().describe('When the status last changed.'),
});

export const conditionList = listBy(['type'], condition);

export type Condition = z.infer<typeof condition>;

/** A condition as a controller states it. */
export interface Statement {
  type: string;
  status: boolean | 'Unknown';
  reason: string;
  message?: string;
  /** Where it speaks of an earlier spec than the current one. */
  generation?: number;
}

/** What Cluster API puts where an older condition gives no reason. */
export const NO_REASON = 'NoReasonReported';

/** One that was stored under an older schema may lack these, and could then not be written back. */
function completed(known: Condition): Condition {
  return { ...known, reason: known.reason || NO_REASON, message: known.message || '' };
}

/** Conditions keep their place, and their time unless the status changes. New ones go last. */
export function withConditions(
  existing: readonly Condition[] | undefined,
  statements: readonly Statement[],
  at: { generation: number | undefined; now: number },
): Condition[] {
  const byType = new Map(existing?.map((known) => [known.type, completed(known)]));
  for (const { type, status: holds, reason, message = '', generation = at.generation } of statements) {
    const status = holds === 'Unknown' ? holds : holds ? 'True' : 'False';
    const before = byType.get(type);
    // A retry that fails alike is no news, and a write would wake everybody who reads the object.
    const isRepeat = before !== undefined && gistOf(before.message) === gistOf(message);
    byType.set(type, {
      type,
      status,
      reason,
      message: isRepeat ? before.message : message.slice(0, MAX_MESSAGE).toWellFormed(),
      observedGeneration: generation,
      lastTransitionTime: before?.status === status ? before.lastTransitionTime : timestamp(at.now),
    });
  }
  return [...byType.values()];
}

type Conditioned = { status?: { conditions?: readonly Condition[] } } | undefined;

export function conditionOf(object: Conditioned, type: string): Condition | undefined {
  const found = object?.status?.conditions?.find((known) => known.type === type);
  return found && completed(found);
}

export function isTrue(object: Conditioned, type: string): boolean {
  return conditionOf(object, type)?.status === 'True';
}
