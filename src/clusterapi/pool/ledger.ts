// What a pool must remember. It is an annotation, because a move takes the pool first and loses its status.
import { z } from 'zod';
import { canonicalJson } from '../../common/json.ts';
import { keyOf, withAnnotations, type KubeObject } from '../../kube/objects.ts';

export const LEDGER = 'moorage.dev/ledger';

const loan = z.object({
  claim: z.string(),
  /** The claim's UID when it was last seen. One that a move has yet to bring will have another. */
  uid: z.string().optional(),
  /** The floating IP's ID, by which another pool knows that it is taken. */
  id: z.string().optional(),
  /** Whether its IPAddress has been seen. From then on, only that object's deletion ends the loan. */
  issued: z.boolean(),
});

const ledger = z.object({
  /** So that a manifest copied under another name starts afresh. */
  pool: z.string(),
  /** By address, which can therefore have only one. A loan is written here before it is acted on. */
  loans: z.record(z.string(), loan),
  /** The names of the FloatingIP children. */
  children: z.array(z.string()),
});

export type Loan = z.infer<typeof loan>;
export type Ledger = Omit<z.infer<typeof ledger>, 'pool'>;

export function ledgerOf({ metadata }: KubeObject): Ledger | undefined {
  try {
    const { pool, ...rest } = ledger.parse(JSON.parse(metadata.annotations?.[LEDGER] ?? ''));
    return pool === keyOf(metadata) ? rest : undefined;
  } catch {
    // It is written anew from the IPAddress and FloatingIP objects.
    return undefined;
  }
}

export function withLedger<T extends KubeObject>(pool: T, entries: Ledger): T {
  return withAnnotations(pool, { [LEDGER]: canonicalJson({ ...entries, pool: keyOf(pool.metadata) }) });
}
