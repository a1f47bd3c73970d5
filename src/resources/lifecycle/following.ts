// A ref may follow fields of its target's status. A change in them is applied as an edit of the ref would be.
import { digest } from '../../common/json.ts';
import type { Attributes } from '../../openstack/collection.ts';
import { withoutMark } from '../../openstack/marks.ts';
import type { Reference } from '../refs.ts';
import { statusOf } from '../seen.ts';
import type { Session } from './session.ts';

/** What an object's status would show of a target that has no object. */
export async function statusById(session: Session, { target }: Reference, id: string) {
  const { collection, status } = session.run.kindNamed(target).definition;
  const resource = await session.read(collection, id);
  return resource && statusOf(status, withoutMark(resource), session);
}

/** What stands for a target in the digest of its field. */
export function versionOf({ follows }: Reference, id: string | undefined, observed: Attributes | undefined) {
  const shown = follows?.map((field) => observed?.[field] ?? null);
  return id !== undefined && shown ? `${id} ${digest(shown, 10)}` : id;
}
