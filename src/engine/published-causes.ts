// `status.causes`: how an unsettled object tells its parent, the commands and users' own tools why.
import { z } from 'zod';
import { entryOf, factsOf, isCode, sentenceOf, type Cause } from '../causes/index.ts';
import { hintOf } from '../causes/mistakes.ts';
import { canonicalJson, defined, isRecord } from '../common/json.ts';
import { gistOf } from '../kube/events.ts';
import type { KubeObject } from '../kube/objects.ts';

const MAX_CAUSES = 32;
const MAX_TEXT = 4096;

const published = z.object({
  code: z.string().describe('What kind of cause it is. The troubleshooting page lists the codes.'),
  outlook: z
    .string()
    .describe('`working` ends by itself, and `retrying` may. Somebody must end `stuck` and `failed`.'),
  message: z.string().describe('The cause in a sentence, whose wording may change.'),
  field: z.string().optional().describe('The path of the field that it is about.'),
  child: z.string().optional().describe('The child whose cause it is, as Kind/name.'),
  facts: z
    .record(z.string(), z.string())
    .optional()
    .describe('What it speaks of. `kind` and `name` point at an object in the same namespace.'),
});

export const causeList = z
  .array(published)
  .optional()
  .describe('Why the object is not settled. A settled object has none.');

export type PublishedCause = z.infer<typeof published>;

const bounded = (text: string) => text.slice(0, MAX_TEXT).toWellFormed();

/** A retry that fails alike but for its request ID leaves them as they were, as it does the conditions. */
export function publish(
  causes: readonly Cause[],
  before: PublishedCause[] | undefined,
): PublishedCause[] | undefined {
  if (causes.length === 0) return undefined;
  const after = causes.slice(0, MAX_CAUSES).map((cause) => {
    const facts = Object.entries(defined(factsOf(cause))).map(([key, text]) => [key, bounded(String(text))]);
    return {
      code: cause.code,
      outlook: entryOf(cause).outlook,
      message: bounded(sentenceOf(cause) + hintOf(cause)),
      field: cause.field,
      child: cause.child,
      facts: facts.length > 0 ? (Object.fromEntries(facts) as Record<string, string>) : undefined,
    };
  });
  return before && gistOf(canonicalJson(before)) === gistOf(canonicalJson(after)) ? before : after;
}

/** The causes in an object's status. A code of a later release keeps its sentence. */
export function publishedBy({ status }: KubeObject): Cause[] {
  const causes = causeList.safeParse(isRecord(status) ? status.causes : undefined).data ?? [];
  return causes.map(({ code, message, field, child, facts }) =>
    isCode(code) ? ({ ...facts, code, field, child } as Cause) : { code: 'Unclassified', said: message },
  );
}
