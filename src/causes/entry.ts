// The form of one row of the table of causes.

/**
 * `working` ends by itself, and `retrying` may. `stuck` is a wait, and `failed` an error, that somebody must end.
 * The last is not tried again until something changes.
 */
export type Outlook = 'working' | 'stuck' | 'retrying' | 'failed';

export interface Entry {
  outlook: Outlook;
  /** The condition's reason, where the outlook is `failed`. The default, `InvalidConfiguration`, blames the spec. */
  reason?: string;
  /** The sentence. Each `{word}` is a fact that a cause of this code must carry. */
  says: string;
  /** Facts that a cause may carry besides. The facts `kind` and `name` always point at an object in the namespace. */
  also?: readonly string[];
  /** Set where that object is in the way, and not awaited: it holds this one up however well it is. */
  isObstacle?: true;
  /** For the troubleshooting page. */
  means: string;
  /**
   * The remedy, unless it is the usual one for the outlook. Beside the facts it may name `{it}`, the object; `{source}`,
   * which is the object or else the parent that the user wrote; `{place}`, which is that with its field; and `{secret}`, where its credentials are.
   */
  next?: string;
}

type WordsIn<Text> = Text extends `${string}{${infer Word}}${infer Rest}` ? Word | WordsIn<Rest> : never;

export type FactsOf<E extends Entry> = Record<WordsIn<E['says']>, string> &
  (E extends { also: readonly (infer More extends string)[] } ? Partial<Record<More, string>> : unknown);

export type Entries = Record<string, Entry>;

/** The cloud must change, or the object be made again. */
export const UNRECOVERABLE = 'UnrecoverableError';
/** The spec or the credentials must change. */
export const INVALID = 'InvalidConfiguration';

/** Fills a sentence in one pass, so that braces in a value stay text. */
export function filled(template: string, values: Record<string, string | undefined>): string {
  return template.replace(/\{(\w+)\}/g, (_, word: string) => values[word] ?? '');
}
