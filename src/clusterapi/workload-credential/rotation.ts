// When a cluster needs another credential. Nothing here reads or writes anything.
import { parseDuration } from '../../common/duration.ts';
import { sameJson } from '../../common/json.ts';
import type { OpenStackClusterSpec } from '../api/kinds.ts';
import { idIn, isReleased, mayExist } from '../family/index.ts';
import type { Issued } from './issued.ts';

type Wanted = NonNullable<OpenStackClusterSpec['workloadCredential']>;

/** When `rotateAfter` and `rotateEvery` would each replace a credential. Infinity is never. */
export function deadlinesOf({ rotateAfter = '', rotateEvery = '' }: Wanted, { issuedAt }: Issued) {
  // A credential's time is kept in whole seconds.
  const after = Math.floor(Date.parse(rotateAfter) / 1000) * 1000;
  return {
    asked: after > issuedAt ? after : Infinity,
    periodic: issuedAt + (parseDuration(rotateEvery) || Infinity),
  };
}

export function needsAnother(
  wanted: Wanted,
  { newest, earlier }: { newest?: Issued; earlier: Issued[] },
  userId: string,
  now: number,
) {
  if (!newest || (mayExist(newest.child) && !newest.secret)) return true;
  const { userRef, roleNames: roles = [] } = newest.child.spec.resource ?? {};
  if (idIn(userRef) !== userId || !sameJson(roles.toSorted(), wanted.roles?.toSorted() ?? [])) return true;
  const { asked, periodic } = deadlinesOf(wanted, newest);
  // Where nobody restarts the pods, the schedule would only add credentials that are never used.
  const isLastRotationOver = earlier.every(({ child }) => isReleased(child));
  return newest.id !== undefined && (now >= asked || (now >= periodic && isLastRotationOver));
}
