import { isRecord } from '../../common/json.ts';
import type { Api } from '../api.ts';
import type { Resource, RestCollection } from '../collection.ts';

/** Sets a server's or a volume's metadata. Where no key is to go it merges, so that a racing writer loses nothing. */
export async function setMetadata<W extends Resource>(
  api: Api,
  collection: RestCollection<W>,
  current: W,
  metadata: unknown,
): Promise<void> {
  if (!isRecord(metadata)) return;
  const merge = Object.keys(current.metadata ?? {}).every((key) => Object.hasOwn(metadata, key));
  const news = Object.entries(metadata).filter(([key, value]) => current.metadata?.[key] !== value);
  const body = { metadata: merge ? Object.fromEntries(news) : metadata };
  await collection.call(api, merge ? 'POST' : 'PUT', [current.id, 'metadata'], body);
}
