import { digest, sameJson } from '../../common/json.ts';
import { refuse, waitFor } from '../../engine/outcome.ts';
import type { Resource } from '../../openstack/collection.ts';
import { FOR_A_CHOICE, readMatches } from '../../openstack/searches.ts';
import { inheritedId } from './adopt.ts';
import { ABSENT } from './report.ts';
import { resolveFilter } from './resolve.ts';
import type { Session } from './session.ts';

/** The resource of an unmanaged object. A filter chooses it once, and its ID until the filter is edited. */
export async function findImported(session: Session, maxAgeMs: number | undefined): Promise<Resource> {
  const { run, object } = session;
  const applied = { import: digest(run.spec.import, 10) };
  const isEdited = run.record?.applied !== undefined && !sameJson(run.record.applied, applied);
  if (isEdited) await session.save({ id: undefined, applied });
  const known = run.record?.id ?? inheritedId(run);
  const asked = run.spec.import?.id;
  // The recorded key may say more than the ID that was asked for.
  const id = (asked === object.status?.id ? known : undefined) ?? asked ?? known ?? (await match(session));
  const resource = await session.read(session.collection, id, maxAgeMs);
  if (!resource) {
    run.findings.observation = { ...ABSENT, id: id === known ? object.status?.id : undefined };
    refuse({ code: id === known ? 'Vanished' : 'NoSuchID' });
  }
  await session.save({ id: resource.id, applied });
  if (id !== known) run.event('Imported', `Imported ${session.collection.noun} ${id}`);
  return resource;
}

async function match(session: Session): Promise<string> {
  if (session.run.record) session.run.findings.observation = ABSENT;
  const { spec, waits } = await resolveFilter(session);
  if (waits.length > 0) waitFor(...waits.map(({ cause }) => cause));
  const wanted = session.run.kind.definition.importing.wanted(spec);
  const [id, ...others] = await readMatches(
    session.cloud,
    session.collection,
    wanted,
    session.reader,
    FOR_A_CHOICE,
  );
  if (others.length > 0) refuse({ code: 'AmbiguousImport' });
  return id ?? waitFor({ code: 'NoMatch' });
}
