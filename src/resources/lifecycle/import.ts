import { refuse, waitFor } from '../../engine/outcome.ts';
import type { Resource } from '../../openstack/collection.ts';
import { readMatches } from '../../openstack/searches.ts';
import { AMBIGUOUS_IMPORT, INVALID, NO_SUCH_ID, NOT_CREATED, UNRECOVERABLE, VANISHED } from '../messages.ts';
import { hasAnyRecord } from '../ownership.ts';
import { ABSENT } from './report.ts';
import { resolveFilter } from './resolve.ts';
import type { Session } from './session.ts';

/** The resource of an unmanaged object. A filter chooses it once, and its ID from then on. */
export async function findImported(session: Session, maxAgeMs: number | undefined): Promise<Resource> {
  const { run, object } = session;
  const known = hasAnyRecord(object) ? run.record?.id : object.status?.id;
  const id = run.spec.import?.id ?? known ?? (await match(session));
  const resource = await session.read(session.collection, id, maxAgeMs);
  if (!resource) {
    run.findings.sight = { ...ABSENT, id: id === known ? object.status?.id : undefined };
    refuse(UNRECOVERABLE, id === known ? VANISHED : NO_SUCH_ID);
  }
  if (id !== run.record?.id) {
    await session.save({ id });
    if (id !== known) run.event('Imported', `Imported ${session.collection.noun} ${id}`);
  }
  return resource;
}

async function match(session: Session): Promise<string> {
  const { spec, waits } = await resolveFilter(session);
  if (waits.length > 0) waitFor(...waits);
  const wanted = session.run.kind.definition.wanted(spec);
  const [id, ...others] = await readMatches(session.cloud, session.collection, wanted, session.reader);
  if (others.length > 0) refuse(INVALID, AMBIGUOUS_IMPORT);
  return id ?? waitFor(NOT_CREATED);
}
