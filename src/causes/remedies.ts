import { filled, type Entry, type Outlook } from './entry.ts';

/** Whom a remedy may name. See `Entry.next`. */
export type Scene = Record<'it' | 'source' | 'place' | 'secret', string>;

const REMAKE =
  'Repair the resource in the cloud, or delete {source}, which destroys it with any data, and create it again.';

const USUAL: Record<Outlook, string> = {
  working: 'Nothing: it goes on by itself.',
  stuck: 'See to what it waits for.',
  retrying: "It is retried. If the error lasts, take it to the cloud's administrator.",
  failed:
    'Correct {place}. Where a field cannot be changed, delete the object, which destroys what it has made, and create it again.',
};

export function remedyOf(
  { next, outlook, reason = 'Invalid' }: Pick<Entry, 'next' | 'outlook' | 'reason'>,
  values: Scene & Record<string, string | undefined>,
): string {
  const blamesCloud = outlook === 'failed' && !reason.startsWith('Invalid');
  return filled(next ?? (blamesCloud ? REMAKE : USUAL[outlook]), values);
}
