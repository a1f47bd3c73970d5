// A project's quota, read seldom and for many. A service that refuses, fails or hangs has no limits as far as we know.
import { pause } from '../../common/clock.ts';
import type { Reader } from '../../common/topics.ts';
import type { Service } from '../../openstack/api.ts';
import type { Cloud } from '../../openstack/clouds.ts';
import { readQuotas, type Quota } from '../../openstack/quotas.ts';
import type { Source } from '../../openstack/source.ts';

/** How long a build waits for a reading, and how long a service that gave none is left alone. */
const PATIENCE_MS = 3000;
const RESPITE_MS = 5 * 60_000;

function readingsOf({ options: { clock } }: Cloud) {
  /** A mirror forgets what nobody is reading, and the machines of a batch come one after another. */
  const latest = new Map<string, { at: number; quotas: Quota[] | undefined }>();

  function recent(service: string, maxAgeMs: number): Quota[] | undefined {
    const { at = -Infinity, quotas } = latest.get(service) ?? {};
    return clock.elapsed() - at < (quotas ? maxAgeMs : RESPITE_MS) ? (quotas ?? []) : undefined;
  }

  const source: Source<Quota[]> = {
    async get(api, service) {
      if (recent(service, 0)) return [];
      const { projectId } = await api.scope();
      const answered = new AbortController();
      const quotas = await Promise.race([
        readQuotas(api, service as Service, projectId, { except: 'key_pairs' }).catch(() => undefined),
        pause(clock, PATIENCE_MS, answered.signal).then(() => undefined),
      ]);
      answered.abort();
      latest.set(service, { at: clock.elapsed(), quotas });
      return quotas ?? [];
    },
  };
  return { source, recent };
}

/** The reader hears when a later reading differs. */
export async function quotasOf(cloud: Cloud, service: Service, reader: Reader, maxAgeMs: number) {
  const { source, recent } = cloud.shared(readingsOf);
  const known = recent(service, maxAgeMs);
  if (known) cloud.mirror(source).anticipate(service, reader);
  return known ?? (await cloud.mirror(source).read(service, reader, maxAgeMs)) ?? [];
}
