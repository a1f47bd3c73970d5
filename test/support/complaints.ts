import { POOL_READY } from '../../src/clusterapi/pool/status.ts';
import { resourceKinds } from '../../src/resources/index.ts';

/** Each object that is not where its spec asks it to be, as `Kind/name: what it says`. */
export async function complaints(world) {
  return (await world.objects()).flatMap(({ kind, metadata, status }) => {
    const conditions = status?.conditions ?? [];
    const said =
      conditions.find(({ type }) => type === 'Ready' || type === POOL_READY) ??
      conditions.find(({ type }) => type === 'Progressing');
    const content = said?.type === 'Progressing' ? said.reason === 'Success' : said?.status === 'True';
    const fine =
      !metadata.deletionTimestamp && (said ? content : !resourceKinds.some((each) => each.kind === kind));
    return fine ? [] : `${kind}/${metadata.name}: ${said?.message ?? 'nothing'}`;
  });
}
