// Decides, on each run, what an image's data needs next. The transfer itself goes on between runs.
import { INVALID } from '../../causes/entry.ts';
import { cloudAtWork, type Cause } from '../../causes/index.ts';
import type { Reader } from '../../common/topics.ts';
import { conditionOf } from '../../engine/conditions.ts';
import { refuse, Superseded } from '../../engine/outcome.ts';
import { images, isFilling, type Image } from '../../openstack/services/images.ts';
import type { Env } from '../env.ts';
import type { ResourceStatus } from '../envelope.ts';
import type { Download } from './content.ts';
import { startTransfer, type Transfer } from './transfer.ts';

const MAX_ATTEMPTS = 5;

/** Each object's latest transfer. It is forgotten with the object. */
const transfers = new WeakMap<Reader, Transfer>();

export function stopFilling({ reader }: Env): void {
  transfers.get(reader)?.cancel();
  transfers.delete(reader);
}

/** Gets the data into the image, and returns what is awaited. */
export async function fill(download: Download, image: Image, env: Env): Promise<Cause[]> {
  if (transfers.get(env.reader)?.imageId !== image.id) stopFilling(env);
  const transfer = transfers.get(env.reader);
  const history = historyOf(env, image);
  const attempts = Math.max(history.attempts, transfer?.attempts ?? 0);
  const say = (status: boolean, reason: string, message: string) => {
    const condition = { type: 'Downloading', status, reason, message };
    env.report({ condition, status: { downloadAttempts: attempts } });
    return message;
  };
  const giveUp = (problem: string) =>
    refuse({ code: 'DownloadFailed', problem: say(false, INVALID, problem) });
  const underWay = (doing: string) => [cloudAtWork(say(true, 'Progressing', doing))];

  if (image.status === 'active' || image.status === 'deactivated') {
    if (transfer?.cutShort) await discard(image, transfer, env);
    // It may still be waiting for Glance's reply, and hanging up then could make Glance drop the data.
    if (!transfer?.sentAll) stopFilling(env);
    say(false, 'Success', 'Data saved');
    return [];
  }
  if (history.verdict !== undefined) {
    stopFilling(env);
    giveUp(history.verdict);
  }
  if (transfer?.running) return underWay(transfer.progress);
  if (isFilling(image)) return underWay('Glance is downloading image content');
  if (image.status !== 'queued') return [];
  if (transfer?.cutShort) {
    // Data that comes after Glance has dropped ours is somebody else's, and stays. The mirror may be behind.
    const now = await env.cloud.refresh(images, image.id, env.reader);
    if (now?.status !== 'queued') runAgain(env);
    transfer.cutShort = false;
  }

  const { failure } = transfer ?? {};
  if (failure?.final) giveUp(failure.message);
  if (attempts >= MAX_ATTEMPTS) {
    const cause = failure ? `: ${failure.message}` : '';
    giveUp(`Unable to download content after ${MAX_ATTEMPTS} attempts${cause}`);
  }
  const next = startTransfer(env, image.id, download, { attempts, previous: transfer });
  transfers.set(env.reader, next);
  return underWay(next.progress);
}

/** What status remembers of this image's transfers. After giving up, a change to the spec starts afresh. */
function historyOf({ object }: Env, image: Image): { attempts: number; verdict?: string } {
  const status: ResourceStatus & { downloadAttempts?: number } = object.status ?? {};
  if (status.id !== image.id) return { attempts: 0 };
  const attempts = status.downloadAttempts ?? 0;
  const said = conditionOf(object, 'Downloading');
  if (said?.reason !== INVALID) return { attempts };
  const stands = said.observedGeneration === object.metadata.generation;
  return stands ? { attempts, verdict: said.message } : { attempts: 0 };
}

/** A proxy in front of Glance can pass off a broken upload as a whole one. */
async function discard(image: Image, { failure }: Transfer, env: Env): Promise<never> {
  const unprotected = image.protected ? await images.update(env.api, image, { protected: false }) : image;
  await images.remove(env.api, unprotected ?? image);
  const message = `Glance kept a broken upload, so image ${image.id} was deleted: ${failure?.message}`;
  env.event({ type: 'Warning', reason: 'BadData', message });
  env.cloud.absorb(images, image.id, undefined, env.reader);
  return runAgain(env);
}

/** Ends a run whose copy of the image is out of date, before status can tell of it. */
function runAgain({ reader }: Env): never {
  reader.wake();
  throw new Superseded();
}
